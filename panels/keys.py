"""The Key Poses panel."""

from typing import Any

from ..addon.jobs import keys as keys_jobs
from ..addon.scene.actions import assigned
from ..addon.settings.picks import original
from ..operators.selection import animated
from .error_plot import plot
from .sidebar import SidebarPanel, ToolPanel, draw_last_words, draw_text


class POSEWRIGHT_PT_keys(ToolPanel):
    tool = "keys"
    bl_label = "Key Poses"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        layout, owner = self.split_layout(), animated(context)
        if owner is None:
            draw_text(layout, context, "Select an animated object first.")
            return
        setup, action = owner.posewright.keying, assigned(owner)[1]
        if action and not setup.all_ticked:
            layout.label(text=original(action).name, icon="ACTION", translate=False)
        layout.prop(setup, "by")
        layout.prop(setup, setup.by, text="Centimetres" if setup.by == "tolerance" else None)
        layout.prop(setup, "method")
        self.draw_main_button("posewright.key_poses", "KEYTYPE_EXTREME_VEC")
        if result := keys_jobs.result_on(owner):
            misses = result.reduced.misses
            column = layout.box().column(align=True)
            column.label(text=f"{len(result.reduced.keys)} poses of {len(misses.worst)} frames")
            column.label(text=f"Mean error {misses.mean.mean() * 100:.2f} cm")
            row = column.row()
            row.label(text=f"Worst {misses.worst.max() * 100:.2f} cm at {result.worst_frame:g}")
            row.operator("posewright.jump", text="", icon="TIME").frame = result.worst_frame
            layout.operator("posewright.pin_poses", icon="PINNED")
        draw_last_words(layout, context, "keys")


class POSEWRIGHT_PT_keys_plot(SidebarPanel):
    bl_label = "Error by Count"
    bl_parent_id = "POSEWRIGHT_PT_keys"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(animated(context) and keys_jobs.result_on(animated(context)))

    def draw(self, context: Any) -> None:
        icon, across, up = plot(keys_jobs.result_on(animated(context)))
        layout = self.split_layout()
        layout.template_icon(icon, scale=7)
        draw_text(
            layout, context, f"Estimated mean error of {up} for {across}. Lines mark powers of ten."
        )


class POSEWRIGHT_PT_keys_scope(SidebarPanel):
    bl_label = "Scope"
    bl_parent_id = "POSEWRIGHT_PT_keys"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return animated(context) is not None

    def draw(self, context: Any) -> None:
        owner, switches = animated(context), self.layout.column()
        setup = owner.posewright.keying
        for name in ("all_ticked", "selected_only") if owner.type == "ARMATURE" else ():
            switches.prop(setup, name)
        switches.prop(setup, "use_range")
        column = self.split_layout().column(align=True)
        column.active = setup.use_range
        column.prop(setup, "start")
        column.prop(setup, "end")


CLASSES = (POSEWRIGHT_PT_keys, POSEWRIGHT_PT_keys_plot, POSEWRIGHT_PT_keys_scope)
