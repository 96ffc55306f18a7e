"""Tells loops, and makes clips longer."""

import numpy as np

from .arrays import length, on_ground
from .humanoid import Humanoid
from .model import Clip


def is_loop(body: Humanoid, joints: np.ndarray) -> bool:
    """From a clip's (frames, bones, 3) joints: whether it ends as it starts, wherever that is."""
    shapes = joints[[0, -1]] - joints[[0, -1], :1] * (1, 1, 0)
    return len(joints) >= 8 and length(shapes[1] - shapes[0]).mean() <= 0.04 * body.leg_length


def lengthened(body: Humanoid, clip: Clip, frames: int) -> Clip:
    """At least so many frames: a loop goes on for whole laps, and another clip holds its end."""
    if frames <= len(clip):
        return clip
    joints = body.joints(body.posture(clip))
    if not is_loop(body, joints):
        return clip[np.minimum(np.arange(frames), len(clip) - 1)]
    period = len(clip) - 1
    laps, rows = np.divmod(np.arange(-(-(frames - 1) // period) * period + 1) - 1, period)
    laps[0], rows[0] = 0, -1
    return body.moved(clip[rows + 1], laps * on_ground(joints[-1, 0] - joints[0, 0]), 0.0 * laps)
