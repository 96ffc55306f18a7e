"""Buttons of the Key Poses panel."""

from typing import Any

import bpy

from ..addon.jobs import keys as keys_jobs
from ..addon.jobs.outcome import Outcome
from ..addon.scene.actions import assigned
from ..core.work import Work
from .job import Button, JobButton
from .selection import animated


class POSEWRIGHT_OT_key_poses(JobButton):
    """Turn the assigned action into a new one of a few poses, with curves fitted between them"""

    bl_idname = "posewright.key_poses"
    bl_label = "Make Key Poses"
    tool = "keys"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        owner = animated(context)
        if owner is None:
            return "Select an animated object"
        if not owner.is_editable or owner.mode == "EDIT":
            return "Leave Edit Mode first" if owner.is_editable else "The object is linked"
        if not (assigned(owner)[1] or owner.posewright.keying.all_ticked):
            return "Assign an action first"
        return ""

    def job(self, context: bpy.types.Context) -> Work[Outcome]:
        return keys_jobs.stored_keys(animated(context))


class POSEWRIGHT_OT_pin_poses(Button):
    """Pin these frames on the original action, which puts them in Puppet's library"""

    bl_idname = "posewright.pin_poses"
    bl_label = "Pin for Puppet"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        owner = animated(context)
        return "" if owner and keys_jobs.result_on(owner) else "Make key poses first"

    def execute(self, context: Any) -> Any:
        self.report({"INFO"}, keys_jobs.pin_result(animated(context)).summary)
        return {"FINISHED"}


CLASSES = (POSEWRIGHT_OT_key_poses, POSEWRIGHT_OT_pin_poses)
