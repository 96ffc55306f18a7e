"""The base of every button that runs a job: in slices, with progress, and Esc to cancel."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy

from ..addon.jobs.outcome import Outcome
from ..core.errors import PosewrightError
from ..core.work import Work, finish
from .selection import why_no_character

_SLICE_SECONDS = 0.1
last_words: dict[str, tuple[str, list[str]]] = {}  # by tool: an icon, and lines for its panel
offers: dict[str, str] = {}  # by tool: a source that would work where the last one failed


class Button(bpy.types.Operator):
    """Greyed out, with the reason, while `obstacle` gives one. A quick one has only to `act`."""

    bl_options = {"REGISTER", "UNDO"}
    tool = ""  # whose panel shows its errors and notes

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return why_no_character(context)

    @classmethod
    def poll(cls: Any, context: Any) -> bool:
        if reason := cls.obstacle(context):
            cls.poll_message_set(reason)
        return not reason

    def act(self, context: Any) -> Outcome | None:
        raise NotImplementedError

    def execute(self, context: Any) -> Any:
        return self.attempt(context, lambda: self.succeed(context, self.act(context)))

    def attempt(self, context: bpy.types.Context, step: Callable[[], set[str]]) -> set[str]:
        """The one place where an error becomes a report."""
        result = {"CANCELLED"}
        try:
            result = step()
        except PosewrightError as error:
            last_words[self.tool] = "ERROR", [str(error)]
            offers[self.tool] = getattr(error, "offer", "")
            self.report({"ERROR"}, str(error))
        finally:
            if result & {"FINISHED", "CANCELLED"}:
                self.cancel(context)
        return result

    def succeed(self, context: bpy.types.Context, outcome: Outcome | None) -> set[str]:
        offers.pop(self.tool, None)
        if outcome:
            last_words[self.tool] = "INFO", outcome.notes
            self.report({"INFO"}, outcome.summary)
        return {"FINISHED"}

    def cancel(self, context: Any) -> None:
        redraw_sidebars(context)


class FileButton(Button):
    """Asks for a file first."""

    bl_options = {"UNDO"}
    filepath: bpy.props.StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE"})

    @property
    def path(self) -> Path:
        return Path(bpy.path.abspath(self.filepath))

    def invoke(self, context: Any, event: Any) -> Any:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


class JobButton(Button):
    bl_options = {"UNDO"}

    def job(self, context: bpy.types.Context) -> Work[Outcome]:
        raise NotImplementedError

    def act(self, context: Any) -> Outcome:
        return finish(self.job(context))

    def invoke(self, context: Any, event: Any) -> Any:
        def begin() -> set[str]:
            self._work = self.job(context)
            self.listen(context, 0.001)
            return {"RUNNING_MODAL"}

        return self.attempt(context, begin)

    def listen(self, context: bpy.types.Context, interval: float, *, join: bool = True) -> None:
        self._timer: Any = context.window_manager.event_timer_add(interval, window=context.window)
        if join:
            context.window_manager.modal_handler_add(self)

    def modal(self, context: Any, event: Any) -> Any:
        """Takes every event while it works, so that nothing changes under the job."""
        if event.type == "ESC":
            self.cancel(context)
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"RUNNING_MODAL"}
        return self.attempt(context, lambda: self._slice(context))

    def _slice(self, context: bpy.types.Context) -> set[str]:
        deadline = time.perf_counter() + _SLICE_SECONDS
        try:
            done = next(self._work)
            while time.perf_counter() < deadline:
                done = next(self._work)
        except StopIteration as stop:
            return self.succeed(context, stop.value)

        def draw(header: Any, _: Any) -> None:
            header.layout.progress(factor=done, text=self.bl_label)
            header.layout.label(text="Cancel", icon="EVENT_ESC")

        context.workspace.status_text_set(draw)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        """Blender also calls this when a file is loaded or the window closes."""
        if work := self.__dict__.pop("_work", None):
            work.close()
            context.workspace.status_text_set(None)
        if timer := self.__dict__.pop("_timer", None):
            context.window_manager.event_timer_remove(timer)
        redraw_sidebars(context)


def redraw_sidebars(context: bpy.types.Context) -> None:
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if region.type == "UI" or area.type == "DOPESHEET_EDITOR":
                    region.tag_redraw()


def redraw_views(context: bpy.types.Context) -> None:
    """A pose that is set in bulk tells no editor."""
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.regions[-1].tag_redraw()
