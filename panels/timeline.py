"""Marks picked frames, key poses and their worst frame in the Timeline and the Dope Sheet."""

from collections.abc import Iterable
from typing import Any

import bpy

from ..addon.jobs.keys import result_on
from ..addon.settings.picks import picks_of
from ..operators.selection import animated, playing_action

_PINNED, _BARRED = (0.3, 0.9, 0.4, 1.0), (1.0, 0.3, 0.25, 1.0)
_POSE, _WORST = (0.45, 0.7, 1.0, 1.0), (1.0, 0.65, 0.2, 1.0)
_handles: list[Any] = []


def _draw() -> None:
    if action := playing_action(bpy.context):
        if result := result_on(animated(bpy.context)):
            _draw_marks(result.reduced.spline.times, _POSE, 9)
            _draw_marks([result.worst_frame], _WORST, 22)
        picks = picks_of(action)
        _draw_marks([frame for frame, barred in picks.items() if not barred], _PINNED, 16)
        _draw_marks([frame for frame, barred in picks.items() if barred], _BARRED, 16)


def _draw_marks(frames: Iterable[float], colour: tuple[float, ...], size: float) -> None:
    """Spikes along the bottom edge."""
    import gpu
    from gpu_extras.batch import batch_for_shader

    view, scale = bpy.context.region.view2d, bpy.context.preferences.system.ui_scale
    places = (view.view_to_region(frame, 0, clip=False)[0] for frame in frames)
    spike = ((-size / 4, 10), (size / 4, 10), (0, 10 + size))
    corners = [(x + dx * scale, y * scale) for x in places for dx, y in spike]
    if corners:
        shader = gpu.shader.from_builtin("UNIFORM_COLOR")
        shader.uniform_float("color", colour)
        batch_for_shader(shader, "TRIS", {"pos": corners}).draw(shader)


def register() -> None:
    _handles.append(
        bpy.types.SpaceDopeSheetEditor.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL")
    )


def unregister() -> None:
    bpy.types.SpaceDopeSheetEditor.draw_handler_remove(_handles.pop(), "WINDOW")
