"""What the guided solver learns from: clips, as trackers would have seen them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..motion import quaternions, transforms
from ..motion.arrays import Floats, Ints, apply
from ..motion.bone_map import LIMBS
from ..motion.contacts import floor_velocity, planted
from ..motion.humanoid import Humanoid
from ..motion.loops import is_loop
from ..motion.model import Clip
from ..motion.posture import Posture
from .roles import tracked_bones
from .senses import LAGS, Senses, readings
from .sketch import POINTS, Sketcher

RATE = 30.0
_RUN_UP = round(LAGS[-1] * RATE)  # frames
# How far a real performer and real trackers are from the clips.
_MOUNT_ERROR = 0.018  # of the leg's length
_MOUNT_TWIST = np.array([0.07, 0.2, 0.2, *[0.04] * 4, *[0.2] * 4])  # radians, for each role
_GLANCE, _GLANCE_SHARE = 0.7, 0.3  # radians that the head turns by itself, and how often
_TEMPO = 0.12  # how much faster or slower a performer moves
_DROPOUT_SHARE, _FRESH_SHARE = 0.02, 0.06


@dataclass(frozen=True)
class Lesson:
    readings: Floats  # (frames, roles, 3, 3)
    answers: Floats  # (frames, vectors + 1, 3): a sketch, then whether each foot is planted
    first: int  # frames before it are only there to be remembered,
    last: int  # and frames from it on to be foreseen


def lessons_of(body: Humanoid, sketcher: Sketcher, clip: Clip) -> list[Lesson]:
    """The clip and its mirror image. A loop gets a run-up, and walks instead of treading."""
    seconds = (len(clip) - 1) / clip.rate
    posture = body.posture(clip.at(np.arange(int(seconds * RATE + 1e-6) + 1) / RATE))
    posture, spare = _with_run_up(body, posture)
    lessons = []
    for each in (posture, body.mirrored(posture)):
        joints, bones = body.joints(each), tracked_bones(body)
        contacts = (
            planted(_soles(body, each, joints), RATE, _stature(body)).reshape(-1, 2, 2).any(axis=2)
        )
        answers = np.hstack(
            [sketcher.sketch(each, joints), np.pad(contacts, ((0, 0), (0, 1)))[:, None]]
        )
        seen = readings(joints[:, bones], each.turns[:, bones])
        lessons.append(
            Lesson(seen.astype(np.float32), answers.astype(np.float32), spare, len(seen) - spare)
        )
    return lessons


def _stature(body: Humanoid) -> float:
    """Of a person with such legs."""
    return 2 * body.leg_length


def _soles(body: Humanoid, posture: Posture, joints: Floats) -> Floats:
    """(frames, 4, 3): the ankle and the ball of each foot."""
    feet, soles = [body.bones[limb[2]] for limb in LIMBS[2:]], body.soles
    points = joints[:, feet, None] + apply(posture.turns[:, feet, None], soles - soles[:, :1])
    return points.reshape(-1, 4, 3)


def _with_run_up(body: Humanoid, posture: Posture) -> tuple[Posture, int]:
    joints, count = body.joints(posture), len(posture)
    if not is_loop(body, joints):
        return posture, 0
    velocity = -floor_velocity(_soles(body, posture, joints), RATE, _stature(body))
    frames = np.arange(-_RUN_UP, count + _RUN_UP)
    laps, rows = np.divmod(frames, count - 1)
    looped = posture[rows]
    looped.offsets[:, 0] += np.outer(laps, (joints[-1, 0] - joints[0, 0]) * (1, 1, 0))
    looped.offsets[:, 0] += np.outer(frames / RATE, velocity)
    return looped, _RUN_UP


class Course:
    """Draws batches from lessons, with the faults of real tracking put in."""

    def __init__(self, lessons: Sequence[Lesson], senses: Senses, leg_length: float) -> None:
        self._senses, self._leg = senses, leg_length
        seen = np.concatenate([each.readings[:, senses.roles] for each in lessons])
        self._readings = np.concatenate([seen, np.cross(seen[:, :, 1:2], seen[:, :, 2:])], axis=2)
        self._answers = np.concatenate([each.answers for each in lessons])
        sizes = [len(each.answers) for each in lessons]
        self._starts: Ints = np.repeat(np.cumsum(sizes) - sizes, sizes)
        self._ends: Ints = np.repeat(np.cumsum(sizes) - 1, sizes)
        spare = np.repeat([each.first for each in lessons], sizes)
        frames = np.arange(len(spare))
        self._frames = frames[np.minimum(frames - self._starts, self._ends - frames) >= spare]
        self._random = np.random.default_rng(0)

    def __call__(self, count: int) -> tuple[Floats, Floats]:
        random, trackers = self._random, len(self._senses.roles)
        frames = random.choice(self._frames, count)
        remembered = np.where(
            random.random(count) < _FRESH_SHARE,
            random.integers(_RUN_UP, size=count),
            len(self._starts),
        )
        lags = (
            np.outer(np.exp(random.normal(0, _TEMPO, count)), np.round(self._senses.lags * RATE))
            .round()
            .astype(int)
        )
        earliest = np.maximum(self._starts[frames], frames - remembered)
        rows = np.clip(frames[:, None] - lags, earliest[:, None], self._ends[frames, None])
        exact = self._readings.take(rows, axis=0)  # a place, and all three axes

        # A tracker that is off by a fixed amount, which turns with it.
        slips = random.standard_normal((2, count, 1, trackers, 3), dtype=np.float32)
        mounts = quaternions.to_matrix(
            quaternions.from_vector(slips[1] * _MOUNT_TWIST[self._senses.roles, None])
        ).astype(np.float32)
        mounts[..., 1:, :], mounts[..., 0, :] = (
            mounts[..., :2, :],
            slips[0] * _MOUNT_ERROR * self._leg,
        )
        past = mounts @ exact[..., 1:, :]
        past[..., 0, :] += exact[..., 0, :]

        glancing = np.flatnonzero(random.random(count) < _GLANCE_SHARE)
        start, pace, phase = random.normal(size=(3, len(glancing), 1))
        yaws = _GLANCE * start * np.cos(2 * pace * self._senses.lags + 3 * phase) * 1.2
        past[glancing, :, 0, 1:] @= transforms.yawed(yaws.clip(-1.4, 1.4))

        trust = (random.random((count, trackers)) > _DROPOUT_SHARE).astype(np.float32)
        trust[random.random(count) < _DROPOUT_SHARE, 3:] = 0
        trust[:, 0] = 1
        features, origin, facing = self._senses(past, trust)
        answers = self._answers[frames]
        answers[:, POINTS] -= (origin / self._leg)[:, None]
        answers[:, :-1] @= facing.astype(np.float32)
        return features, answers
