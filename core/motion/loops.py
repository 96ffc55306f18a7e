"""Tells and makes loops, and makes clips longer."""

from dataclasses import replace

import numpy as np

from . import quaternions
from .arrays import length, on_ground
from .humanoid import Humanoid
from .model import Clip

_FEWEST = 8  # frames of a loop
_LONGEST = 10.0  # seconds in which one is looked for
_AHEAD = 0.15  # seconds; it weighs speeds against places


def is_loop(body: Humanoid, joints: np.ndarray) -> bool:
    """From a clip's (frames, bones, 3) joints: whether it ends as it starts, wherever that is."""
    shapes = joints[[0, -1]] - joints[[0, -1], :1] * (1, 1, 0)
    gap = length(shapes[1] - shapes[0]).mean()
    return len(joints) >= _FEWEST and gap <= 0.04 * body.leg_length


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


def looped(body: Humanoid, clip: Clip) -> Clip:
    """A loop as it is. Of another clip, the long stretch near its start whose ends are most alike,
    with what they still differ by spread over it."""
    if len(clip) < _FEWEST or is_loop(body, body.joints(body.posture(clip))):
        return clip
    clip = clip[: round(_LONGEST * clip.rate)]
    joints = body.joints(body.posture(clip))
    shapes = joints - joints[:, :1] * (1, 1, 0)
    states = np.hstack([shapes, _AHEAD * clip.rate * np.gradient(joints, axis=0)])
    states = states.reshape(len(clip), -1)
    firsts, lasts = np.triu_indices(len(clip), max(len(clip) // 3, _FEWEST - 1))
    products = states @ states.T
    gaps = products[firsts, firsts] + products[lasts, lasts] - 2 * products[firsts, lasts]
    first, last = firsts[gaps.argmin()], lasts[gaps.argmin()]
    loop, shares = clip[first : last + 1], np.linspace(0, 1, last + 1 - first)[:, None, None]
    end = body.moved(loop[-1:], on_ground(joints[[first], 0] - joints[last, 0]), np.zeros(1))
    turns = quaternions.multiply(quaternions.inverse(end.rotations), loop.rotations[:1])
    mends = quaternions.from_vector(quaternions.to_vector(turns) * shares)
    return replace(
        loop,
        translations=loop.translations + (loop.translations[:1] - end.translations) * shares,
        rotations=quaternions.multiply(loop.rotations, mends),
    )
