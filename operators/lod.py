"""Buttons of the Motion LoD panel."""

import json
from typing import Any

import bpy

from ..addon.jobs import lod as jobs
from ..addon.jobs.outcome import Outcome
from ..addon.levels.heat_map import toggle_heat_map
from ..addon.levels.showing import show_level
from ..addon.scene.actions import assign, set_frame, slot_for
from ..addon.settings.lod import living_levels, removed_bones
from ..core.errors import SettingError
from ..core.work import Work
from .job import Button, JobButton
from .selection import original_character, why_no_character


class _OnLevels:
    tool = "lod"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return why_no_character(context) or (
            "" if living_levels(original_character(context)) else "Make levels first"
        )


class POSEWRIGHT_OT_rank_bones(JobButton):
    """Cluster the ticked actions and rank the bones, so that you can look before making levels"""

    bl_idname = "posewright.rank_bones"
    bl_label = "Rank Bones"
    tool = "lod"

    def job(self, context: bpy.types.Context) -> Work[Outcome]:
        return jobs.rank_bones(original_character(context))


class POSEWRIGHT_OT_make_levels(JobButton):
    """Make copies of the character with fewer bones, fitted to the ticked actions"""

    bl_idname = "posewright.make_levels"
    bl_label = "Make Levels"
    tool = "lod"

    def job(self, context: bpy.types.Context) -> Work[Outcome]:
        return jobs.stored_levels(original_character(context))


class POSEWRIGHT_OT_refit_levels(_OnLevels, JobButton):
    """Give the levels the ticked actions that they lack, leaving their meshes as they are"""

    bl_idname = "posewright.refit_levels"
    bl_label = "Refit New Actions"

    def job(self, context: bpy.types.Context) -> Work[Outcome]:
        return jobs.refit_levels(original_character(context))


class POSEWRIGHT_OT_show_level(_OnLevels, Button):
    """Show only this one in the viewport"""

    bl_idname = "posewright.show_level"
    bl_label = "Show Level"
    bl_options = {"UNDO", "INTERNAL"}
    number: bpy.props.IntProperty()

    def act(self, context: Any) -> None:
        armature = original_character(context)
        show_level(armature, self.number)
        context.view_layer.objects.active = armature


class POSEWRIGHT_OT_heat_map(_OnLevels, Button):
    """Colour the levels' meshes by their error, or take the colours off again"""

    bl_idname = "posewright.heat_map"
    bl_label = "Heat Map"

    def act(self, context: Any) -> Outcome:
        red = toggle_heat_map(living_levels(original_character(context)))
        if shading := getattr(context.space_data, "shading", None):
            shading.color_type = "VERTEX" if red else "MATERIAL"
        return Outcome(
            "Toggled the heat map", [f"Blue is exact; red is {red * 100:.1f} cm off"] * bool(red)
        )


class POSEWRIGHT_OT_list_removed(_OnLevels, Button):
    """Write the bones that each level lacks to a text in this file, as JSON"""

    bl_idname = "posewright.list_removed"
    bl_label = "List Removed Bones"

    def act(self, context: Any) -> Outcome:
        armature = original_character(context)
        text = bpy.data.texts.new(f"{armature.name}.removed.json")
        text.write(json.dumps(removed_bones(armature), indent=1, ensure_ascii=False))
        return Outcome("Listed the bones", [f'See "{text.name}" in the Text Editor'])


class POSEWRIGHT_OT_show_moment(Button):
    """Show the frame that stands for this cluster"""

    bl_idname = "posewright.show_moment"
    bl_label = "Show Pose"
    bl_options = {"UNDO", "INTERNAL"}
    action: bpy.props.StringProperty()
    frame: bpy.props.FloatProperty()

    def act(self, context: Any) -> None:
        armature = original_character(context)
        action: Any = bpy.data.actions.get(self.action)
        if action is None:
            raise SettingError("That action is gone. Click Rank Bones again")
        assign(armature, action, slot_for(armature, action))
        set_frame(self.frame)


CLASSES = (
    POSEWRIGHT_OT_rank_bones,
    POSEWRIGHT_OT_make_levels,
    POSEWRIGHT_OT_refit_levels,
    POSEWRIGHT_OT_show_level,
    POSEWRIGHT_OT_heat_map,
    POSEWRIGHT_OT_list_removed,
    POSEWRIGHT_OT_show_moment,
)
