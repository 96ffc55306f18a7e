"""When feet are planted, on any skeleton."""

import numpy as np

from .arrays import Bools, Floats, length

_NEAR = 0.05  # of the body's size: how close to its lowest a foot must be
_SLOW = 0.12  # of the body's size, a second


def planted(points: Floats, rate: float, size: float) -> Bools:
    """Which of (frames, feet, 3) rest on the floor.

    In a clip that runs on the spot the floor moves, so speed is judged against `floor_velocity`.
    """
    if len(points) < 2:
        return np.ones(points.shape[:2], dtype=bool)
    speeds = length(np.gradient(points, axis=0) * rate - floor_velocity(points, rate, size))
    return _is_low(points, size) & (speeds < _SLOW * size)


def _is_low(points: Floats, size: float) -> Bools:
    return points[..., 2] < np.percentile(points[..., 2], 5, axis=0) + _NEAR * size


def floor_velocity(points: Floats, rate: float, size: float) -> Floats:
    """How the floor moves under the feet: zero, unless the clip walks on the spot."""
    heights = points[..., 2] - points[..., 2].min(axis=0)
    lowest = heights.argmin(axis=1)
    rows = np.flatnonzero(heights.min(axis=1) < 0.015 * size)
    if len(points) < 4 or length(points[-1].mean(axis=0) - points[0].mean(axis=0)) > 0.1 * size:
        return np.zeros(3)
    velocity = np.median(np.gradient(points, axis=0)[rows, lowest[rows]], axis=0) * rate * (1, 1, 0)
    return velocity * (length(velocity) > _SLOW * size)
