"""The Takes panel: recording, and the list of what was recorded."""

from typing import Any

from ..addon.live import session
from ..addon.settings import takes
from .sidebar import ItemList, SidebarPanel, draw_last_words, draw_text


def draw_record(layout: Any, context: Any) -> None:
    """For the panel of a tool that is running."""
    recorder, row = session.recorder, layout.row()
    row.scale_y, row.alert = 1.4, recorder.is_busy
    row.operator("posewright.record", text="End Take" if recorder.is_busy else None, icon="REC")
    if recorder.state:
        draw_text(layout, context, recorder.state)


class POSEWRIGHT_UL_takes(ItemList):
    def draw_row(self, layout: Any, item: Any) -> None:
        icon = "ACTION" if item.action else "FILE"
        layout.prop(item, "name", text="", emboss=False, icon=icon)


class POSEWRIGHT_PT_takes(SidebarPanel):
    bl_label = "Takes"

    def draw(self, context: Any) -> None:
        layout, studio = self.split_layout(), context.scene.posewright
        if not session.links and (lost := takes.lost()):
            box = layout.box()
            draw_text(box, context, f"Takes that were never saved: {len(lost)}", "ERROR")
            row = box.row(align=True)
            row.operator("posewright.recover_takes", icon="RECOVER_LAST")
            row.operator("posewright.recover_takes", text="", icon="X").dismiss = True
        if studio.takes:
            layout.template_list(
                "POSEWRIGHT_UL_takes", "", studio, "takes", studio, "active_take", rows=3
            )
            column = layout.column(align=True)
            row = column.row(align=True)
            row.operator("posewright.replay_take", icon="PLAY")
            row.operator("posewright.solve_take", icon="FILE_REFRESH")
            row.operator("posewright.delete_take", text="", icon="TRASH")
            column.operator("posewright.key_take", icon="KEYTYPE_EXTREME_VEC")
            column.operator("posewright.push_take", icon="NLA_PUSHDOWN")
        else:
            draw_text(layout, context, "Press Start, then Record.")
        draw_last_words(layout, context, "takes")


class POSEWRIGHT_PT_recording(SidebarPanel):
    bl_label = "Recording"
    bl_parent_id = "POSEWRIGHT_PT_takes"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        self.draw_props(context.scene.posewright, "countdown", "play_along")


CLASSES = (POSEWRIGHT_UL_takes, POSEWRIGHT_PT_takes, POSEWRIGHT_PT_recording)
