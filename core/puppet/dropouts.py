"""Eases trackers out when they are lost, and back in when they return."""

import numpy as np

from ..motion import transforms
from ..motion.arrays import Floats
from ..motion.inertia import eased
from .calibration import Targets

_FADE_SECONDS = 0.4


class Dropouts:
    """A returning tracker sets out from where it was held, so its target never jumps."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._trust: Floats | None = None

    def ease(self, targets: Targets, steps: Floats) -> tuple[Floats, Floats, Floats]:
        """Positions, turns, and the trust in each from 0 to 1."""
        seen = targets.seen
        poses = np.concatenate([targets.turns, targets.positions[..., None]], axis=-1)
        if self._trust is None:
            self._trust, self._seen, self._last = seen[0] * 1.0, seen[0], poses[0]
            self._gap, self._left = np.zeros_like(poses[0]), np.zeros(seen.shape[1])
        if (seen == self._trust).all() and not self._left.any():
            self._last = poses[-1]
            return targets.positions, targets.turns, self._with_head(seen * 1.0)

        trust = np.empty(seen.shape)
        for row, step in enumerate(steps / _FADE_SECONDS):
            back = seen[row] & ~self._seen
            back[1:] |= back[0] & seen[row, 1:]  # the others are placed from the head
            self._gap[back], self._left[back] = (self._last - poses[row])[back], 1
            self._left = np.maximum(self._left - step, 0)
            poses[row] += self._gap * eased(self._left)[:, None, None]
            trust[row] = self._trust = np.clip(self._trust + np.where(seen[row], step, -step), 0, 1)
            self._seen, self._last = seen[row], poses[row]
        return poses[..., 3], transforms.orientations(poses), self._with_head(eased(trust))

    @staticmethod
    def _with_head(trust: Floats) -> Floats:
        """A lost head is held where it was, since everything else is placed from it."""
        trust[:, 0] = 1
        return trust
