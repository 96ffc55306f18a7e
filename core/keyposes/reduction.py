"""From dense channels to a spline on a few keys, by count or within a tolerance."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..errors import SettingError
from ..motion.arrays import Bools, Floats, Ints
from ..motion.model import Channels
from ..work import Work, stage
from .choice import Chooser
from .settings import KeySettings
from .spline import HELD, Fitter, Spline

_MARGIN = 2e-5  # metres kept clear of a tolerance, for Blender's single precision
_SPLIT_SHARE = 0.12  # of the segments may break the tolerance before they are split


@dataclass(frozen=True)
class Misses:
    """How far a motion is from the original at each frame, in metres."""

    worst: Floats
    mean: Floats


@dataclass(frozen=True)
class Reduced:
    keys: Ints
    extremes: Bools
    spline: Spline
    misses: Misses


class Judge(Protocol):
    """Knows what the channels do. Both methods take a spline's values at every frame."""

    def correction(self, fitter: Fitter, values: Floats) -> Floats | None:
        """A change to the values that would keep planted feet planted."""

    def misses(self, spline: Spline, values: Floats) -> Work[Misses]: ...


class Reducer:
    def __init__(self, times: Floats, channels: Channels, chooser: Chooser, judge: Judge) -> None:
        self._times, self._values, self.chooser, self._judge = (
            times,
            channels.values,
            chooser,
            judge,
        )
        self._seam = _seam_slopes(times, channels)

    def reduce(self, settings: KeySettings) -> Work[Reduced]:
        if settings.by == "tolerance":
            return (yield from self._within(settings.tolerance / 100, settings.method))
        count = (
            settings.poses
            if settings.by == "poses"
            else int(settings.ratio * len(self._times) + 0.5)
        )
        return (yield from self._on(self.chooser.pick(count, settings.method)))

    def outlook(self, known: Reduced) -> tuple[Floats, Floats]:
        """Rising counts, and the mean error to expect at each, scaled to a known result."""
        counts, costs = self.chooser.ladder.outlook()
        counts, first = np.unique(counts.round(), return_index=True)
        errors = np.sqrt(costs[first]) + 1e-9
        errors *= (known.misses.mean.mean() + 1e-9) / np.interp(len(known.keys), counts, errors)
        shown = max(
            np.count_nonzero(errors > min(errors[0] / 300, known.misses.mean.mean() / 10)), 2
        )
        return counts[:shown], errors[:shown]

    def _on(self, keys: Ints, weights: Floats | None = None) -> Work[Reduced]:
        weights = np.ones(len(self._times)) if weights is None else weights
        weights[self.chooser.pinned] = HELD
        fitter = Fitter(self._times, keys, weights)
        spline = fitter.fit(self._values, self._seam)
        values = fitter.evaluate(spline)
        if (correction := self._judge.correction(fitter, values)) is not None:
            spline = fitter.fit(self._values + correction, self._seam)
            values = fitter.evaluate(spline)
        misses = yield from self._judge.misses(spline, values)
        return Reduced(keys, self.chooser.extremes(keys), spline, misses)

    def _within(self, tolerance: float, method: str) -> Work[Reduced]:
        """Find a count at which few segments stray too far, then mend those."""
        limit = tolerance * 0.995 - _MARGIN
        low, high = 1, len(self._times)
        best = None
        for done in range(30):
            count = max(round((low * high) ** 0.5), low + 1) if done else high // 8 + 2
            tried = yield from stage(
                self._on(self.chooser.pick(count, method)), done / 12, (done + 1) / 12
            )
            if len(_straying(tried, limit)) <= _SPLIT_SHARE * (len(tried.keys) - 1):
                high, best = count, tried
            else:
                low = count
            if high <= max(low + 1, low * 1.08):
                break
        best = best or tried

        weights = np.ones(len(self._times))
        for _ in range(60):
            if not len(segments := _straying(best, limit)):
                return best
            # Leaning on the frames that stray may be enough; where it was not, add a key.
            leant = np.maximum.reduceat(weights % HELD, best.keys[:-1])[segments] > 2
            far = np.maximum.reduceat(best.misses.worst, best.keys[:-1])[segments] > 1.3 * limit
            keys = self.chooser.split(best.keys, segments[leant | far])
            weights = np.where(
                best.misses.worst > 0.9 * limit, np.minimum(weights * 3, HELD / 10), weights
            )
            best = yield from stage(self._on(keys, weights), 0.7, 1)
        frame = self._times[best.misses.worst.argmax()]
        raise SettingError(
            f"Frame {frame:g} stays {best.misses.worst.max() * 100:.2f} cm off with every key that "
            "is allowed. Raise the tolerance, or bar fewer frames"
        )


def _straying(reduced: Reduced, limit: float) -> Ints:
    return np.flatnonzero(np.maximum.reduceat(reduced.misses.worst, reduced.keys[:-1]) > limit)


def _seam_slopes(times: Floats, channels: Channels) -> Floats | None:
    """For a loop, the slope across its seam. A few channels, such as travel, need not return."""
    values = channels.values
    returns = np.abs(values[-1] - values[0]) <= 0.02 * np.ptp(values, axis=0)
    if len(values) < 8 or returns.mean() < 0.8:
        return None
    slopes = np.gradient(values, times, axis=0, edge_order=2)
    return (slopes[0] + slopes[-1]) / 2
