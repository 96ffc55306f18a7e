"""The nearest of many feature vectors, for one query after another."""

import numpy as np

from .arrays import Floats, Ints

_DIMENSIONS = 24  # of the features' main axes, which hold nearly all of a pose


class FeatureSearch:
    """Brute force on the main axes. It prefers the group, such as a clip, that it found last."""

    def __init__(self, features: Floats, groups: Ints, loyalty: float) -> None:
        """`groups` must be sorted. Distances in the last group count `loyalty` times as much."""
        self._features, self._groups, self._loyalty = features, groups, loyalty
        self._middle = features.mean(axis=0)
        spread = features - self._middle
        self._axes = np.linalg.eigh(spread.T @ spread)[1][:, -_DIMENSIONS:]
        reduced = spread @ self._axes
        self._table = np.ascontiguousarray(
            np.vstack([-2 * reduced.T, (reduced**2).sum(axis=1)]), dtype=np.float32
        )
        self._bounds = np.searchsorted(groups, np.arange(groups[-1] + 2)).tolist()
        self._group = -1

    def __call__(self, queries: Floats) -> tuple[Ints, Floats]:
        """For each query, the index found and its distance."""
        reduced = np.ones((len(queries), len(self._table)), dtype=np.float32)
        reduced[:, :-1] = (queries - self._middle) @ self._axes
        scores = reduced @ self._table  # squared distances, less the query's own square
        found = scores.argmin(axis=1)
        for row, best in enumerate(found.tolist()):
            if 0 <= self._group != self._groups[best]:
                start, end = self._bounds[self._group : self._group + 2]
                own = start + int(scores[row, start:end].argmin())
                distances = ((self._features[[own, best]] - queries[row]) ** 2).sum(axis=1)
                if distances[0] * self._loyalty**2 <= distances[1]:
                    found[row] = own
            self._group = int(self._groups[found[row]])
        return found, np.sqrt(((self._features[found] - queries) ** 2).sum(axis=1))
