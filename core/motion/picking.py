"""Plain ways to pick frames of a clip, for Puppet's library and for Key Poses alike."""

import numpy as np

from .arrays import Floats, Ints, length


def evenly(frames: int, step: float) -> Ints:
    """The first frame, the last, and frames about `step` apart between them."""
    count = round((frames - 1) / max(step, 1)) + 1
    return np.unique(np.linspace(0, frames - 1, max(count, 2)).round().astype(int))


def speed_minima(points: Floats, rate: float) -> Ints:
    """Frames at which the body is slower than just before and after, the deepest rest first.

    `points` is (frames, points, 3). Speed is smoothed over about 0.1 s, so noise is no minimum.
    """
    if len(points) < 3:
        return np.empty(0, dtype=int)
    half = max(round(0.05 * rate), 1)
    window = np.hanning(2 * half + 3)[1:-1]
    speed = length(np.gradient(points, axis=0)).mean(axis=1)
    speed = np.convolve(np.pad(speed, half, mode="edge"), window / window.sum(), mode="valid")
    slope = np.diff(speed)
    minima = np.flatnonzero((slope[:-1] < -1e-9) & (slope[1:] >= -1e-9)) + 1
    # The fastest moment on each side, up to the next minimum.
    peaks = np.maximum.reduceat(speed, np.append(0, minima))
    depths = np.minimum(peaks[:-1], peaks[1:]) - speed[minima]
    return minima[np.argsort(-depths, kind="stable")]
