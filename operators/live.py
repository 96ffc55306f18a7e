"""The button that keeps the live session ticking, and the buttons that act on that session."""

import time
from typing import Any

import bpy

from ..addon.jobs.outcome import Outcome
from ..addon.live import session
from ..addon.live.link import Link
from ..core.motion.model import CONTROLS
from .job import Button, JobButton, last_words, redraw_sidebars, redraw_views

_TICK_SECONDS = 1 / 90
_REDRAW_SECONDS = 0.25
_KEYS = {
    **{"UP_ARROW": ("left_stick_y", 1), "DOWN_ARROW": ("left_stick_y", -1)},
    **{"RIGHT_ARROW": ("right_stick_x", 1), "LEFT_ARROW": ("right_stick_x", -1)},
    **{key: (f"key_{n}", 1) for n, key in enumerate(("ONE", "TWO", "THREE", "FOUR"), 1)},
}


class LiveButton(JobButton):
    """Its job opens the tool's link. It then stays modal, and lets the user's events through."""

    bl_options = set()
    _link: Link | None = None
    _drawn = 0.0

    def succeed(self, context: bpy.types.Context, outcome: Outcome | None) -> set[str]:
        super().succeed(context, outcome)
        was_modal = hasattr(self, "_timer")
        super().cancel(context)
        self._link, self._down = session.links[self.tool], set[str]()
        self.listen(context, _TICK_SECONDS, join=not was_modal)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        if self._link is None:
            return super().modal(context, event)
        escaped = (event.type, event.value) == ("ESC", "PRESS")
        if escaped or session.links.get(self.tool) is not self._link:
            return self.attempt(context, self._end) | (set() if escaped else {"PASS_THROUGH"})
        if event.type == "TIMER":
            return self.attempt(context, lambda: self._tick(context))
        return {"RUNNING_MODAL"} if self.takes(context, event) else {"PASS_THROUGH"}

    def takes(self, context: Any, event: Any) -> bool:
        """Whether the event is for the tool, and not for Blender."""
        if self.tool != "puppet" or not context.scene.posewright.use_keys:
            return False
        if event.type == "WINDOW_DEACTIVATE":  # the release of a key would be missed
            self._down.clear()
        elif event.type in _KEYS and event.value in ("PRESS", "RELEASE"):
            (self._down.add if event.value == "PRESS" else self._down.discard)(event.type)
        else:
            return False
        pushed = dict(_KEYS[key] for key in self._down)
        self._link.feed.tell("keys", [pushed.get(control, 0) for control in CONTROLS])
        return event.type in _KEYS

    def _tick(self, context: bpy.types.Context) -> set[str]:
        if next(iter(session.links)) == self.tool:  # one timer serves all links
            session.tick()
            redraw_views(context)
        if time.monotonic() - self._drawn > _REDRAW_SECONDS:
            self._drawn = time.monotonic()
            if session.recorder.fault:
                last_words["takes"] = "ERROR", [session.recorder.fault]
            redraw_sidebars(context)
        return {"PASS_THROUGH"}

    def _end(self) -> set[str]:
        if self._link and session.links.get(self.tool) is self._link:
            session.stop(self.tool)
        return {"FINISHED"}

    def cancel(self, context: Any) -> None:
        super().cancel(context)
        self._end()


class WhileLive(Button):
    bl_options = set()

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if session.links else "Press Start first"


class POSEWRIGHT_OT_stop(WhileLive):
    """Stop driving the character, and give it back its pose. A take in progress is kept"""

    bl_idname = "posewright.stop"
    bl_label = "Stop"
    tool = "takes"
    link: bpy.props.StringProperty(default="puppet", options={"HIDDEN"})

    def act(self, context: Any) -> None:
        session.stop(self.link)


class POSEWRIGHT_OT_record(WhileLive):
    """Count down and record a take, or end it. So does the right controller's second button"""

    bl_idname = "posewright.record"
    bl_label = "Record"

    def act(self, context: Any) -> None:
        last_words.pop("takes", None)
        session.recorder.toggle()


CLASSES = (POSEWRIGHT_OT_stop, POSEWRIGHT_OT_record)
