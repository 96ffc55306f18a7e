"""The best frames for every number of poses, from one pass of dynamic programming.

Each rung charges a price for a key and finds the path through the spans of least cost plus price.
That path is the best of all with its number of keys. Counts between two rungs mix their paths.
"""

from itertools import pairwise

import numpy as np

from ..motion.arrays import Floats, Ints
from ..work import Work
from .spans import Spans

_RUNGS = 64
_BLOCK = 4096


class Ladder:
    def __init__(self, spans: Spans) -> None:
        self._spans = spans
        self._frames = int(spans.ends[-1]) + 1
        self._bounds = np.searchsorted(spans.ends, np.arange(self._frames + 1))
        costs = spans.costs[spans.costs > 1e-14]
        low, high = (np.percentile(costs, 2) / 10, costs.max() * 4) if len(costs) else (1.0, 1.0)
        self._prices = np.geomspace(high, max(low, high * 1e-16), _RUNGS)
        self._totals = np.full((self._frames, _RUNGS), np.inf)
        self._paths: dict[int, tuple[Ints, Floats]] = {}

    def climb(self) -> Work[None]:
        starts, costs, totals = self._spans.starts, self._spans.costs[:, None], self._totals
        totals[0] = 0
        for frame, (first, last) in enumerate(pairwise(self._bounds.tolist())):
            if first < last:
                options = totals.take(starts[first:last], axis=0)
                options += costs[first:last]
                totals[frame] = options.min(axis=0) + self._prices
            if frame % _BLOCK == 0:
                yield frame / self._frames

    def outlook(self) -> tuple[Floats, Floats]:
        """Rising counts of poses, and the cost at each. The total's slope in price is the count."""
        totals, prices = self._totals[-1], self._prices
        segments = (
            np.diff(totals) / np.diff(prices) if prices[0] > prices[-1] else totals[1:] / prices[1:]
        )
        return segments + 1, np.maximum(totals[1:] - segments * prices[1:], 0)

    def _path(self, rung: int) -> tuple[Ints, Floats]:
        """The rung's keys, and the cost up to each."""
        if rung not in self._paths:
            totals, starts, costs = self._totals[:, rung], self._spans.starts, self._spans.costs
            keys = [self._frames - 1]
            while keys[-1]:
                arriving = slice(*self._bounds[keys[-1] : keys[-1] + 2])
                keys.append(starts[arriving][(totals[starts[arriving]] + costs[arriving]).argmin()])
            path = np.array(keys[::-1])
            self._paths[rung] = path, totals[path] - np.arange(len(path)) * self._prices[rung]
        return self._paths[rung]

    def pick(self, count: int) -> Ints:
        """About `count` keys: never more, unless even the sparsest rung has more."""
        rung = int(np.searchsorted(np.maximum.accumulate(self.outlook()[0]), count))
        while rung > 0 and len(self._path(rung)[0]) > count:
            rung -= 1
        while rung < _RUNGS - 1 and len(self._path(rung + 1)[0]) <= count:
            rung += 1
        if rung == _RUNGS - 1 or len(self._path(rung)[0]) >= count:
            return self._path(rung)[0]
        return _mix(self._path(rung), self._path(rung + 1), count)


def _mix(sparse: tuple[Ints, Floats], dense: tuple[Ints, Floats], count: int) -> Ints:
    """Between keys that both paths share, take the dense one where that gains most for each key."""
    shared, here, there = np.intersect1d(sparse[0], dense[0], return_indices=True)
    added = np.diff(there) - np.diff(here)
    gains = np.diff(sparse[1][here]) - np.diff(dense[1][there])
    taken, room = np.zeros(len(shared), dtype=bool), count - len(sparse[0])
    for section in sorted(np.flatnonzero(added > 0), key=lambda each: -gains[each] / added[each]):
        if added[section] <= room:
            taken[section], room = True, room - added[section]
    in_sparse, in_dense = (
        taken[np.searchsorted(shared, keys, "right") - 1] for keys, _ in (sparse, dense)
    )
    return np.union1d(sparse[0][~in_sparse], dense[0][in_dense])
