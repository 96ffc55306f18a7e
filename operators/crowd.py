"""Buttons of the Crowd panel."""

from typing import Any

import bpy

from ..addon.crowds.crowd import is_crowd
from ..addon.jobs import crowd as jobs
from ..addon.jobs.outcome import Outcome
from ..addon.settings.derived import settings_from
from ..core.errors import SettingError
from ..core.lod.settings import CrowdSettings
from ..core.work import Work
from .job import JobButton
from .selection import original_character


class POSEWRIGHT_OT_make_crowd(JobButton):
    """Make a crowd of the selected characters, playing their ticked actions that loop"""

    bl_idname = "posewright.make_crowd"
    bl_label = "Make Crowd"
    tool = "crowd"

    def job(self, context: Any) -> Work[Outcome]:
        first = original_character(context)
        others = (
            each.posewright.lod.original or each
            for each in context.selected_objects
            if each.type == "ARMATURE"
        )
        characters = list(dict.fromkeys([first, *others]))
        return jobs.make_crowd(characters, settings_from(CrowdSettings, first.posewright.crowd))


class _OnCrowd(JobButton):
    tool = "crowd"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if is_crowd(context.object) else "Select a crowd"

    def chosen(self, context: Any) -> list[int]:
        """Leaves Edit Mode, in which they were selected."""
        bpy.ops.object.mode_set(mode="OBJECT")
        if agents := [each.index for each in context.object.data.vertices if each.select]:
            return agents
        raise SettingError("Select agents first: they are the crowd's vertices, in Edit Mode")


class POSEWRIGHT_OT_update_crowd(_OnCrowd):
    """Choose the levels again, for the agents, the camera's path and the range as they are now"""

    bl_idname = "posewright.update_crowd"
    bl_label = "Update"

    def job(self, context: Any) -> Work[Outcome]:
        bpy.ops.object.mode_set(mode="OBJECT")
        return jobs.update_crowd(context.object)


class POSEWRIGHT_OT_hold_agents(_OnCrowd):
    """Hold the agents selected in Edit Mode at full detail, or let them go again"""

    bl_idname = "posewright.hold_agents"
    bl_label = "Hold"
    held: bpy.props.BoolProperty(default=True, options={"HIDDEN", "SKIP_SAVE"})

    def job(self, context: Any) -> Work[Outcome]:
        return jobs.hold_agents(context.object, self.chosen(context), held=self.held)


class POSEWRIGHT_OT_make_real(_OnCrowd):
    """Turn the agents selected in Edit Mode into ordinary characters"""

    bl_idname = "posewright.make_real"
    bl_label = "Make Real"

    def job(self, context: Any) -> Work[Outcome]:
        return jobs.make_real(context.object, self.chosen(context))


CLASSES = (
    POSEWRIGHT_OT_make_crowd,
    POSEWRIGHT_OT_update_crowd,
    POSEWRIGHT_OT_hold_agents,
    POSEWRIGHT_OT_make_real,
)
