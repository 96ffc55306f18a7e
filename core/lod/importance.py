"""The order in which bones go, and what each one's going costs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..motion import transforms
from ..motion.arrays import Bools, Floats, Ints, length
from ..motion.kinematics import to_world
from ..motion.model import Skeleton
from .flesh import Flesh
from .rigid import Bodies

_BETWEEN = 0.5  # of the cost is left where blending two neighbours can stand in for a bone


@dataclass(frozen=True)
class Removal:
    bone: int
    heir: int  # which takes over its flesh
    importance: float  # the RMS error that this step adds, in metres


class _Parts:
    """Flesh that moves as one piece with each remaining bone."""

    def __init__(self, moves: Floats, moments: Floats, *, refit: bool) -> None:
        self.moves, self.moments, self._refit = moves.copy(), moments.copy(), refit

    def joined(self, heirs: Ints, bones: Ints) -> tuple[Floats, Floats, Floats]:
        """For pairs of parts: the cost, moves and moments of the one, frozen, on the other.

        The cost is the bone's turn away from its mean posture, times the leverage of its flesh.
        """
        stay, go = self.moves[:, heirs], self.moves[:, bones]
        frozen = transforms.relative(stay[::4], go[::4]).mean(axis=0)
        kept, handed = self.moments[heirs], self.moments[bones]
        moments = kept + frozen @ handed @ frozen.mT
        moves = stay
        if self._refit:
            bodies, goals = Bodies(moments), stay @ kept + go @ (handed @ frozen.mT)
            moves = bodies.moved(moves, bodies.wanted(moves, (goals - moves @ moments)[..., :3, :]))
        costs = sum(
            np.einsum("fpij,fpij->p", gap @ spread, gap)
            for gap, spread in ((moves - stay, kept), (moves @ frozen - go, handed))
        )
        return np.asarray(costs) / len(moves), moves, moments


class Pruning:
    """Joins the cheapest pair of neighbours among the `counted` bones, again and again."""

    def __init__(
        self,
        skeleton: Skeleton,
        moves: Floats,
        flesh: Flesh,
        counted: Bools,
        locked: Bools,
        forced: Bools,
        solver: str,
    ) -> None:
        """With the solver "none", only leaves go."""
        count, self._solver, self._locked, self._forced = len(skeleton), solver, locked, forced
        self._parts = _Parts(moves, flesh.moments(count), refit=solver != "none")
        self._above = skeleton.lineages & ~np.eye(count, dtype=bool)
        self._touching, self._left = flesh.touching(count), counted.copy()
        self._costs = np.full((count, count), np.nan)  # [bone, heir]
        self._total = flesh.masses.sum()
        self._joints = transforms.positions(moves[::4] @ to_world(skeleton, skeleton.rest))

    def __iter__(self) -> Iterator[Removal]:
        parts, costs, touching = self._parts, self._costs, self._touching
        while (pairs := self._pairs(parents := self._parents())).any():
            bones, heirs = np.nonzero(pairs & np.isnan(costs))
            for start in range(0, len(bones), 256):
                some = slice(start, start + 256)
                costs[bones[some], heirs[some]] = np.abs(parts.joined(heirs[some], bones[some])[0])
            urgent = pairs & self._forced[:, None] & ~self._forced
            scores = np.where(urgent if urgent.any() else pairs, self._scores(parents), np.inf)
            bone, heir = map(int, np.unravel_index(scores.argmin(), scores.shape))
            yield Removal(bone, heir, float(np.sqrt(costs[bone, heir] / self._total)))
            _, joined, moments = parts.joined(np.array([heir]), np.array([bone]))
            parts.moves[:, heir], parts.moments[heir] = joined[:, 0], moments[0]
            touching[heir] = touching[:, heir] = touching[heir] | touching[bone]
            self._left[bone], costs[heir], costs[:, heir] = False, np.nan, np.nan

    def _parents(self) -> Ints:
        """Each bone's nearest ancestor that is left."""
        carriers = (self._above & self._left) * (self._above.sum(axis=1) + 1)
        return np.where(carriers.any(axis=1), carriers.argmax(axis=1), -1)

    def _pairs(self, parents: Ints) -> Bools:
        """[bone, heir]. A child inherits only where the parent must go, or the child must stay."""
        above, left, locked = self._above, self._left, self._locked
        upward = parents[:, None] == np.arange(len(parents))
        pairs = upward | ((self._touching | (parents[:, None] == parents)) & ~above.T)
        if self._solver == "none":
            pairs &= ~np.any(above[left | locked], axis=0, keepdims=True).T
        else:
            pairs |= upward.T & (self._forced[:, None] | locked)
        return pairs & (left & ~locked)[:, None] & left & ~np.eye(len(left), dtype=bool)

    def _scores(self, parents: Ints) -> Floats:
        masses = self._parts.moments[:, 3, 3] * self._left
        scores = self._costs + 1e-12 * masses[:, None]
        children = np.flatnonzero(self._left & (parents >= 0) & (parents[parents] >= 0))
        inner = parents[children]
        if self._solver == "mesh":
            scores[np.unique(inner)] *= _BETWEEN
        elif self._solver == "joints":  # the bone that bridges the gap cannot change its length
            spans = length(self._joints[:, children] - self._joints[:, parents[inner]])
            carried = (masses + masses @ self._above)[children]
            scores += np.bincount(inner, spans.var(axis=0) * carried, len(masses))[:, None] / 2
        # Of two that are not parent and child, the lighter goes.
        return scores * np.where(~self._above & (masses[:, None] > masses), 4, 1)
