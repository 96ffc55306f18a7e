"""The sample character's clips, and a tracker take to drive it with."""

from dataclasses import replace
from functools import cache

import numpy as np

from ...core.motion import quaternions
from ...core.motion.arrays import FORWARD, UP, apply
from ...core.motion.model import TRACKER_ROLES, Clip, Take
from ...core.motion.mounts import STANDARD_AXES, STANDARD_MOUNTS
from ...core.puppet.roles import tracked_bones
from .figure import sample_body
from .gait import Score, perform

_CLIPS = {
    "Idle": Score(3.1),
    "Walk": Score(6.6, ahead=[(0.3, 0), (1.5, 0.6), (3, 1.2), (5, 1.2), (6.3, 0)]),
    "Run": Score(2.1, step=0.35, ahead=[(0, 2.6)]),
    "Back": Score(3.3, ahead=[(0.2, 0), (1, -0.7), (2.4, -0.7), (3.2, 0)]),
    "Sidestep": Score(3.3, sideways=[(0.2, 0), (1, 0.3), (2.4, 0.3), (3.2, 0)]),
    "Turn": Score(3.3, turn=[(0.2, 0), (1, 1.2), (2.4, 1.2), (3.2, 0)]),
    "Crouch": Score(3.6, crouch=[(0.2, 0), (1.4, 1), (2.2, 1), (3.4, 0)]),
    "Sit": Score(
        4,
        sit=[(0.2, 0), (1.4, 1), (2.6, 1), (3.8, 0)],
        bow=[(0.2, 0), (0.9, 0.4), (1.7, 0), (2.3, 0), (3.1, 0.4), (3.8, 0)],
    ),
    "Bow": Score(2.6, bow=[(0.2, 0), (1.2, 1), (1.4, 1), (2.4, 0)]),
    "Jump": Score(
        1.8,
        crouch=[(0.1, 0), (0.5, 0.4), (0.75, 0), (1.1, 0), (1.3, 0.35), (1.7, 0)],
        jump=[(0.65, 0), (0.93, 0.25), (1.2, 0)],
    ),
    "Reach": Score(2.4, reach=[(0.2, 0), (1, 1), (1.4, 1), (2.2, 0)]),
    "Wave": Score(3, wave=[(0.1, 0), (0.8, 1), (2.2, 1), (2.9, 0)]),
}
_PERFORMANCE = Score(
    10,
    step=0.6,
    tpose=[(0.5, 1), (1.2, 0)],
    wave=[(1.1, 0), (1.8, 1), (2.8, 1), (3.4, 0)],
    ahead=[(3.2, 0), (4, 0.8), (5.8, 0.8), (6.6, 0)],
    turn=[(3.6, 0), (4.4, 0.35), (5.6, 0.35), (6.4, 0)],
    crouch=[(7, 0), (8, 0.85), (8.5, 0.85), (9.6, 0)],
    reach=[(7, 0), (8, 0.8), (8.5, 0.8), (9.6, 0)],
)


@cache
def sample_clips() -> list[Clip]:
    """On the sample body's skeleton."""
    return [perform(score, name) for name, score in _CLIPS.items()]


@cache
def basic_clips() -> list[Clip]:
    """The sample's clips, and more in which arms and head have nothing to do with the legs."""
    scores = [
        replace(_CLIPS[name], fidget=seed)
        for seed, name in enumerate(("Crouch", "Sit", "Bow", "Jump"), 1)
    ]
    scores += [Score(12, fidget=5), Score(2, tpose=[(0.6, 1), (1.6, 0)])]
    random, seconds = np.random.default_rng(0), [1.5 * each for each in range(6)]
    for seed, step in enumerate((0.5, 0.56, 0.62, 0.7, 0.6), 6):
        ahead, sideways, turn = (
            list(zip(seconds, random.uniform(*limits, len(seconds)), strict=True))
            for limits in ((-0.3, 0.7 / step), (-0.2, 0.2), (-1.2, 1.2))
        )
        scores.append(Score(8, step, ahead, sideways, turn, fidget=seed * (seed % 2)))
    return [*sample_clips(), *(perform(score, "Basics") for score in scores)]


def sample_take() -> Take:
    """Six trackers on a performer who holds a T-pose, waves, walks a curve and squats."""
    return take_of(perform(_PERFORMANCE, ""))


def take_of(clip: Clip) -> Take:
    """What six trackers would see of a clip of the sample body."""
    body = sample_body()
    bones, posture = tracked_bones(body)[:6], body.posture(clip)
    turns = posture.turns[:, bones]
    mounts = np.vstack([STANDARD_MOUNTS, -0.12 * FORWARD, *[0.06 * FORWARD + 0.03 * UP] * 2])
    axes = np.vstack([STANDARD_AXES, *[STANDARD_AXES[0]] * 3])
    return Take(
        TRACKER_ROLES[:6],
        np.arange(len(clip)) / clip.rate,
        body.joints(posture)[:, bones] + apply(turns, mounts),
        quaternions.multiply(quaternions.from_matrix(turns), axes),
    )
