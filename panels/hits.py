"""The Hits panel."""

from typing import Any

import bpy

from ..addon.jobs import target as target_jobs
from ..addon.live import session
from ..core.motion.bone_map import part_label
from ..operators.networks import training
from ..operators.selection import character, highlighted
from .sidebar import CharacterPanel, ItemList, ToolPanel, draw_last_words, draw_text


class POSEWRIGHT_UL_hits(ItemList):
    def draw_row(self, layout: Any, item: Any) -> None:
        layout.label(text=f"{item.frame}: {item.bone}, {item.force:.0f} N", translate=False)
        layout.operator("posewright.jump", text="", icon="TIME", emboss=False).frame = item.frame


class POSEWRIGHT_PT_hits(ToolPanel):
    tool = "hits"
    bl_label = "Hits"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        layout, armature = self.split_layout(), character(context)
        if armature is None:
            draw_text(layout, context, "Choose a character first.")
            return
        setup = armature.posewright.hits
        self.draw_main_button("posewright.add_hit", "FORCE_FORCE")
        if setup.hits:
            layout.prop(setup, "base")
            row = layout.row()
            row.template_list("POSEWRIGHT_UL_hits", "", setup, "hits", setup, "active_hit", rows=3)
            column = row.column(align=True)
            column.operator("posewright.remove_hit", text="", icon="REMOVE")
            column.operator("posewright.update_hits", text="", icon="FILE_REFRESH")
        else:
            draw_text(layout, context, "Play an action, and go to the frame of the blow.")
        if hit := highlighted(setup.hits, setup.active_hit):
            layout.prop_search(hit, "bone", armature.data, "bones")
            self.draw_props(hit, "frame", "direction", "force", "choice")
            draw_text(layout, context, hit.played)
        draw_last_words(layout, context, "hits")


class HitsPart(CharacterPanel):
    bl_parent_id = "POSEWRIGHT_PT_hits"
    bl_options = {"DEFAULT_CLOSED"}


class POSEWRIGHT_PT_reactions(HitsPart):
    bl_label = "Reaction Clips"

    def draw(self, context: Any) -> None:
        layout, setup = self.split_layout(), character(context).posewright
        layout.template_list(
            "POSEWRIGHT_UL_actions", "reactions", bpy.data, "actions", setup, "active_action"
        )
        if (
            action := highlighted(bpy.data.actions, setup.active_action)
        ) and target_jobs.is_ticked_reaction(action):
            reaction = action.posewright.reaction
            self.draw_props(reaction, "corrected")
            column = layout.column()
            column.enabled = reaction.corrected
            for name in ("direction", "force", "onset"):
                column.prop(reaction, name)


class POSEWRIGHT_UL_shapes(ItemList):
    def draw_row(self, layout: Any, item: Any) -> None:
        layout.label(text=part_label(item.name))


class POSEWRIGHT_PT_ragdoll(HitsPart):
    bl_label = "Body"

    def draw(self, context: Any) -> None:
        layout, setup = self.split_layout(), character(context).posewright.hits
        self.draw_props(setup, "impact", "mass", "tone", "knock_down")
        layout.operator("posewright.mask_bones", icon="MOD_MASK")
        if setup.mask:
            draw_text(layout, context, ", ".join(each.name for each in setup.mask))
        layout.operator("posewright.hit_set", icon="ACTION")
        layout.operator("posewright.measure_shapes", icon="MESH_CAPSULE")
        if shape := highlighted(setup.shapes, setup.active_shape):
            self.draw_props(setup, "show_shapes")
            layout.template_list(
                "POSEWRIGHT_UL_shapes", "", setup, "shapes", setup, "active_shape", rows=4
            )
            self.draw_props(shape, "radius", "mass")


class POSEWRIGHT_PT_network(HitsPart):
    bl_label = "Network"

    def draw(self, context: Any) -> None:
        layout, setup = self.split_layout(), character(context).posewright.hits
        self.draw_props(setup, "network", "model", "minutes", "adversarial")
        if training:
            row = layout.row(align=True)
            row.progress(factor=training["share"], text=f"{training['share']:.0%}")
            row.operator("posewright.cancel_training", text="", icon="X")
        else:
            layout.operator("posewright.train", icon="SETTINGS")
        if "hits" in session.links:
            layout.operator("posewright.stop", icon="SNAP_FACE").link = "hits"
            draw_text(layout, context, "Click the character to hit it; with Shift, harder.")
        else:
            row = layout.row(align=True)
            row.operator("posewright.bake_network", icon="ACTION")
            row.operator("posewright.start_network", icon="PLAY")


CLASSES = (
    POSEWRIGHT_UL_hits,
    POSEWRIGHT_UL_shapes,
    POSEWRIGHT_PT_hits,
    POSEWRIGHT_PT_reactions,
    POSEWRIGHT_PT_ragdoll,
    POSEWRIGHT_PT_network,
)
