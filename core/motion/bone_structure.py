"""Finds limbs by shape alone: two mirrored pairs of long bones in a row."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from .arrays import Floats, length
from .bone_names import Limb
from .model import Skeleton

_MOST_CANDIDATES = 40
_MIRROR_TOLERANCE = 0.15  # of a limb's length; captured skeletons are not quite symmetric


@dataclass(frozen=True)
class _Candidate:
    limb: Limb
    spans: Floats  # the lengths of its two bones

    @property
    def merit(self) -> float:
        """Long, and with two halves alike."""
        return float(self.spans.sum() - abs(self.spans[0] - self.spans[1]) / 2)


def mirrored_limbs(skeleton: Skeleton, heads: Floats) -> list[tuple[Limb, Limb]]:
    """Up to two pairs of limbs, the legs first. `heads` is (bones, 3), in any pose."""
    pairs: list[tuple[Limb, Limb]] = []
    taken: set[int] = set()
    for a, b in combinations(_candidates(skeleton, heads), 2):
        fork = skeleton.fork(a.limb.upper, b.limb.upper)
        if fork < 0 or fork in (a.limb.upper, b.limb.upper) or not _alike(skeleton, a, b):
            continue
        depth = len(skeleton.lineage(fork))
        branches = [skeleton.lineage(each.limb.upper)[depth] for each in (a, b)]
        if taken.isdisjoint(branches):
            pairs.append((a.limb, b.limb))
            taken.update(branches, *(skeleton.descendants(branch) for branch in branches))
        if len(pairs) == 2:
            break
    return sorted(pairs, key=lambda pair: _distance_from_root(skeleton, heads, pair))


def _candidates(skeleton: Skeleton, heads: Floats) -> list[_Candidate]:
    found = []
    for end in range(len(skeleton)):
        chain = skeleton.lineage(end)[-3:]
        spans, reach = length(np.diff(heads[chain], axis=0)), length(heads[end] - heads[chain[0]])
        if len(chain) == 3 and spans.min() > spans.max() / 3 and reach > spans.max():
            found.append(_Candidate(Limb(*chain), spans))
    return sorted(found, key=lambda each: -each.merit)[:_MOST_CANDIDATES]


def _alike(skeleton: Skeleton, a: _Candidate, b: _Candidate) -> bool:
    same_depth = len(skeleton.lineage(a.limb.upper)) == len(skeleton.lineage(b.limb.upper))
    return same_depth and np.abs(a.spans - b.spans).sum() < _MIRROR_TOLERANCE * a.spans.sum()


def _distance_from_root(skeleton: Skeleton, heads: Floats, pair: tuple[Limb, Limb]) -> float:
    """Along the bones. Hips are nearer the root than shoulders are."""
    return float(length(np.diff(heads[skeleton.lineage(pair[0].upper)], axis=0)).sum())


def crown(skeleton: Skeleton, heads: Floats, chest: int, limbs: list[Limb]) -> int | None:
    """The head: up the middle from the chest, to where the bones branch or end."""
    busy = set(skeleton.carrying(limb.upper for limb in limbs))
    free = [bone for bone in skeleton.children(chest) if bone not in busy]
    if not free:
        return None
    hips = heads[skeleton.fork(*(limb.upper for limb in limbs))]

    def height(bone: int) -> float:
        return float(length(heads[[bone, *skeleton.descendants(bone)]] - hips).max())

    chain = [max(free, key=height)]
    while len(below := skeleton.children(chain[-1])) == 1:
        chain += below
    steps = length(np.diff(heads[chain], axis=0))
    ends_in_marker = not below and np.count_nonzero(steps > 0) >= 2 and steps[-1] > 1.2 * steps[-2]
    return chain[-2] if ends_in_marker else chain[-1]
