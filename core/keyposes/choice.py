"""Chooses key frames by any method, honouring the user's pins and bars."""

from collections.abc import Sequence

import numpy as np

from ..motion import picking
from ..motion.arrays import Bools, Floats, Ints, dot
from ..work import Work, stage
from .ladder import Ladder
from .spans import measure_spans


class Chooser:
    """For one motion, given as (frames, points, 3) in metres. `study` comes before `pick`."""

    def __init__(
        self, points: Floats, rate: float, pinned: Sequence[int], barred: Sequence[int]
    ) -> None:
        self._points, self._rate = points, rate
        self._features = points.reshape(len(points), -1)
        self.pinned: Ints = np.unique([0, len(points) - 1, *pinned])
        self._barred: Bools = np.isin(np.arange(len(points)), np.setdiff1d(barred, self.pinned))
        self._allowed = np.flatnonzero(~self._barred)

    def study(self, weights: Floats) -> Work[None]:
        """`weights`, (frames, points), says how much each point's error counts."""
        scales = np.repeat(weights, 3, axis=1)
        spans = yield from stage(
            measure_spans(self._features, scales, self.pinned, self._barred), 0, 0.5
        )
        self.ladder = Ladder(spans)
        yield from stage(self.ladder.climb(), 0.5, 1)

    def pick(self, count: int, method: str) -> Ints:
        """That many frames, or as near as the pins and bars allow."""
        count = int(np.clip(count, len(self.pinned), len(self._allowed)))
        if count == len(self._allowed):
            return self._allowed
        if method == "optimal":
            keys = self._thinned(self.ladder.pick(count), count)
        elif method == "minima":
            minima = picking.speed_minima(self._points, self._rate)
            minima = minima[~self._barred[minima] & ~np.isin(minima, self.pinned)]
            keys = np.union1d(self.pinned, minima[: count - len(self.pinned)])
        else:
            keys = self._allowed[
                picking.evenly(len(self._allowed), (len(self._allowed) - 1) / (count - 1))
            ]
            keys = self._thinned(np.union1d(keys, self.pinned), count)
        while len(keys) < count:
            room = np.diff(np.searchsorted(self._allowed, keys)) > 1
            need = np.diff(keys) * (self._roughness(keys) if method == "optimal" else 1)
            neediest = np.argsort(-np.where(room, need, -1), kind="stable")
            keys = self.split(keys, neediest[: min(count - len(keys), len(keys) // 4 + 1)])
        return keys

    def split(self, keys: Ints, segments: Ints) -> Ints:
        """The keys, and one more in the middle of each of these segments that has room."""
        places = np.searchsorted(self._allowed, keys)
        return np.union1d(keys, self._allowed[(places[segments] + places[segments + 1]) // 2])

    def _roughness(self, keys: Ints) -> Floats:
        """Of each segment: how far its middle is from the cubic through its ends and quarters."""
        places = np.linspace(keys[:-1], keys[1:], 5).round().astype(int)
        misses = np.diff(self._features[places], 4, axis=0)[0]
        return (misses**2).sum(axis=1) * (np.diff(keys) > 3) + 1e-18

    def _thinned(self, keys: Ints, count: int) -> Ints:
        """Without the keys that bridge least."""
        while len(keys) > count:
            bridged = np.where(np.isin(keys[1:-1], self.pinned), np.inf, keys[2:] - keys[:-2])
            keys = np.delete(keys, bridged.argmin() + 1)
        return keys

    def extremes(self, keys: Ints) -> Bools:
        """Which keys are pins or turning points of the pose. The others are breakdowns."""
        poses = self._points[keys]
        if poses.shape[1] > 2:  # travel is no change of pose
            poses = poses - poses.mean(axis=1, keepdims=True)
        moves = np.diff(poses.reshape(len(keys), -1), axis=0)
        turning = np.pad(dot(moves[:-1], moves[1:])[:, 0] <= 0, 1)
        return turning | np.isin(keys, self.pinned)
