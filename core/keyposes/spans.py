"""What it costs to bridge each span of frames with one cubic.

Short spans start at every frame. Spans twice as long start at every second frame and are judged on
every second frame, and so on, so the table stays linear in the clip's length.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..motion.arrays import Bools, Floats, Ints
from ..work import Work

_LONGEST = 24  # steps of a level's grid
_BLOCK = 2048


@dataclass(frozen=True)
class Spans:
    """Sorted by their end. Each frame ends at least one, unless it is the first or barred."""

    starts: Ints
    ends: Ints
    costs: Floats  # squared metres, summed over frames and points


@cache
def _forms() -> Floats:
    """For each length, the cost as a quadratic form in the span's fourth differences.

    A cubic has none, so they decide what it leaves. Keys are shared with the neighbours, so the
    truth lies between a free cubic and one that meets both ends: this is their mean.
    """
    size = _LONGEST - 3
    forms = np.zeros((_LONGEST, size, size))
    for steps in range(4, _LONGEST + 1):
        samples = np.linalg.pinv(np.diff(np.eye(steps + 1), 4, axis=0))
        t = np.linspace(0, 1, steps + 1)[:, None]
        free = np.eye(steps + 1) - (powers := t ** np.arange(4)) @ np.linalg.pinv(powers)
        chord = np.eye(steps + 1)
        chord[:, [0, -1]] -= np.hstack([1 - t, t])
        arches = t * (1 - t) * t ** np.arange(2)
        met = chord - arches @ np.linalg.pinv(arches) @ chord
        for residual in (free @ samples, met @ samples):
            forms[steps - 1, : steps - 3, : steps - 3] += residual.T @ residual / 2
    return forms.reshape(_LONGEST, -1).T


def _level_costs(rough: Floats) -> Work[Floats]:
    """(starts, lengths) from fourth differences, for lengths 1 to the longest."""
    size = _LONGEST - 3
    costs = np.empty((len(rough) + 3, _LONGEST))
    above, below = np.indices((size, size))
    offsets = (np.minimum(above, below) * size + np.abs(above - below)).ravel()
    for start in range(0, len(costs), _BLOCK):
        count = min(_BLOCK, len(costs) - start)
        block = np.zeros((count + 2 * size, rough.shape[1]))
        block[: len(rough[start : start + len(block)])] = rough[start : start + len(block)]
        products = np.einsum(
            "td,tdk->tk", block[: 1 - size], sliding_window_view(block, size, axis=0)
        )
        windows = sliding_window_view(products.ravel(), size * size)[: count * size : size]
        costs[start : start + count] = windows[:, offsets] @ _forms()
        yield 0.0
    return np.maximum(costs, 0)


def measure_spans(features: Floats, weights: Floats, pinned: Ints, barred: Bools) -> Work[Spans]:
    """`features` is (frames, n), in metres; `weights` broadcasts against it and scales errors.

    `pinned` holds the first and last frames too. No span passes over a pin or ends on a bar.
    """
    found: list[tuple[Ints, Ints, Floats]] = []
    lost, stride = np.zeros(len(features)), 1  # detail that the coarser grids cannot see
    while len(signal := features[::stride]) > (1 if stride == 1 else _LONGEST // 2):
        rough = np.diff(signal, 4, axis=0) if len(signal) > 4 else signal[:0]
        rough = rough * weights[::stride][2:-2]
        costs = (yield from _level_costs(rough))[: len(signal) - 1] * stride
        nodes = np.arange(len(signal)) * stride
        nodes[np.minimum((pinned + stride // 2) // stride, len(nodes) - 1)] = pinned
        nodes[0] = 0
        first, steps = np.indices(costs.shape)
        kept = (first + steps + 1 < len(nodes)) & (steps >= (stride > 1) * _LONGEST // 2)
        starts, ends = nodes[first[kept]], nodes[(first + steps + 1)[kept]]
        sums = lost.cumsum()
        found.append((starts, ends, costs[kept] + sums[ends] - sums[starts]))
        # How far each odd sample is from the cubic through the even ones around it.
        odd = rough[1::2]
        lost[3 * stride :: 2 * stride][: len(odd)] += (odd**2).sum(axis=1) * stride / 36
        stride *= 2
        yield 1 - 1 / stride

    starts, ends, costs = (np.concatenate(part) for part in zip(*found, strict=True))
    allowed = np.flatnonzero(~barred)
    next_pin = pinned[np.searchsorted(pinned, starts, "right")]
    kept = (ends <= next_pin) & ~barred[starts] & ~barred[ends]
    # A long stretch of bars must be bridged whatever it costs.
    gaps = np.flatnonzero(np.diff(allowed) > _LONGEST)
    starts, ends = np.append(starts[kept], allowed[gaps]), np.append(ends[kept], allowed[gaps + 1])
    costs = np.append(costs[kept], np.full(len(gaps), costs.max()))
    order = np.argsort(ends, kind="stable")
    return Spans(starts[order], ends[order], costs[order])
