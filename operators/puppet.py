"""Buttons of the Puppet panel."""

import time
from typing import Any

import bpy

from ..addon.jobs.live import start_puppet
from ..addon.jobs.outcome import Outcome
from ..addon.jobs.puppet import bake, stored_performance
from ..addon.live import session
from ..core.work import Work
from .job import Button, JobButton, redraw_sidebars
from .selection import character, why_no_character

_TICK_SECONDS = 1 / 90
_REDRAW_SECONDS = 0.25


def _why_not_ready(context: bpy.types.Context) -> str:
    if reason := why_no_character(context):
        return reason
    setup = character(context).posewright.puppet
    if session.current:
        return "Stop Puppet first"
    return "Choose a take file first" if setup.source == "TAKE" and not setup.take else ""


class POSEWRIGHT_OT_start(JobButton):
    """Drive the character from the trackers until you press Stop or Esc"""

    bl_idname = "posewright.start"
    bl_label = "Start"
    bl_options = set()
    tool = "puppet"
    _session: session.Session | None = None
    _drawn = 0.0

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "Live play needs a window" if bpy.app.background else _why_not_ready(context)

    def job(self, context: bpy.types.Context) -> Work[Outcome]:
        return start_puppet(character(context))

    def succeed(self, context: bpy.types.Context, outcome: Outcome) -> set[str]:
        """Stay modal, and from here on let the user's events through."""
        super().succeed(context, outcome)
        was_modal = hasattr(self, "_timer")
        super().cancel(context)
        self._session = session.current
        self.listen(context, _TICK_SECONDS, join=not was_modal)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        if self._session is None:
            return super().modal(context, event)
        if session.current is not self._session or (event.type, event.value) == ("ESC", "PRESS"):
            self.cancel(context)
            return {"FINISHED"} if event.type == "ESC" else {"FINISHED", "PASS_THROUGH"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        return self.attempt(context, lambda: self._tick(context))

    def _tick(self, context: bpy.types.Context) -> set[str]:
        session.tick()
        if time.monotonic() - self._drawn > _REDRAW_SECONDS:
            self._drawn = time.monotonic()
            redraw_sidebars(context)
        return {"PASS_THROUGH"}

    def cancel(self, context: Any) -> None:
        if self._session and session.current is self._session:
            session.stop()
        super().cancel(context)


class _WhileLive(Button):
    bl_options = set()

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if session.current else "Puppet is not running"


class POSEWRIGHT_OT_stop(_WhileLive):
    """Stop driving the character, and give it back its pose"""

    bl_idname = "posewright.stop"
    bl_label = "Stop"

    def execute(self, context: Any) -> Any:
        session.stop()
        return {"FINISHED"}


class POSEWRIGHT_OT_calibrate(_WhileLive):
    """Calibrate again, from the next T-pose that you hold for a second with your palms down"""

    bl_idname = "posewright.calibrate"
    bl_label = "Calibrate"

    def execute(self, context: Any) -> Any:
        if session.current:
            session.current.driver.wants_tpose = True
        return {"FINISHED"}


class POSEWRIGHT_OT_bake(JobButton):
    """Solve the whole take into a new action, from the scene's first frame on"""

    bl_idname = "posewright.bake"
    bl_label = "Bake"
    tool = "puppet"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if reason := _why_not_ready(context):
            return reason
        live = character(context).posewright.puppet.source == "OPENXR"
        return "Set Source to Take, to bake a recorded file" if live else ""

    def job(self, context: bpy.types.Context) -> Work[Outcome]:
        return bake(character(context), stored_performance(character(context)))


CLASSES = (POSEWRIGHT_OT_start, POSEWRIGHT_OT_stop, POSEWRIGHT_OT_calibrate, POSEWRIGHT_OT_bake)
