"""Buttons of the take list."""

from typing import Any

import bpy

from ..addon.jobs import takes as jobs
from ..addon.jobs.outcome import Outcome
from ..addon.live import session
from ..addon.settings import takes
from ..core.work import Work
from .job import Button, JobButton
from .selection import character, face_rig, highlighted


def active_take(context: Any) -> Any:
    return highlighted(context.scene.posewright.takes, context.scene.posewright.active_take)


def _performer(context: Any) -> Any:
    return face_rig(context) if active_take(context).tool == "face" else character(context)


def _why_no_take(context: bpy.types.Context) -> str:
    if session.links:
        return "Press Stop first"
    if active_take(context) is None:
        return "Record a take first"
    return "" if _performer(context) else "Select the character"


class _OnSolved:
    tool = "takes"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return _why_no_take(context) or ("" if active_take(context).action else "Solve it first")


class POSEWRIGHT_OT_solve_take(JobButton):
    """Solve the take for this character, with its present clips and settings, looking ahead"""

    bl_idname = "posewright.solve_take"
    bl_label = "Solve"
    tool = "takes"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return _why_no_take(context)

    def job(self, context: bpy.types.Context) -> Work[Outcome]:
        return jobs.solve_again(_performer(context), active_take(context))


class POSEWRIGHT_OT_replay_take(_OnSolved, Button):
    """Assign the take's action, and play it from its start"""

    bl_idname = "posewright.replay_take"
    bl_label = "Replay"

    def act(self, context: Any) -> None:
        entry = active_take(context)
        jobs.show_take(_performer(context), entry)
        context.scene.frame_set(entry.start)
        if not (bpy.app.background or context.screen.is_animation_playing):
            bpy.ops.screen.animation_play()


class POSEWRIGHT_OT_push_take(_OnSolved, Button):
    """Put the take's action on a new NLA track"""

    bl_idname = "posewright.push_take"
    bl_label = "Push to NLA"

    def act(self, context: Any) -> Outcome:
        return jobs.push_to_nla(_performer(context), active_take(context))


class POSEWRIGHT_OT_key_take(_OnSolved, JobButton):
    """Turn the take into editable poses, with the settings of the Key Poses panel"""

    bl_idname = "posewright.key_take"
    bl_label = "Key Poses"

    def job(self, context: bpy.types.Context) -> Work[Outcome]:
        return jobs.key_take(_performer(context), active_take(context))


class POSEWRIGHT_OT_delete_take(Button):
    """Delete the take and its action. The raw file stays on disk"""

    bl_idname = "posewright.delete_take"
    bl_label = "Delete Take"
    tool = "takes"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if active_take(context) else "There is no take"

    def act(self, context: Any) -> Outcome:
        return jobs.delete_take(active_take(context))


class POSEWRIGHT_OT_recover_takes(Button):
    bl_idname = "posewright.recover_takes"
    bl_label = "Recover"
    tool = "takes"
    dismiss: bpy.props.BoolProperty(options={"HIDDEN", "SKIP_SAVE"})

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        if properties.dismiss:
            return "Stop offering these takes. Their files stay on disk"
        return "Add the takes that no saved file holds to this scene's list"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if takes.lost() else "No take was lost"

    def act(self, context: Any) -> Outcome | None:
        if not self.dismiss:
            return jobs.recover()
        takes.settle(takes.lost())
        return None


CLASSES = (
    POSEWRIGHT_OT_solve_take,
    POSEWRIGHT_OT_replay_take,
    POSEWRIGHT_OT_push_take,
    POSEWRIGHT_OT_key_take,
    POSEWRIGHT_OT_delete_take,
    POSEWRIGHT_OT_recover_takes,
)
