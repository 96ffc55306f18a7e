"""The guided solver: a network sketches the pose, the library styles it, and IK pins it down."""

from collections.abc import Sequence

import numpy as np

from ..motion.arrays import UP, Floats, Ints, length, on_ground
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
from .playback import Playback
from .senses import Memory, Senses, readings
from .sketch import FEET, HIPS, POINTS, Sketcher
from .style import Style

type Tracked = tuple[Floats, Floats, Floats]  # each role's position, turn and trust

_CONTACT_WEIGHT = 0.25
_STEPS_A_MINUTE = 160
_LEAP, _LEAP_SPEED = 0.55, 18.0  # arm lengths, and as many a second: no one moves like that
_LONGEST_PAUSE = 0.5
_STEADY_LAG = 0.02  # seconds; it keeps tracker noise out of the sketch, and IK makes up for it


def train(
    body: Humanoid, sketcher: Sketcher, lessons: Sequence[Lesson], senses: Senses
) -> Work[Network]:
    """The more there is to learn from, the larger the network and the longer it learns."""
    minutes = sum(each.last - each.first for each in lessons) / (2 * RATE * 60)
    network = Network(
        np.append(sketcher.weights, _CONTACT_WEIGHT), int(np.clip(64 * minutes**0.55, 96, 256))
    )
    steps = int(np.clip(_STEPS_A_MINUTE * minutes, 300, 3000))
    patience = 2 if senses.lags.min() < 0 else 1  # no performer waits for a solver that looks ahead
    yield from network.fit(Course(lessons, senses, body.leg_length), steps * patience)
    return network


class Leaps:
    """Splits rows where the trackers leap or pause, since what came before then tells nothing."""

    def __init__(self, body: Humanoid) -> None:
        self._arm = body.arm_length
        self._last: Tracked = np.array([-np.inf]), np.zeros((1, 3, 3)), np.ones((1, 3))

    def __call__(self, targets: Targets) -> tuple[Floats, list[tuple[slice, bool]]]:
        """Each row's seconds since the one before; and runs, with whether they start afresh."""
        now = targets.times, targets.positions[:, :3], targets.seen[:, :3] * 1.0
        before = [
            np.concatenate([last, each[:-1]]) for last, each in zip(self._last, now, strict=True)
        ]
        self._last = now[0][-1:], now[1][-1:], now[2][-1:]
        steps = np.clip(now[0] - before[0], 0, 2 * _LONGEST_PAUSE)
        moves = length(now[1] - before[1]) * (before[2] * before[2][:, :1]) / self._arm
        leaps = (moves > np.maximum(_LEAP, _LEAP_SPEED * steps)[:, None]).sum(axis=1) >= 2
        fresh = np.flatnonzero(leaps | (steps > _LONGEST_PAUSE)).tolist()
        starts = sorted({0, *fresh})
        ends = [*starts[1:], len(steps)]
        return steps, [(slice(a, b), a in fresh) for a, b in zip(starts, ends, strict=True)]


class GuidedSolver:
    """Causal: a row's pose depends on that row and those before it."""

    def __init__(
        self,
        body: Humanoid,
        sketcher: Sketcher,
        senses: Senses,
        network: Network,
        style: Style,
        playback: Playback,
    ) -> None:
        self._body, self._sketcher, self._senses, self._network = body, sketcher, senses, network
        self.style, self.playback, self._leg = style, playback, body.leg_length
        self._leaps, self._memory, self._dropouts = Leaps(body), Memory(), Dropouts()
        self._steady, self._fitting = Follower(_STEADY_LAG), Fitting(body, style.amount)
        self.found: Ints = np.zeros(1, dtype=int)
        self.distances: Floats = np.zeros(1)

    def solve(self, targets: Targets) -> Clip:
        """The body's pose for each of the next rows."""
        steps, runs = self._leaps(targets)
        poses, found = [], []
        for run, afresh in runs:
            if afresh:
                parts = self._memory, self._dropouts, self._steady, self.style, self._fitting
                for part in (*parts, self.playback):
                    part.reset()
            poses.append(self._solve_run(targets[run] if len(runs) > 1 else targets, steps[run]))
            found.append((self.style.found, self.style.distances))
        self.found, self.distances = (np.concatenate(each) for each in zip(*found, strict=True))
        return poses[0] if len(poses) == 1 else Clip.joined(poses)

    def _sketch(self, times: Floats, tracked: Tracked, steps: Floats) -> tuple[Floats, Floats]:
        """Sketches whose points are from the floor under the head, and the feet's contacts."""
        (positions, turns, trust), roles = tracked, self._senses.roles
        past = self._memory.recall(times, readings(positions[:, roles], turns[:, roles]))
        features, _, facing = self._senses(past, trust[:, roles])
        answers = self._network(features)
        return self._steady.follow(answers[:, :-1] @ facing.mT, steps), answers[:, -1, :2]

    def _solve_run(self, targets: Targets, steps: Floats) -> Clip:
        tracked = positions, turns, trust = self._dropouts.ease(targets, steps)
        sketches, contacts = self._sketch(targets.times, tracked, steps)
        shares = None
        if not self.playback.is_idle(targets):
            shares, drops = self.playback.mix(targets, steps, sketches, contacts)
            trust[:, 3:] *= 1 - shares[:, None]
            upper = np.isin(np.arange(trust.shape[1]), range(3))[:, None]
            tracked = positions + drops[:, None, None] * UP * upper, turns, trust
        sketches, headings, pose, offsets = self.style.pull(sketches, steps, shares)

        points = sketches[:, POINTS] * self._leg + positions[:, :1] * (1, 1, 0)
        offsets[:, 0] = points[:, HIPS]
        posture = Posture(self._sketcher.turns(sketches), offsets)
        self._fitting.fit(posture, points[:, FEET], contacts, tracked, steps)
        if self._body.has_loose_bones:
            pose = self._body.moved(pose, on_ground(offsets[:, 0]), headings)
        return self._body.pose(posture, pose)
