"""The guided solver for a finished take, where each moment's future is known too."""

import numpy as np

from ..motion.arrays import Floats
from ..work import Work
from .calibration import Targets
from .dropouts import Dropouts
from .guided import GuidedSolver, Leaps, Tracked
from .senses import readings, recalled
from .sketch import POINTS

_SMOOTHING = 0.028  # seconds, to each side
_BLOCK = 1024


class ForeseeingSolver(GuidedSolver):
    """`foresee` gets the whole take, at an even rate. `solve` then gets it in order, in pieces."""

    def foresee(self, targets: Targets) -> Work[None]:
        from scipy.ndimage import gaussian_filter1d

        steps, runs = Leaps(self._body)(targets)
        width = _SMOOTHING / max(float(np.median(steps)), 1e-3)
        roles, answers = self._senses.roles, []
        for run, _ in runs:
            positions, turns, trust = Dropouts().ease(targets[run], steps[run])
            times, seen = targets.times[run], readings(positions[:, roles], turns[:, roles])
            blocks = []
            for start in range(0, len(times), _BLOCK):
                rows = slice(start, start + _BLOCK)
                around = recalled(times[rows, None] - self._senses.lags, times, seen)
                features, origin, facing = self._senses(around, trust[rows, roles])
                block = self._network(features)
                block[:, :-1] @= facing.mT
                block[:, POINTS] += origin[:, None] / self._leg
                blocks.append(block.astype(np.float32))
                yield (run.start + start) / len(steps)
            answers.append(gaussian_filter1d(np.concatenate(blocks), width, 0, mode="nearest"))
        self._answers = np.concatenate(answers)

    def _sketch(self, times: Floats, tracked: Tracked, steps: Floats) -> tuple[Floats, Floats]:
        answers, self._answers = (
            self._answers[: len(times)].astype(float),
            self._answers[len(times) :],
        )
        answers[:, POINTS, :2] -= tracked[0][:, :1, :2] / self._leg
        return answers[:, :-1], answers[:, -1, :2]
