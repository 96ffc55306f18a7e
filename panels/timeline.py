"""Draws in the Timeline and the Dope Sheet: picked frames, key poses, and what tools add."""

from collections.abc import Callable, Iterable
from typing import Any

import bpy
import numpy as np

from ..addon.jobs import keys as keys_jobs
from ..addon.settings.picks import picks_of
from ..core.motion.arrays import Floats
from ..operators.selection import animated, playing_action

GREEN, RED = (0.3, 0.9, 0.4, 1.0), (1.0, 0.3, 0.25, 1.0)
_POSE, _WORST = (0.45, 0.7, 1.0, 1.0), (1.0, 0.65, 0.2, 1.0)
_handles: list[Any] = []


def _paint_poses() -> None:
    if action := playing_action(bpy.context):
        if result := keys_jobs.result_on(animated(bpy.context)):
            draw_marks(result.reduced.spline.times, _POSE, 9)
            draw_marks([result.worst_frame], _WORST, 22)
        picks = picks_of(action)
        draw_marks([frame for frame, barred in picks.items() if not barred], GREEN, 16)
        draw_marks([frame for frame, barred in picks.items() if barred], RED, 16)


def draw_marks(frames: Iterable[float], colour: tuple[float, ...], size: float) -> None:
    """Spikes along the bottom edge."""
    view, scale = bpy.context.region.view2d, bpy.context.preferences.system.ui_scale
    places = (view.view_to_region(frame, 0, clip=False)[0] for frame in frames)
    spike = ((-size / 4, 10), (size / 4, 10), (0, 10 + size))
    _fill([(x + dx * scale, y * scale) for x in places for dx, y in spike], colour, "TRIS")


def draw_plot(first_frame: int, shares: Floats) -> None:
    """A low ridge along the bottom edge, with a value from 0 to 1 for each frame."""
    region, scale = bpy.context.region, bpy.context.preferences.system.ui_scale
    start, end = (region.view2d.region_to_view(x, 0)[0] - first_frame for x in (0, region.width))
    xs = np.arange(0, region.width, 2)
    heights = np.interp(
        start + (end - start) * xs / region.width, np.arange(len(shares)), shares, 0, 0
    )
    corners = [
        (x, y * scale)
        for x, height in zip(xs, heights, strict=True)
        for y in (10, 10 + 24 * height)
    ]
    _fill(corners, _WORST, "TRI_STRIP")


def _fill(corners: list[Any], colour: tuple[float, ...], kind: Any) -> None:
    import gpu
    from gpu_extras.batch import batch_for_shader

    if corners:
        shader = gpu.shader.from_builtin("UNIFORM_COLOR")
        shader.uniform_float("color", colour)
        batch_for_shader(shader, kind, {"pos": corners}).draw(shader)


painters: list[Callable[[], None]] = [_paint_poses]


def _draw() -> None:
    for painter in painters:
        painter()


def register() -> None:
    _handles.append(
        bpy.types.SpaceDopeSheetEditor.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL")
    )


def unregister() -> None:
    bpy.types.SpaceDopeSheetEditor.draw_handler_remove(_handles.pop(), "WINDOW")
