"""Keeps an eye on crowds in a window: what they show, their frame time, and a view that moved."""

import time
from contextlib import suppress
from typing import Any

import bpy
import numpy as np

from ...core.errors import PosewrightError
from ...core.motion.arrays import Floats, Ints
from ...core.work import finish
from ..scene.rig import gather
from .crowd import Crowd, attribute, is_crowd
from .viewing import camera_matrix, viewport

_LOOK_SECONDS = 0.5
app: Any = bpy.app
handlers = app.handlers
timing = {"began": 0.0, "seconds": 0.0}  # of the last change of frame
_read: dict[tuple[int, int], tuple[Floats, Ints]] = {}
_last_view: dict[int, Floats] = {}
_tried: dict[int, Floats] = {}  # a camera that is moved off its keys would never be caught up with


def _row(crowd: Any) -> tuple[int, int]:
    """The plan's row for the current frame, and its number of rows."""
    first, last = (crowd.modifiers[0].node_group.nodes[name].integer for name in ("First", "Last"))
    return min(max(bpy.context.scene.frame_current, first), last) - first, last - first + 1


def shown(crowd: Any) -> tuple[Floats, Ints]:
    """The agents' places in the crowd's space, and their levels, at the current frame."""
    setup, (row, rows) = crowd.posewright.crowd, _row(crowd)
    if (key := (crowd.session_uid, setup.edition)) not in _read:
        mesh = setup.plan.data
        levels = np.array(setup.plan["levels"], dtype=np.int8)[attribute(mesh, "slot")]
        _read.clear()
        _read[key] = (
            gather(mesh.attributes["position"].data, "vector", 3).reshape(rows, -1, 3),
            levels.reshape(rows, -1),
        )
    return _read[key][0][row], _read[key][1][row]


def _is_stale(crowd: Any) -> bool:
    """Whether the view is not the planned one, and has come to rest."""
    setup, scene, (row, rows) = crowd.posewright.crowd, bpy.context.scene, _row(crowd)
    seen = viewport() if setup.follow_viewport else None
    if (
        not (seen or scene.camera)
        or not scene.frame_start <= scene.frame_current_final <= scene.frame_end
    ):
        return False
    now = seen[0] if seen else camera_matrix(bpy.context.evaluated_depsgraph_get())
    before, _last_view[crowd.session_uid] = _last_view.get(crowd.session_uid), now
    planned = np.reshape(setup.plan["view"][16 * row : 16 * row + 16], (4, 4))
    moved = not np.allclose(now, planned, rtol=0.01, atol=0.01)
    is_new = crowd.session_uid not in _tried or not np.array_equal(now, _tried[crowd.session_uid])
    ranged = rows != scene.frame_end - scene.frame_start + 1
    return before is not None and np.array_equal(now, before) and ((moved and is_new) or ranged)


def _look() -> float:
    windows = bpy.context.window_manager.windows
    busy = any(w.screen.is_animation_playing or w.modal_operators for w in windows)
    if not (busy or bpy.app.is_job_running("RENDER")) and bpy.context.mode == "OBJECT":
        for crowd in [
            each for each in bpy.context.scene.objects if is_crowd(each) and each.is_editable
        ]:
            with suppress(PosewrightError):  # Update says what is wrong
                if _is_stale(crowd):
                    _tried[crowd.session_uid] = _last_view[crowd.session_uid]
                    finish(Crowd(crowd).replan())
    return _LOOK_SECONDS


@handlers.persistent  # type: ignore[untyped-decorator]
def _frame_begins(*_: object) -> None:
    timing["began"] = time.perf_counter()


@handlers.persistent  # type: ignore[untyped-decorator]
def _frame_ends(*_: object) -> None:
    timing["seconds"] = time.perf_counter() - timing["began"]


def register() -> None:
    handlers.frame_change_pre.append(_frame_begins)
    handlers.frame_change_post.append(_frame_ends)
    if not bpy.app.background:
        app.timers.register(_look, first_interval=_LOOK_SECONDS, persistent=True)


def unregister() -> None:
    handlers.frame_change_pre.remove(_frame_begins)
    handlers.frame_change_post.remove(_frame_ends)
    if app.timers.is_registered(_look):
        app.timers.unregister(_look)
    _read.clear()
