"""From expressions to controls, by examples."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..errors import SettingError
from ..motion.arrays import Bools, Floats, Ints, length
from .expressions import Actor
from .patchwork import Patchwork
from .regions import components
from .settings import FaceSettings

_MARGIN = 0.5  # of the examples' range, to each side, for a control with no limits
_SNAP = 0.07  # of a control's range: this near an end that an example reaches, it goes all the way
_ALIKE, _UNLIKE = 0.06, 0.3  # examples that contradict: expressions, and values, by their ranges
type _Solver = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Examples:
    names: tuple[str, ...]
    expressions: Floats
    values: Floats  # (examples, controls)
    counts: Bools  # (examples, regions): whether it is an example of that region


@dataclass(frozen=True)
class Controls:
    limits: Floats  # (controls, 2), infinite where there is none
    regions: Ints  # -1 where the examples are to tell
    start: Floats  # (numbers + 1, controls): a linear map to start from, and its constant
    has_start: Bools

    def started(self, expressions: Floats) -> Floats:
        return expressions @ self.start[:-1] + self.start[-1]


class Mapping:
    """Every example is met exactly, within the limits."""

    def __init__(
        self,
        actor: Actor,
        regions: dict[str, Ints],
        patchwork: Patchwork,
        examples: Examples,
        controls: Controls,
        settings: FaceSettings,
    ) -> None:
        self._actor, self._controls, self._patchwork, self.notes = (
            actor,
            controls,
            patchwork,
            list[str](),
        )
        self._is_local, has_start = (
            settings.solver == "local",
            controls.has_start,
        )
        self._set_ranges(examples.values, has_start)
        wanted = examples.values - controls.started(examples.expressions)
        self.regions = self._regions_of(examples, wanted, len(regions))
        self._parts: list[tuple[Ints, _Solver]] = []
        self._touches: list[tuple[Ints, _Solver]] = []
        rows: Ints
        sets: dict[bytes, Bools] = {}  # regions with the same examples are solved together
        for region, (name, members) in enumerate(regions.items()):
            own, rows = self.regions == region, np.flatnonzero(examples.counts[:, region])
            if not own.any() or (has_start[own].all() and not len(rows)):
                continue
            if not (len(rows) and len(members)):
                raise SettingError(
                    f'The region "{name}" has no {"markers" if len(rows) else "examples"}'
                )
            axes, variances = components(
                actor, np.isin(range(len(actor.names)), members) * 1.0, settings.dimensions
            )
            places = examples.expressions @ axes / np.sqrt(variances.sum() + 1e-30)
            rows = self._distinct(name, examples, rows, places, own)
            if self._is_local:
                sets[rows.tobytes()] = sets.get(rows.tobytes(), own) | own
            else:
                self._parts.append(
                    (
                        np.flatnonzero(own),
                        _hardy(axes, examples.expressions[rows], wanted[rows][:, own]),
                    )
                )
        for key, own in sets.items():
            rows, columns = np.frombuffer(key, dtype=int), np.flatnonzero(own)
            self._parts.append(
                (
                    columns,
                    self._local(examples.expressions[rows], wanted[np.ix_(rows, columns)], columns),
                )
            )
        touches: list[tuple[Ints, _Solver]] = []
        for key, own in sets.items():
            known = examples.expressions[rows := np.frombuffer(key, dtype=int)]
            touches.append(
                (
                    np.flatnonzero(own),
                    _touch_up(known, (examples.values[rows] - self(known))[:, own]),
                )
            )
        self._touches = touches

    def _set_ranges(self, values: Floats, has_start: Bools) -> None:
        low, high = self._controls.limits.T
        least, most = values.min(axis=0, initial=np.inf), values.max(axis=0, initial=-np.inf)
        margin = np.where(has_start, np.inf, _MARGIN * np.maximum(most - least, 0))
        with np.errstate(invalid="ignore"):
            self._low = np.where(
                np.isfinite(low), low, np.fmin(least - margin, np.where(has_start, -np.inf, np.inf))
            )
            self._high = np.where(
                np.isfinite(high),
                high,
                np.fmax(most + margin, np.where(has_start, np.inf, -np.inf)),
            )
        self._spans = np.nan_to_num(
            np.where(np.isfinite(high - low), high - low, most - least), neginf=0
        )
        near = 0.02 * self._spans
        self._reached = (
            np.array([least < low + near, most > high - near]) & self._is_local & ~has_start
        )

    def _regions_of(self, examples: Examples, wanted: Floats, count: int) -> Ints:
        start, owners = np.abs(self._controls.start[:-1]), self._patchwork.regions
        shares = self._patchwork.sensitivities() @ start * 1e6
        if len(wanted):
            shares += self._patchwork.learn(examples.expressions, wanted - wanted.mean(axis=0))[1]
        best = np.array([shares[owners == region].max(axis=0) for region in range(count)]).argmax(
            axis=0
        )
        return np.where(self._controls.regions < 0, best, self._controls.regions)

    def _distinct(
        self, region: str, examples: Examples, rows: Ints, places: Floats, own: Bools
    ) -> Ints:
        """Note the examples that contradict, and leave out those that repeat another."""
        gaps, repeats = length(places[:, None] - places), set()
        for a, b in ((a, b) for a, b in combinations(rows.tolist(), 2) if gaps[a, b] < _ALIKE):
            unlike = (
                np.abs(examples.values[a] - examples.values[b]) > _UNLIKE * self._spans + 1e-9
            )[own].any()
            pair = f'In "{region}", {examples.names[a]} and {examples.names[b]}'
            if gaps[a, b] < 1e-6:
                repeats.add(a)
            if unlike:
                self.notes.append(
                    f"{pair} contradict each other: they look alike, but are posed unlike"
                )
            elif np.allclose(examples.expressions[a], examples.expressions[b], atol=1e-9):
                self.notes.append(f"{pair} are duplicates. The later one counts")
        return np.array([row for row in rows.tolist() if row not in repeats], dtype=int)

    def _local(self, expressions: Floats, wanted: Floats, columns: Ints) -> _Solver:
        patchwork, pinned = self._patchwork, self._controls.regions[columns]
        middle, known = wanted.mean(axis=0), patchwork.features(expressions)
        allowed = (pinned < 0) | (patchwork.regions[:, None] == pinned)
        solutions = patchwork.learn(expressions, wanted - middle, allowed)[0]
        return lambda rows: middle + patchwork.predict(rows, known, solutions)

    def __call__(self, expressions: Floats) -> Floats:
        """(rows, controls)."""
        values = self._controls.started(expressions)
        for columns, solver in self._parts:
            values[:, columns] += solver(expressions)
        for sign, reached, end in zip((1, -1), self._reached, (self._low, self._high), strict=True):
            # So that blinks and lips close fully, and a control at rest is still.
            zone = (_SNAP if sign < 0 else _SNAP / 6) * self._spans[reached]
            inside = (values[:, reached] - end[reached]) * sign
            values[:, reached] -= sign * zone * np.clip(4 / 3 - inside / (3 * zone + 1e-30), 0, 1)
        values = values.clip(self._low, self._high)
        for columns, touch in self._touches:
            values[:, columns] += touch(expressions)
        return values.clip(self._low, self._high)


def _distances(a: Floats, b: Floats) -> Floats:
    from scipy.spatial.distance import cdist

    return cdist(a, b)


def _nearest(known: Floats) -> Floats:
    """From each example to the nearest other."""
    return np.sort(_distances(known, known), axis=1)[:, 1] if len(known) > 1 else np.ones(1)


def _hardy(axes: Floats, expressions: Floats, wanted: Floats) -> _Solver:
    known = expressions @ axes
    widths = _nearest(known)
    weights = np.linalg.lstsq(np.hypot(_distances(known, known), widths), wanted)[0]
    return lambda rows: np.hypot(_distances(rows @ axes, known), widths) @ weights


def _touch_up(known: Floats, misses: Floats) -> _Solver:
    """Makes up what is missed at each example, fading out well before the next."""
    reach = 0.5 * _nearest(known) + 1e-30
    return lambda rows: (1 - np.minimum(_distances(rows, known) / reach, 1) ** 2) ** 2 @ misses
