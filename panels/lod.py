"""The Motion LoD panel, and the bones' colours in the viewport."""

from typing import Any

import bpy
import numpy as np

from ..addon.levels.heat_map import heat
from ..addon.levels.showing import is_shown
from ..addon.settings.lod import living_levels
from ..operators.selection import highlighted, original_character
from . import overlay
from .sidebar import CharacterPanel, ItemList, ToolPanel, draw_last_words, draw_text


class POSEWRIGHT_PT_lod(ToolPanel):
    tool = "lod"
    bl_label = "Motion LoD"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        layout, armature = self.split_layout(), original_character(context)
        if armature is None:
            draw_text(layout, context, "Choose a character first.")
            return
        setup = armature.posewright.lod
        self.draw_props(setup, "mode", *["solver"] * (setup.mode == "refit"), "by", "count")
        column = layout.column(align=True)
        for index in range(setup.count):
            column.prop(setup, setup.by, index=index, text=f"LOD{index + 1}")
        self.draw_props(setup, "decimate")
        self.draw_main_button("posewright.make_levels", "MOD_DECIM")
        if levels := living_levels(armature):
            _draw_table(layout.box().column(align=True), armature, levels)
            column = layout.column(align=True)
            column.operator("posewright.heat_map", icon="COLOR")
            column.operator("posewright.refit_levels", icon="FILE_REFRESH")
            column.operator("posewright.list_removed", icon="TEXT")
        draw_last_words(layout, context, "lod")


def _draw_table(layout: Any, armature: Any, levels: list[Any]) -> None:
    rows = [("Bones", "cm", "Vertices"), (str(len(armature.pose.bones)), "0", "")]
    rows += [(str(each.bones), f"{each.error * 100:.2f}", str(each.vertices)) for each in levels]
    shown = [is_shown(each) for each in levels]
    for number, cells in enumerate(rows, -1):
        row = layout.row(align=True)
        for cell in cells:
            row.label(text=cell)
        if number < 0:
            row.label(icon="BLANK1")
        else:
            icon = "HIDE_OFF" if [not any(shown), *shown][number] else "HIDE_ON"
            row.operator("posewright.show_level", text="", icon=icon, emboss=False).number = number


def _draw_moment(layout: Any, moment: Any) -> None:
    if moment.action:
        row = layout.row()
        row.label(text=f"{moment.share:.0%}  {moment.action.name}", translate=False)
        button = row.operator("posewright.show_moment", text="", icon="TIME", emboss=False)
        button.action, button.frame = moment.action.name, moment.frame


class POSEWRIGHT_UL_ranking(ItemList):
    def draw_row(self, layout: Any, item: Any) -> None:
        layout.prop(item, "state", icon_only=True, emboss=False)
        split = layout.split(factor=0.62)
        split.label(text=item.name, translate=False)
        split.label(text="stays" if item.importance < 0 else f"{item.importance * 100:.2f}")


class POSEWRIGHT_UL_poses(ItemList):
    def draw_row(self, layout: Any, item: Any) -> None:
        _draw_moment(layout, item)


class _Part(CharacterPanel):
    bl_parent_id = "POSEWRIGHT_PT_lod"
    bl_options = {"DEFAULT_CLOSED"}


class POSEWRIGHT_PT_ranking(_Part):
    bl_label = "Bones"

    def draw(self, context: Any) -> None:
        layout, setup = self.split_layout(), original_character(context).posewright.lod
        self.draw_props(setup, "lock_sockets", "lock_humanoid")
        layout.operator("posewright.rank_bones", icon="SORTSIZE")
        if setup.ranking:
            self.draw_props(setup, "show_importance")
            draw_text(layout, context, "Centimetres of error that each adds by going:")
            layout.template_list(
                "POSEWRIGHT_UL_ranking", "", setup, "ranking", setup, "active_bone"
            )
        if (bone := highlighted(setup.ranking, setup.active_bone)) and bone.postures:
            column = layout.column(align=True)
            column.label(text=f"Postures of {bone.name}", translate=False)
            for moment in bone.postures[:6]:
                _draw_moment(column, moment)


class POSEWRIGHT_PT_poses(_Part):
    bl_label = "Typical Poses"

    def draw(self, context: Any) -> None:
        layout, setup = self.split_layout(), original_character(context).posewright.lod
        layout.prop(setup, "spread")
        layout.operator("posewright.rank_bones", text="Find Poses", icon="VIEWZOOM")
        if setup.poses:
            layout.template_list("POSEWRIGHT_UL_poses", "", setup, "poses", setup, "active_pose")


def _paint_importance() -> None:
    armature = original_character(bpy.context)
    if armature and armature.posewright.lod.show_importance:
        posed = armature.pose.bones
        bones = [posed[each.name] for each in armature.posewright.lod.ranking if each.name in posed]
        ends = np.array(
            [armature.matrix_world @ end for bone in bones for end in (bone.head, bone.tail)]
        )
        overlay.draw_lines(ends, heat(np.linspace(1, 0, len(bones))).repeat(2, axis=0), 5)


overlay.painters.append(_paint_importance)
CLASSES = (
    POSEWRIGHT_PT_lod,
    POSEWRIGHT_UL_ranking,
    POSEWRIGHT_UL_poses,
    POSEWRIGHT_PT_ranking,
    POSEWRIGHT_PT_poses,
)
