"""Buttons of the Puppet panel."""

from typing import Any

import bpy

from ..addon.jobs import live as live_jobs
from ..addon.jobs import performances
from ..addon.jobs import puppet as puppet_jobs
from ..addon.jobs.outcome import Outcome
from ..addon.live import session
from ..core.work import Work
from .job import Button, JobButton
from .live import LiveButton
from .selection import character, why_no_character


def _why_not_ready(context: bpy.types.Context) -> str:
    if reason := why_no_character(context):
        return reason
    setup = character(context).posewright.puppet
    if "puppet" in session.links:
        return "Stop Puppet first"
    return "Choose a take file first" if setup.source == "TAKE" and not setup.take else ""


class POSEWRIGHT_OT_start(LiveButton):
    """Drive the character from the trackers until you press Stop or Esc"""

    bl_idname = "posewright.start"
    bl_label = "Start"
    tool = "puppet"
    source: bpy.props.StringProperty(options={"HIDDEN", "SKIP_SAVE"})

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "Live play needs a window" if bpy.app.background else _why_not_ready(context)

    def job(self, context: bpy.types.Context) -> Work[Outcome]:
        if self.source:
            character(context).posewright.puppet.source = self.source
        return live_jobs.start_puppet(character(context))


class POSEWRIGHT_OT_calibrate(Button):
    """Calibrate from the next T-pose that you hold for a second, palms down. So does the left \
controller's second button"""

    bl_idname = "posewright.calibrate"
    bl_label = "Calibrate"
    bl_options = set()

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if "puppet" not in session.links:
            return "Puppet is not running"
        return "End the take first" if session.recorder.is_busy else ""

    def act(self, context: Any) -> None:
        session.links["puppet"].driver.calibrate_again()


class POSEWRIGHT_OT_forget_calibration(Button):
    """Forget the saved T-pose, as for another performer"""

    bl_idname = "posewright.forget_calibration"
    bl_label = "Forget"

    def act(self, context: Any) -> None:
        character(context).posewright.puppet.tpose = ""


class POSEWRIGHT_OT_bake(JobButton):
    """Solve the whole take into a new action, from the scene's first frame on"""

    bl_idname = "posewright.bake"
    bl_label = "Bake"
    tool = "puppet"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if reason := _why_not_ready(context):
            return reason
        live = character(context).posewright.puppet.source not in ("TAKE", "SAMPLE")
        return "Set Source to Take, to bake a recorded file" if live else ""

    def job(self, context: bpy.types.Context) -> Work[Outcome]:
        return puppet_jobs.bake(
            character(context), performances.stored_performance(character(context))
        )


CLASSES = (
    POSEWRIGHT_OT_start,
    POSEWRIGHT_OT_forget_calibration,
    POSEWRIGHT_OT_calibrate,
    POSEWRIGHT_OT_bake,
)
