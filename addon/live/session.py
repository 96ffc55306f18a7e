"""The one live session: a source in, a driver out. It ends before Blender swaps its data."""

import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import bpy

from ...core.devices.source import Source
from ...core.errors import RigError
from . import review
from .body import BodyDriver


@dataclass
class Session:
    source: Source
    driver: BodyDriver
    tick_seconds: float = 0.0  # a running mean


current: Session | None = None
handlers: Any = bpy.app.handlers


def _endings() -> tuple[list[Any], ...]:
    return handlers.undo_pre, handlers.redo_pre, handlers.load_pre


def start(source: Source, driver: BodyDriver) -> None:
    global current
    stop()
    current = Session(source, driver)
    for callbacks in _endings():
        callbacks.append(stop)


def tick() -> None:
    """Poll, solve and pose. Any error ends the session before it is raised."""
    if current is None:
        return
    began = time.perf_counter()
    try:
        rows = current.source.poll()
        if rows is None:
            stop()
        elif len(rows):
            current.driver.drive(rows)
            current.tick_seconds += 0.1 * (time.perf_counter() - began - current.tick_seconds)
    except BaseException:
        stop()
        raise


@handlers.persistent  # type: ignore[untyped-decorator]
def stop(*_: object) -> None:
    """Close the source, and give the armature back its pose."""
    global current
    ended, current = current, None
    if ended is None:
        return
    for callbacks in _endings():
        callbacks.remove(stop)
    ended.source.close()
    if ended.driver.is_driving:
        review.show(ended.driver.puppeteer.coverage, None)
    with suppress(RigError):  # the armature is gone
        ended.driver.restore()
