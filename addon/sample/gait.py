"""Turns a few curves, such as speed and crouch, into a whole motion of the sample character."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.motion import quaternions, transforms
from ...core.motion.arrays import (
    FORWARD,
    LEFT,
    UP,
    Complexes,
    Floats,
    apply,
    length,
    off_ground,
    on_ground,
)
from ...core.motion.ik import Limbs
from ...core.motion.inertia import eased
from ...core.motion.model import Clip
from .figure import sample_body

RATE = 30.0
_SIDES = np.array([1.0, -1.0])

type Curve = Sequence[tuple[float, float]]  # (second, value), eased between


@dataclass(frozen=True)
class Score:
    """What the figure does. Speeds are in m/s, `turn` in rad/s, the rest run from 0 to 1."""

    seconds: float
    step: float = 0.55  # seconds from one footfall to the next
    ahead: Curve = ()
    sideways: Curve = ()
    turn: Curve = ()
    crouch: Curve = ()
    sit: Curve = ()
    bow: Curve = ()
    jump: Curve = ()  # metres off the floor
    reach: Curve = ()
    wave: Curve = ()
    tpose: Curve = ()
    fidget: int = 0  # a seed for arms, head and trunk that do as they like


def _follow(curve: Curve, times: Floats) -> Floats:
    seconds, values = np.array(curve or [(0, 0)], dtype=float).T
    place = np.interp(times, seconds, np.arange(len(seconds)))
    return np.interp(place // 1 + eased(place % 1), np.arange(len(seconds)), values)


def _turned(axis: Floats, angles: Floats) -> Floats:
    return quaternions.to_matrix(quaternions.about(axis, angles))


def perform(score: Score, name: str) -> Clip:
    """The motion, on the sample body's skeleton."""
    body = sample_body()
    margin = round(2 * score.step * RATE) + 2  # so that the first and last steps have a goal
    times = np.arange(-margin, round(score.seconds * RATE) + 1 + margin) / RATE
    crouch, sit, bow, jump = (
        _follow(c, times) for c in (score.crouch, score.sit, score.bow, score.jump)
    )
    yaws = np.cumsum(_follow(score.turn, times)) / RATE
    yaws -= yaws[margin]
    velocity = _follow(score.sideways, times) - 1j * _follow(score.ahead, times)
    places = np.cumsum(velocity * np.exp(1j * yaws)) / RATE
    places -= places[margin]
    feet, foot_turns = _footsteps(score, times, places, yaws)
    feet[..., 2] += jump[:, None]
    strides = -((on_ground(feet) - places[:, None]) * np.exp(-1j * yaws)[:, None]).imag
    stride, speed = strides[:, 0] - strides[:, 1], np.abs(velocity)

    posture, pose = body.still(len(times))
    ease, facing = 1 - _follow(score.tpose, times), transforms.yawed(yaws)
    sway = _wander(score, times, 1, 4)
    drop = 0.008 * ease + 0.015 * speed + 0.11 * stride**2 + 0.47 * crouch + 0.41 * sit + 0.04 * bow
    back = 0.2 * crouch + 0.4 * sit + 0.14 * bow + 0.03 * sway[:, 0]
    posture.offsets[:, 0] += off_ground(
        places + (1j * back + 0.03 * sway[:, 1]) * np.exp(1j * yaws), jump - drop
    )
    lean = 0.7 * crouch + 0.1 * sit + 1.2 * bow + 0.05 * speed + 0.015 * np.sin(2 * times) * ease
    lean += 0.08 * sway[:, 0]
    posture.turns[:] = facing[:, None]
    for part, share, twist in (("hips", 0.55, -0.12), ("spine", 0.8, 0.0), ("chest", 1.0, 0.12)):
        turn = (
            facing
            @ _turned(UP, twist * stride + 0.25 * share**2 * sway[:, 2])
            @ _turned(LEFT, share * lean)
        )
        bone = body.skeleton.names.index(part)
        posture.turns[:, body.lineages[:, bone] > 0] = (
            turn @ _turned(FORWARD, 0.08 * share * sway[:, 3])
        )[:, None]
    looks = _wander(score, times, 2, 2) * (0.8, 0.45)
    posture.turns[:, body.bones["head"]] = (
        facing @ _turned(UP, looks[:, 0]) @ _turned(LEFT, 0.45 * lean + looks[:, 1])
    )

    joints, limbs = body.joints(posture), Limbs(body)
    hands, hand_turns = _arms(score, times, stride, speed, np.maximum(crouch, sit))
    roots, facing = joints[:, limbs.bones[:, 0]], facing[:, None]
    goals = np.concatenate([roots[:, :2] + apply(facing, hands), feet], axis=1)
    turns = np.concatenate([facing @ hand_turns, foot_turns], axis=1)
    elbows = np.outer(_SIDES, 0.5 * LEFT) - 0.45 * FORWARD - 0.7 * UP
    poles = roots + np.concatenate(
        [apply(facing, elbows), apply(foot_turns, FORWARD) + 0.3 * UP], axis=1
    )
    limbs.reach(posture, joints, goals, turns, poles)
    return Clip(*body.pose(posture, pose)[margin:-margin].parts, RATE, name)


def _wander(score: Score, times: Floats, stream: int, count: int) -> Floats:
    """(frames, count) smooth noise of about -1 to 1, if the score fidgets."""
    if not score.fidget:
        return np.zeros((len(times), count))
    random = np.random.default_rng([score.fidget, stream])
    paces, phases = random.uniform(0.4, 3.5, (3, count)), random.uniform(0, 7, (3, count))
    return np.sin(times[:, None, None] * paces + phases).sum(axis=1) / 2.2


def _footsteps(
    score: Score, times: Floats, places: Complexes, yaws: Floats
) -> tuple[Floats, Floats]:
    """Each foot lands where the body will be in the middle of that stance."""
    stance = np.interp(score.step, (0.33, 0.5), (0.35, 0.6))
    cycles = times[:, None] / (2 * score.step) + (0, 0.5)
    swing = np.clip((cycles % 1 - stance) / (1 - stance), 0, 1)
    middles = (cycles // 1 + stance / 2 - (0, 0.5)) * 2 * score.step
    both = np.stack([middles, middles + 2 * score.step])
    headings = np.interp(both, times, yaws)
    prints = np.interp(both, times, places) + 0.1 * _SIDES * np.exp(1j * headings)
    size = np.minimum(np.abs(prints[1] - prints[0]) * 2.5, 1)
    heights = 0.08 + size * np.sin(np.pi * swing) * (0.33 - 0.42 * stance)
    feet = off_ground(prints[0] + (prints[1] - prints[0]) * eased(swing), heights)
    pitch = 0.45 * size * np.sin(np.pi * swing) * (1 - 1.3 * swing)
    heading = headings[0] + (headings[1] - headings[0]) * eased(swing)
    return feet, _turned(UP, heading) @ _turned(LEFT, pitch)


def _arms(
    score: Score, times: Floats, stride: Floats, speed: Floats, low: Floats
) -> tuple[Floats, Floats]:
    """Each hand from its shoulder, and its turn, for a body that faces forward."""
    outward = np.outer(_SIDES, LEFT)
    bent = np.clip(speed / 1.5 - 1, 0, 1)[:, None, None]
    swing = -0.28 * np.outer(stride, _SIDES)[..., None] * FORWARD
    hands = 0.06 * outward - (0.49 - 0.22 * bent) * UP + (0.04 + 0.1 * bent) * FORWARD + swing
    waving = 0.28 * UP + 0.1 * FORWARD + (0.25 + 0.09 * np.sin(9 * times))[:, None, None] * outward
    roam = _wander(score, times, 3, 10).reshape(-1, 2, 5)
    roaming = 0.3 * roam[..., :3] + 0.12 * outward + 0.24 * FORWARD - 0.04 * UP
    roaming *= np.clip(length(roaming), 0.22, 0.5)[..., None] / length(roaming)[..., None]
    busy = eased(np.clip(0.6 + 1.2 * roam[..., 3] + roam[:, :1, 4], 0, 1)) * bool(score.fidget)
    for share, place in (
        (low[:, None], 0.28 * FORWARD - 0.3 * UP),
        (busy, roaming),
        (_follow(score.reach, times)[:, None], 0.42 * FORWARD - 0.08 * UP - 0.05 * outward),
        (np.outer(_follow(score.wave, times), (0, 1)), waving),
        (_follow(score.tpose, times)[:, None], 0.51 * outward),
    ):
        hands = hands + (place - hands) * share[..., None]
    lower = hands + 0.25 * busy[..., None] * UP  # a raised forearm points above the line of reach
    rolls = _turned(outward, -1.2 * _SIDES * busy * (0.6 + roam[..., 4]))
    return hands, quaternions.to_matrix(quaternions.between(outward, lower)) @ rolls
