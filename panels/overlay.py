"""Draws in the 3D view: live trackers, and whatever else a tool adds to `painters`."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import bpy
import numpy as np

from ..addon.live import session
from ..core.errors import RigError
from ..core.motion.arrays import Floats

_SEEN, _LOST = (0.3, 0.9, 0.4, 1.0), (1.0, 0.3, 0.25, 1.0)
_handles: list[Any] = []


def draw_points(points: Floats, colours: Any, size: float) -> None:
    import gpu

    gpu.state.point_size_set(size * bpy.context.preferences.system.ui_scale)
    _draw(gpu.shader.from_builtin("POINT_FLAT_COLOR"), "POINTS", points, colours)


def draw_lines(ends: Floats, colours: Any, width: float) -> None:
    """`ends` come in pairs."""
    import gpu

    shader = gpu.shader.from_builtin("POLYLINE_FLAT_COLOR")
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    shader.uniform_float("lineWidth", width * bpy.context.preferences.system.ui_scale)
    _draw(shader, "LINES", ends, colours)


def _draw(shader: Any, kind: Any, points: Floats, colours: Any) -> None:
    from gpu_extras.batch import batch_for_shader

    if len(points):
        tints = np.broadcast_to(colours, (len(points), 4))
        content: Any = {
            "pos": np.array(points, "f4", order="C"),
            "color": np.array(tints, "f4", order="C"),
        }
        batch_for_shader(shader, kind, content).draw(shader)


def _paint_trackers() -> None:
    for link in session.links.values():
        with suppress(RigError):
            points, seen = link.driver.markers()
            draw_points(points, np.where(np.reshape(seen, (-1, 1)), _SEEN, _LOST), 10)


painters: list[Callable[[], None]] = [_paint_trackers]


def _paint() -> None:
    space: Any = bpy.context.space_data
    if space.overlay.show_overlays:
        for painter in painters:
            painter()


def register() -> None:
    _handles.append(bpy.types.SpaceView3D.draw_handler_add(_paint, (), "WINDOW", "POST_VIEW"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
