"""The one live session: sources in, drivers out. It ends before Blender swaps its data."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import Any

import bpy

from ...core.devices.capture import Feed
from ...core.errors import RigError
from ...core.motion.model import CONTROLS, Take
from ..settings import takes
from .link import Driver, Link
from .recorder import Recorder

links: dict[str, Link] = {}  # by tool
recorder = Recorder(links)
handlers: Any = bpy.app.handlers
_BUTTONS = [CONTROLS.index(f"{side}_secondary") for side in ("left", "right")]
_held = [False, False]


def _callbacks() -> Iterator[tuple[list[Any], Any]]:
    for ending in (handlers.undo_pre, handlers.redo_pre, handlers.load_pre):
        yield ending, abandon
    yield handlers.frame_change_post, _show_again


def start(tool: str, feed: Feed, driver: Driver) -> None:
    stop(tool)
    if not links:
        for callbacks, function in _callbacks():
            callbacks.append(function)
    links[tool] = Link(feed, driver)


def tick() -> None:
    """Poll, solve and pose. An error ends the link that it came from before it is raised."""
    for tool, link in list(links.items()):
        began = time.perf_counter()
        try:
            rows = link.feed.poll()
            if rows is None:
                stop(tool)
                continue
            link.count(len(rows))
            if len(rows):
                link.driver.drive(rows)
                link.tick_seconds += 0.1 * (time.perf_counter() - began - link.tick_seconds)
            if rows.controls is not None and tool == "puppet" and link.feed.status.is_live:
                _obey(link, rows)
        except BaseException:
            stop(tool)
            raise
    recorder.tick()


def _obey(link: Link, rows: Take) -> None:
    """The left hand's second button calibrates, and the right's records."""
    for now in (rows.pressed[:, _BUTTONS] > 0.5).tolist():
        calibrate, record = (down and not was for down, was in zip(now, _held, strict=True))
        _held[:] = now
        if record:
            recorder.toggle()
        elif calibrate and not recorder.is_busy:
            link.driver.calibrate_again()
            link.feed.tell("pulse")


def stop(tool: str | None = None, *, keep: bool = True) -> None:
    """End one link or all: close the source, make actions of its takes, give the pose back."""
    ended = [name for name in links if tool in (None, name)]
    if not ended:
        return
    recorder.cut()
    if not keep:
        recorder.abandon()
    with ExitStack() as closing:  # every step is taken, whichever of them fails
        closing.callback(takes.unsaved.cache_clear)
        for link in map(links.pop, ended):
            closing.callback(recorder.settle, link)
            closing.callback(link.driver.close)
            closing.callback(link.feed.close)
        if not links:
            for callbacks, function in _callbacks():
                callbacks.remove(function)


@handlers.persistent  # type: ignore[untyped-decorator]
def abandon(*_: object) -> None:
    stop(keep=False)


def _show_again(*_: object) -> None:
    for link in links.values():
        with suppress(RigError):  # the next tick says that the armature is gone
            link.driver.show_again()
