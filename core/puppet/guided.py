"""The guided solver: a network sketches the pose, the library styles it, and IK pins it down."""

from collections.abc import Sequence

import numpy as np

from ..motion.arrays import Floats, Ints, length, on_ground
from ..motion.humanoid import Humanoid
from ..motion.inertia import Follower
from ..motion.model import Clip
from ..motion.posture import Posture
from ..work import Work
from .calibration import Targets
from .dropouts import Dropouts
from .fitting import Fitting
from .lessons import RATE, Course, Lesson
from .network import Network
from .senses import Memory, Senses, readings
from .sketch import FEET, HIPS, POINTS, Sketcher
from .style import Style

_CONTACT_WEIGHT = 0.25
_STEPS_A_MINUTE = 160
_LEAP, _LEAP_SPEED = 0.55, 18.0  # arm lengths, and as many a second: no one moves like that
_LONGEST_PAUSE = 0.5
_STEADY_LAG = 0.02  # seconds; it keeps tracker noise out of the sketch, and IK makes up for it


def train(
    body: Humanoid, sketcher: Sketcher, lessons: Sequence[Lesson], senses: Senses
) -> Work[Network]:
    """The more there is to learn from, the larger the network and the longer it learns."""
    minutes = sum(len(each.answers) - each.first for each in lessons) / (2 * RATE * 60)
    network = Network(
        np.append(sketcher.weights, _CONTACT_WEIGHT), int(np.clip(64 * minutes**0.55, 96, 256))
    )
    yield from network.fit(
        Course(lessons, senses, body.leg_length), int(np.clip(_STEPS_A_MINUTE * minutes, 300, 3000))
    )
    return network


class GuidedSolver:
    """Causal: a row's pose depends on that row and those before it."""

    def __init__(
        self, body: Humanoid, sketcher: Sketcher, senses: Senses, network: Network, style: Style
    ) -> None:
        self._body, self._sketcher, self._senses, self._network = body, sketcher, senses, network
        self.style, self._leg, self._arm = style, body.leg_length, body.arm_length
        self._memory, self._dropouts, self._fitting = (
            Memory(),
            Dropouts(),
            Fitting(body, style.amount),
        )
        self._steady = Follower(_STEADY_LAG)
        self._last: tuple[Floats, Floats, Floats] = (
            np.array([-np.inf]),
            np.zeros((1, 3, 3)),
            np.ones((1, 3)),
        )
        self.found: Ints = np.zeros(1, dtype=int)
        self.distances: Floats = np.zeros(1)

    def solve(self, targets: Targets) -> Clip:
        """The body's pose for each of the next rows. After a leap or a pause it starts afresh."""
        now = targets.times, targets.positions[:, :3], targets.seen[:, :3] * 1.0
        before = [
            np.concatenate([last, each[:-1]]) for last, each in zip(self._last, now, strict=True)
        ]
        self._last = now[0][-1:], now[1][-1:], now[2][-1:]
        steps = np.clip(now[0] - before[0], 0, 2 * _LONGEST_PAUSE)
        moves = length(now[1] - before[1]) * (before[2] * before[2][:, :1]) / self._arm
        leaps = (moves > np.maximum(_LEAP, _LEAP_SPEED * steps)[:, None]).sum(axis=1) >= 2
        fresh = np.flatnonzero(leaps | (steps > _LONGEST_PAUSE)).tolist()

        poses, found = [], []
        starts = sorted({0, *fresh})
        for start, end in zip(starts, [*starts[1:], len(steps)], strict=True):
            if start in fresh:
                for part in (self._memory, self._dropouts, self._steady, self.style, self._fitting):
                    part.reset()
            poses.append(self._solve_run(targets[start:end], steps[start:end]))
            found.append((self.style.found, self.style.distances))
        self.found, self.distances = (np.concatenate(each) for each in zip(*found, strict=True))
        return poses[0] if len(poses) == 1 else Clip.joined(poses)

    def _solve_run(self, targets: Targets, steps: Floats) -> Clip:
        tracked = positions, turns, trust = self._dropouts.ease(targets, steps)
        roles = self._senses.roles
        past = self._memory.recall(targets.times, readings(positions[:, roles], turns[:, roles]))
        features, origin, facing = self._senses(past, trust[:, roles])
        answers = self._network(features)
        sketches = self._steady.follow(answers[:, :-1] @ facing.mT, steps)
        sketches, headings, pose, offsets = self.style.pull(sketches, steps)

        points = sketches[:, POINTS] * self._leg + origin[:, None]
        offsets[:, 0] = points[:, HIPS]
        posture = Posture(self._sketcher.turns(sketches), offsets)
        self._fitting.fit(posture, points[:, FEET], answers[:, -1, :2], tracked, steps)
        if self._body.has_loose_bones:
            pose = self._body.moved(pose, on_ground(offsets[:, 0]), headings)
        return self._body.pose(posture, pose)
