"""Lets clips take over the trunk and legs, while a button favours them or a stick travels."""

import cmath
from collections.abc import Sequence

import numpy as np

from ..motion import transforms
from ..motion.arrays import Floats, Ints, on_ground
from ..motion.inertia import Follower
from .calibration import Targets
from .lessons import RATE, Lesson
from .roles import HEAD
from .sketch import FEET, HIPS, POINTS, Sketcher

_SEARCH_SECONDS, _FADE_SECONDS, _BLEND_LAG = 0.3, 0.35, 0.1
_PACES = (0.6, 1.6)  # how much slower or faster a gait may play to match the stick
_WALKING = 0.25  # leg lengths a second
_SWITCH_COST = 0.06


class Playback:
    """Motion matching on lessons. Each frame lies under its head and faces forward."""

    def __init__(
        self, sketcher: Sketcher, lessons: Sequence[Lesson], sets: Sequence[int], leg: float
    ) -> None:
        """`sets` has each lesson's set of favoured clips: 0 for none, and -1 for built-in ones."""
        self._sketcher, self._leg = sketcher, leg
        frames, velocities, heights, strides = (
            np.concatenate(part) for part in zip(*map(self._centred, lessons), strict=True)
        )
        self._frames, self._velocities, self._heights = frames, velocities, heights
        self._features = np.hstack([frames[:, FEET].reshape(-1, 6), strides])
        sizes = [each.last - each.first for each in lessons]
        self._sets: Ints = np.repeat(sets, sizes)
        self._ends: Ints = np.repeat(np.cumsum(sizes) - 1, sizes)
        self._lengths = np.repeat(sizes, sizes)
        self._standing = float(np.percentile(heights, 80))
        self._upright = heights > 0.85 * self._standing
        self._blend = Follower(_BLEND_LAG)
        self.reset()

    def _centred(self, lesson: Lesson) -> tuple[Floats, Floats, Floats, Floats]:
        answers, heads = lesson.answers.copy(), lesson.readings[:, HEAD, 0] / self._leg
        moves = np.diff(answers[:, POINTS], axis=0, append=answers[-1:, POINTS]) * RATE
        yaws = np.unwrap(self._sketcher.heading(answers))
        yaws = np.convolve(np.pad(yaws, 15, "edge"), np.ones(31) / 31, "valid")  # keeps the sway
        facing = transforms.yawed(yaws).astype(np.float32)
        answers[:, POINTS, :2] -= heads[:, None, :2]
        answers[:, :-1] @= facing
        moves = moves @ facing
        velocities = np.convolve(np.pad(on_ground(moves[:, HIPS]), 4, "edge"), np.ones(9) / 9)[8:-8]
        rows = slice(lesson.first, lesson.last)
        strides = 0.15 * moves[rows, FEET].reshape(-1, 6)
        return answers[rows], velocities[rows], heads[rows, 2], strides

    def top_speed(self, favoured: int) -> float:
        """In metres a second."""
        speeds = np.abs(self._velocities[self._sets == favoured])
        return float(np.percentile(speeds, 70) * self._leg) if favoured else 0.0

    def reset(self) -> None:
        self._weight, self._at, self._set, self._wait = 0.0, -1.0, 0, 0.0

    def is_idle(self, targets: Targets) -> bool:
        gliding = targets.glide is not None and targets.glide.any()
        return not (self._weight or gliding or targets.favours.any())

    def mix(
        self, targets: Targets, steps: Floats, sketches: Floats, contacts: Floats
    ) -> tuple[Floats, Floats]:
        """Change sketches and contacts in place. Gives the clips' share, and the head's drop."""
        yaws = transforms.yaw_of(targets.turns[:, HEAD])
        glide = np.zeros(len(steps)) if targets.glide is None else targets.glide
        wanted = (glide * np.exp(-1j * yaws) / self._leg).tolist()
        shares, drops = np.zeros((2, len(steps)))
        for row, (step, favoured) in enumerate(zip(steps, targets.favours.tolist(), strict=True)):
            active = bool(favoured) or abs(wanted[row]) > _WALKING
            self._weight = min(max(self._weight + (2 * active - 1) * step / _FADE_SECONDS, 0), 1)
            if not self._weight:
                self.reset()
                continue
            facing = transforms.yawed(yaws[row])
            feet = (sketches[row, FEET] @ facing).ravel()
            frame = self._advance(step, favoured if active else self._set, wanted[row], feet)
            share = shares[row] = self._weight**2 * (3 - 2 * self._weight)
            sketches[row] += (frame[:-1] @ facing.T - sketches[row]) * share
            contacts[row] += (frame[-1, :2] - contacts[row]) * share
            drops[row] = frame[-1, 2] * self._leg * share
        return shares, drops

    def _advance(self, step: float, favoured: int, wanted: complex, feet: Floats) -> Floats:
        fresh, moving = self._at < 0, abs(wanted) > _WALKING
        if fresh:
            self._blend.reset()
        now = int(max(self._at, 0))
        speed = abs(self._velocities[now])
        pace = min(max(abs(wanted) / speed, _PACES[0]), _PACES[1]) if moving and speed else 1
        self._at, self._wait = self._at + step * RATE * pace, self._wait - step
        ended = self._at >= self._ends[now]
        if fresh or ended or favoured != self._set or (moving and self._wait <= 0):
            query = np.append(feet, np.zeros(6)) if fresh else self._features[now]
            stay = None if fresh or ended else now
            if (found := self._search(query, wanted, favoured, stay)) != stay:
                self._at = float(found)
            self._set, self._wait = favoured, _SEARCH_SECONDS
        now = int(self._at)
        pair = [now, min(now + 1, self._ends[now])]
        shares = np.array([1 - self._at % 1, self._at % 1])
        frame = np.tensordot(shares, self._frames[pair], 1)
        frame[-1, 2] = min(self._heights[pair] @ shares - self._standing, 0.0)
        # Feet that run on the spot, or at another speed than the body's, cannot be held.
        frame[-1, :2] *= cmath.isclose(self._velocities[now] * pace, wanted, abs_tol=0.6)
        return self._blend.follow(frame.reshape(1, -1), np.array([step])).reshape(frame.shape)

    def _search(self, query: Floats, wanted: complex, favoured: int, stay: int | None) -> int:
        allowed = self._sets == favoured if favoured else self._upright
        costs = ((self._features - query) ** 2).sum(axis=1) + _SWITCH_COST * (self._sets < 0)
        left = self._ends - np.arange(len(costs))
        if abs(wanted) > _WALKING or not favoured:
            costs += 0.5 * np.abs(self._velocities - wanted) ** 2 + (left < 4)
        else:  # a favoured clip plays from its start
            costs += 4 * (1 - left / self._lengths)
        if stay is not None:
            costs[stay] -= _SWITCH_COST
        return int(np.where(allowed, costs, np.inf).argmin())
