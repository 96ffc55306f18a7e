"""The default solver: a Gaussian process on each patch of the face.

A control is the average of the patches' predictions, by how likely each makes its examples.
So a handful of examples need only explain the few ways in which one patch moves.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ..motion.arrays import Bools, Floats, Ints
from .expressions import Actor
from .regions import patches

_BENDING, _REACH = 0.2, 3.0  # the share of the kernel that is not linear, and how far that reaches
_SLACK = 2e-4
_BOLDNESS = 0.8  # below 1, the likeliest patch takes less than its due
_MOST_NUMBERS, _CANDIDATES = 1 << 19, 500


def _kernel(a: Floats, b: Floats) -> Floats:
    """(patches, rows of a, rows of b)."""
    inner = a @ b.mT
    near = inner * -2  # in place from here on: these arrays are the solver's whole cost
    near += np.einsum("pri,pri->pr", a, a)[..., None]
    near += np.einsum("pri,pri->pr", b, b)[:, None]
    np.sqrt(np.abs(near, out=near), out=near)
    near *= -1 / _REACH
    np.exp(near, out=near)
    near *= _BENDING
    inner *= 1 - _BENDING
    inner += near
    inner += 1
    return inner


class Patchwork:
    def __init__(self, actor: Actor, regions: Sequence[Ints]) -> None:
        maps, self.regions = patches(actor, regions)
        self._neutral, self._count = actor.neutral, len(maps)
        self._maps = maps.swapaxes(0, 1).reshape(maps.shape[1], -1)

    def features(self, expressions: Floats) -> Floats:
        """(patches, rows, ways)."""
        flat = (expressions - self._neutral) @ self._maps
        ways = self._maps.shape[1] // self._count
        return flat.reshape(len(expressions), self._count, ways).swapaxes(0, 1)

    def sensitivities(self) -> Floats:
        """(patches, numbers): the share of each patch's attention that each number has."""
        sizes = (self._maps.reshape(len(self._maps), self._count, -1) ** 2).sum(axis=2).T
        return sizes / (sizes.sum(axis=1, keepdims=True) + 1e-30)

    def blocks(self, expressions: Floats, width: int) -> Iterator[Floats]:
        step = max(_MOST_NUMBERS // (self._count * max(width, 20)), 1)
        return (
            self.features(expressions[start : start + step])
            for start in range(0, len(expressions), step)
        )

    def _inverse(self, known: Floats) -> Floats:
        return np.linalg.inv(_kernel(known, known) + _SLACK * np.eye(known.shape[1]))

    def learn(
        self, examples: Floats, values: Floats, allowed: Bools | bool = True
    ) -> tuple[Floats, Floats]:
        """For values with a mean of 0: (patches, examples, controls) of each patch's solution
        times its weight, and the weights. `allowed` is (patches, controls)."""
        inverse = self._inverse(self.features(examples))
        solutions = inverse @ values
        misfits = np.einsum("pec,ec->pc", solutions, values) + 1e-12
        evidence = np.linalg.slogdet(inverse)[1][:, None] - len(values) * np.log(misfits)
        evidence = np.where(allowed, evidence * _BOLDNESS / 2, -np.inf)
        weights = np.exp(evidence - evidence.max(axis=0))
        weights /= weights.sum(axis=0)
        return solutions * weights[:, None], weights

    def predict(self, expressions: Floats, known: Floats, solutions: Floats) -> Floats:
        """`known` are the examples' features."""
        flat = solutions.reshape(-1, solutions.shape[2])
        parts = (
            _kernel(known, block).reshape(len(flat), -1).T @ flat
            for block in self.blocks(expressions, known.shape[1])
        )
        return np.concatenate(list(parts))

    def doubts(self, expressions: Floats, examples: Floats) -> Floats:
        """For each row, how far the examples leave it open; about 1 for one that is like none."""
        known, found = self.features(examples)[::3], []
        inverse = self._inverse(known)
        for block in self.blocks(expressions, len(examples)):
            cross, own = (
                _kernel(known, block[::3]),
                1 + _BENDING + (1 - _BENDING) * (block[::3] ** 2).sum(axis=2),
            )
            found.append(np.sqrt(np.abs(own - (inverse @ cross * cross).sum(axis=1))).mean(axis=0))
        return np.concatenate(found)

    def suggest(self, expressions: Floats, examples: Floats, count: int) -> list[int]:
        """The rows whose poses would tell most about all the others, the best first."""
        spaced = np.linspace(0, len(expressions) - 1, max(_CANDIDATES, count)).round().astype(int)
        extremes = np.abs(
            (expressions - self._neutral) @ self._maps[:, :: self._maps.shape[1] // self._count]
        ).argmax(axis=0)
        rows = np.union1d(spaced, extremes)  # a blink is too short for even spacing to catch
        features = self.features(np.vstack([examples, expressions[rows]]))[::2]
        left = _kernel(features, features).astype(np.float32)
        counted = np.append(np.zeros(len(examples)), np.isin(rows, spaced)).astype(np.float32)
        chosen = list(range(len(examples)))
        for step in range(len(examples) + min(count, len(rows))):
            variances = np.einsum("pii->pi", left).clip(0) + np.float32(_SLACK)
            if step == len(chosen):
                gains = (np.square(left) @ counted / variances).sum(axis=0)
                gains[chosen] = -1
                chosen.append(int(gains.argmax()))
            column = left[:, chosen[step]].copy()
            left -= column[..., None] * (column / variances[:, chosen[step], None])[:, None]
        return [int(rows[each - len(examples)]) for each in chosen[len(examples) :]]
