"""F-curves to arrays and back, a whole action at a time."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import bpy
import numpy as np

from ...core.keyposes.spline import Spline
from ...core.motion.arrays import Bools, Floats, Ints

CONSTANT, LINEAR, BEZIER = range(3)  # Blender's numbers for a key's interpolation
_EXTREME, _BREAKDOWN, _FREE = 1, 2, 0  # and for its type, and a handle's
KEY_POINTS = ("co", "handle_left", "handle_right")
_MOST_SAMPLES = 1 << 19  # evaluated at once


def sample_curves(curves: Sequence[bpy.types.FCurve], frames: Floats) -> Floats:
    """(frames, curves) values, as Blender evaluates them."""
    values = np.empty((len(curves), len(frames)))
    step = max(_MOST_SAMPLES // len(frames), 1)
    for start in range(0, len(curves), step):
        values[start : start + step] = _sample(curves[start : start + step], frames)
    return values.T


def _keys(points: Sequence[Any], bounds: Ints, name: str, size: int, kind: type) -> Any:
    """One property of the keys of all curves, end to end."""
    flat: Any = np.zeros(bounds[-1] * size + size, dtype=kind)
    edges = (bounds * size).tolist()
    for keys, start, end in zip(points, edges, edges[1:], strict=False):
        keys.foreach_get(name, flat[start:end])
    return flat.reshape(-1, size).T


def _sample(curves: Sequence[bpy.types.FCurve], frames: Floats) -> Floats:
    points = [curve.keyframe_points for curve in curves]
    bounds = np.cumsum([0, *map(len, points)])
    times, heights = _keys(points, bounds, "co", 2, np.float32).astype(float)
    first, last = bounds[:-1, None], np.maximum(bounds[1:], bounds[:-1] + 1)[:, None] - 1
    unusual = np.array([bool(c.modifiers) or c.extrapolation != "CONSTANT" for c in curves])
    unusual |= np.diff(bounds) == 0

    # Shifting each curve's times past the one before lets one search serve them all.
    span = np.ptp(times) + 1
    shifts = np.arange(len(curves)) * span
    shifted = times[:-1] + np.repeat(shifts, np.diff(bounds))
    wanted = np.clip(frames, times[first], times[last])
    before = np.searchsorted(shifted, wanted + shifts[:, None] + 1e-4, side="right") - 1
    before = np.clip(before, first, last)
    values = heights[before]

    rows, columns = np.nonzero(wanted - times[before] > 1e-4)
    if len(rows):
        key, at = before[rows, columns], wanted[rows, columns]
        kinds = _keys(points, bounds, "interpolation", 1, np.int32)[0][key]
        share = (at - times[key]) / (times[key + 1] - times[key])
        between = heights[key] + np.where(kinds == CONSTANT, 0, share) * (
            heights[key + 1] - heights[key]
        )
        if (curved := kinds == BEZIER).any():
            key = key[curved]
            left, right = (
                _keys(points, bounds, f"handle_{s}", 2, np.float32) for s in ("left", "right")
            )
            knots = np.stack([times, heights])
            between[curved] = _bezier(
                knots[:, key], right[:, key], left[:, key + 1], knots[:, key + 1], at[curved]
            )
        values[rows, columns] = between
        unusual[rows[kinds > BEZIER]] = True
    for row in np.flatnonzero(unusual):  # modifiers and easing: only Blender can tell
        values[row] = list(map(curves[row].evaluate, frames.tolist()))
    return values


def _bezier(start: Floats, out: Floats, into: Floats, end: Floats, at: Floats) -> Floats:
    """Heights of segments at these times. The four control points are (2, samples) each."""
    width = end[0] - start[0]
    out, into = out - start, into - end
    # Blender shortens a handle that reaches past the other key.
    out, into = (h * np.minimum(1, width / (np.abs(h[0]) + 1e-30)) for h in (out, into))
    linear, rise = 3 * out, end - start
    square = 3 * (rise + into) - 2 * linear
    cubic = rise - linear - square
    goal = at - start[0]
    t, low, high = goal / width, np.zeros_like(goal), np.ones_like(goal)
    for _ in range(40):  # Newton's method, kept inside a bracket
        miss = ((cubic[0] * t + square[0]) * t + linear[0]) * t - goal
        if np.abs(miss).max() < 1e-6:
            break
        low, high = np.where(miss < 0, t, low), np.where(miss > 0, t, high)
        t = t - miss / np.maximum((3 * cubic[0] * t + 2 * square[0]) * t + linear[0], 1e-12)
        t = np.where((t >= low) & (t <= high), t, (low + high) / 2)
    return ((cubic[1] * t + square[1]) * t + linear[1]) * t + start[1]


def _spans(curves: Sequence[bpy.types.FCurve]) -> Iterator[tuple[Any, str, slice]]:
    start = 0
    for keys in (curve.keyframe_points for curve in curves):
        size = 2 * len(keys)
        for name in KEY_POINTS:
            yield keys, name, slice(start, start := start + size)


def key_points(curves: Sequence[bpy.types.FCurve]) -> Floats:
    """Frame and value of the keys and the handles of one curve after another, end to end."""
    count = sum(len(curve.keyframe_points) for curve in curves)
    points = np.empty(2 * len(KEY_POINTS) * count, dtype=np.float32)
    for keys, name, span in _spans(curves):
        keys.foreach_get(name, points[span])
    return points


def move_keys(curves: Sequence[bpy.types.FCurve], to: Callable[[Floats], Floats]) -> None:
    """Give keys and handles new frames."""
    points = key_points(curves)
    points[::2] = to(points[::2].astype(float))
    for keys, name, span in _spans(curves):
        keys.foreach_set(name, points[span])


def set_linear_keys(curve: bpy.types.FCurve, frames: Floats, values: Floats) -> None:
    """Fill an empty curve."""
    keys = curve.keyframe_points
    keys.add(len(frames))
    points = np.empty((len(frames), 2), dtype=np.float32)
    points[:, 0], points[:, 1] = frames, values
    keys.foreach_set("co", points.ravel())
    keys.foreach_set("interpolation", np.full(len(frames), LINEAR, dtype=np.int32))
    keys.handles_recalc()


def set_spline_keys(
    curves: Sequence[bpy.types.FCurve], spline: Spline, extremes: Bools, *, whole: bool
) -> None:
    """Give each curve its channel of the spline. Unless `whole`, keys outside its times stay."""
    count = len(spline.times)
    points = np.empty((len(KEY_POINTS), len(curves), count, 2), dtype=np.float32)
    for part, (times, values) in zip(
        points, ((spline.times, spline.values), *spline.handles()), strict=True
    ):
        part[..., 0], part[..., 1] = times, values.T
    kinds = {
        "type": np.where(extremes, _EXTREME, _BREAKDOWN),
        "interpolation": np.full(count, BEZIER),
        "handle_left_type": np.full(count, _FREE),
        "handle_right_type": np.full(count, _FREE),
    }
    kinds = {name: values.astype(np.int32) for name, values in kinds.items()}
    for column, curve in enumerate(curves):
        columns = kinds | dict(zip(KEY_POINTS, points[:, column], strict=True))
        if not whole:
            columns = _within_old_keys(curve, columns)
        keys = curve.keyframe_points
        keys.clear()
        keys.add(len(columns["co"]))
        for name, values in columns.items():
            keys.foreach_set(name, values.ravel())


def _within_old_keys(curve: bpy.types.FCurve, new: dict[str, Any]) -> dict[str, Any]:
    """The new keys between the old ones, which go on playing as they did."""
    start, end = new["co"][[0, -1], 0]
    keys: Any = curve.keyframe_points
    for name in ("handle_left_type", "handle_right_type"):  # automatic ones would follow new keys
        keys.foreach_set(name, np.full(len(keys), _FREE, dtype=np.int32))
    for frame in (start, end):  # Blender splits a segment without changing its shape
        if keys[0].co[0] < frame < keys[-1].co[0]:
            keys.insert(frame, curve.evaluate(frame), options={"FAST"})
    bounds = np.array([0, len(keys)])
    old = {
        name: _keys([keys], bounds, name, values[0].size, values.dtype)
        .T[:-1]
        .reshape(-1, *values.shape[1:])
        for name, values in new.items()
    }
    before, after = old["co"][:, 0] < start - 1e-3, old["co"][:, 0] > end + 1e-3
    new = {name: values.copy() for name, values in new.items()}
    if before.any():
        new["handle_left"][0] = old["handle_left"][min(before.sum(), len(keys) - 1)]
    if after.any():
        for name in ("handle_right", "interpolation"):
            new[name][-1] = old[name][max(len(keys) - after.sum() - 1, 0)]
    return {name: np.concatenate([old[name][before], new[name], old[name][after]]) for name in new}
