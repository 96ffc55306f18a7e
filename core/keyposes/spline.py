"""Cubic Bézier curves through shared key times, fitted by least squares."""

from dataclasses import dataclass

import numpy as np

from ..motion.arrays import Bools, Floats, Ints

HELD = 1e7  # the weight of a frame that must be met
_KINK = 0.003  # the weight of a change of slope at a key, a frame either side of it
_BEND = 1e-6  # settles the handles of a segment that has too few frames to decide them


@dataclass(frozen=True)
class Spline:
    """Handles lie a third of the way to the next key, so time runs evenly along a segment."""

    times: Floats  # (keys,)
    points: Floats  # (3 * keys - 2, channels): key, right handle, left handle, key, ...

    @property
    def values(self) -> Floats:
        return self.points[::3]

    def handles(self) -> tuple[tuple[Floats, Floats], tuple[Floats, Floats]]:
        """Times and values of the left and of the right handles. Outer ones mirror the inner."""
        thirds, values = np.diff(self.times) / 3, self.values
        left = np.vstack([2 * values[0] - self.points[1], self.points[2::3]])
        right = np.vstack([self.points[1::3], 2 * values[-1] - self.points[-2]])
        before, after = np.append(thirds[0], thirds), np.append(thirds, thirds[-1])
        return (self.times - before, left), (self.times + after, right)

    def slopes(self) -> tuple[Floats, Floats]:
        """Into and out of each key."""
        into, out = ((v - self.values) / (t - self.times)[:, None] for t, v in self.handles())
        return into, out


class Fitter:
    """Fits any number of channels to one set of keys. The first and last frames are met exactly."""

    def __init__(
        self, times: Floats, keys: Ints, weights: Floats | None = None, kink: float = _KINK
    ) -> None:
        from scipy import sparse

        self._frames, self._keys, self.times = times, keys, times[keys]
        spans = np.diff(self.times)
        segment = np.minimum(np.searchsorted(keys, np.arange(len(times)), "right"), len(spans)) - 1
        t = ((times - self.times[segment]) / spans[segment])[:, None]
        basis = (1, 3, 3, 1) * t ** np.arange(4) * (1 - t) ** np.arange(3, -1, -1)
        size = 3 * len(spans) + 1
        columns = (3 * segment[:, None] + np.arange(4)).ravel()
        self._basis = sparse.csr_array(
            (basis.ravel(), columns, np.arange(len(times) + 1) * 4), (len(times), size)
        )
        self._weights = np.ones(len(times)) if weights is None else weights.copy()
        self._weights[[0, -1]] = HELD

        # The normal equations, as the diagonal and the three bands below it.
        self._bands = np.zeros((4, size))
        self._add(3 * segment, basis, self._weights)
        step = (times[-1] - times[0]) / (len(times) - 1)
        slopes = 3 * step / np.repeat(spans, 3)
        turns = np.stack([slopes[:-1], -slopes[:-1] - slopes[1:], slopes[1:]], axis=1)
        self._add(np.arange(size - 2), turns, np.where(np.arange(1, size - 1) % 3, _BEND, kink))

    def _add(self, starts: Ints, rows: Floats, weights: Floats) -> None:
        for i in range(rows.shape[1]):
            for j in range(i + 1):
                products = rows[:, i] * rows[:, j] * weights
                self._bands[i - j] += np.bincount(starts + j, products, self._bands.shape[1])

    def fit(self, values: Floats, seam_slopes: Floats | None = None) -> Spline:
        """Fit (frames, channels). A loop starts and ends with its `seam_slopes`."""
        from scipy.linalg import solveh_banded

        bands, sums = self._bands.copy(), self._basis.T @ (values * self._weights[:, None])
        if seam_slopes is not None:
            first, last = np.diff(self.times)[[0, -1]] / 3
            bands[0, [1, -2]] += HELD
            sums[[1, -2]] += HELD * (values[[0, -1]] + np.outer((first, -last), seam_slopes))
        points = solveh_banded(bands, sums, lower=True, check_finite=False)
        points[[0, -1]] = values[[0, -1]]
        return Spline(self.times, np.ascontiguousarray(points))

    def leaning_on(self, frames: Bools, weight: float) -> "Fitter":
        """The same keys, with these frames counting `weight` times as much."""
        weights = np.where(frames, np.minimum(self._weights * weight, HELD), self._weights)
        return Fitter(self._frames, self._keys, weights)

    def evaluate(self, spline: Spline) -> Floats:
        """At every frame."""
        return self._basis @ spline.points
