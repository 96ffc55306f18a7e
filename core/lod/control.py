"""Gives each agent, at each frame, the cheapest stand-in that the viewer cannot tell from it.

A stand-in is a level of the character, playing the agent's clip at nearly the agent's phase. Agents
with the same stand-in share one evaluated character: a *slot*.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..motion.arrays import UP, Bools, Floats, Ints, length
from ..work import Work

_FINEST, _COARSEST = 14, 2  # a clip's phases are rounded to 2 to the power of this many
_LEVEL_SHARE = 0.8  # of the allowed error may go to the level; the rest is for the phase
_WARNING_SECONDS = 0.25  # an agent gets finer this long before it must, and coarser this long after
_HYSTERESIS = 1.25
_FAST = 0.5  # widths of the picture a second, at which the allowance for speed is full


@dataclass(frozen=True)
class View:
    """A camera at each frame."""

    matrices: Floats  # (frames, 4, 4): from the world to clip space
    size: tuple[float, float]  # in pixels
    focus: Floats | None = None  # (frames, 3): where the viewer looks, if not at the centre


@dataclass(frozen=True)
class Repertoire:
    """For each clip of each character. Levels run from the original to the coarsest."""

    characters: Ints
    starts: Floats  # on its character's reel, in frames
    lengths: Floats  # in frames
    speeds: Floats  # of nearly the fastest flesh, a frame
    heights: Floats
    errors: Floats  # (clips, levels): nearly the largest; infinite for a level that is lacking


@dataclass(frozen=True)
class Agents:
    clips: Ints
    phases: Floats  # from 0 to 1: where in its clip each is at frame 0
    held: Bools  # at full detail


@dataclass(frozen=True)
class Plan:
    levels: Ints  # (frames, agents)
    slots: Ints  # (frames, agents)
    shares: Floats  # (frames, agents): how far through its clip the slot is
    pools: list[tuple[int, int]]  # each slot's character and level
    times: Floats  # (frames, slots): on the reel


def _on_screen(matrix: Floats, size: tuple[float, float], points: Floats) -> tuple[Floats, Floats]:
    """Pixels from the centre, and depths."""
    clip = points @ matrix[:, :3].T + matrix[:, 3]
    return clip[..., :2] / np.maximum(clip[..., 3:], 1e-6) * np.divide(size, 2), clip[..., 3]


def sight(
    view: View, frame: int, places: Floats, heights: Floats, rate: float
) -> tuple[Floats, Floats]:
    """For (frames, agents, 3) places: pixels to a unit of length at this frame, or 0 out of view;
    and how many times the budget may be, for speed and for being off the centre."""
    matrix, half = view.matrices[frame], np.divide(view.size, 2)
    lift, reach = np.outer(heights / 2, UP), 0.65 * heights
    pixels, depths = _on_screen(matrix, view.size, places[frame] + lift)
    nearest = depths - length(matrix[3, :3]) * reach / 2
    scales = length(matrix[0, :3]) * half[0] / np.maximum(nearest, 1e-6)
    sides = np.vstack([matrix[3] + matrix[:2], matrix[3] - matrix[:2]])
    outside = ((places[frame] + lift) @ sides[:, :3].T + sides[:, 3]) / length(sides[:, :3])
    seen = outside.min(axis=1) > -reach

    other = frame - 1 if frame else min(1, len(places) - 1)
    speeds = length(pixels - _on_screen(view.matrices[other], view.size, places[other] + lift)[0])
    centre = 0 if view.focus is None else _on_screen(matrix, view.size, view.focus[frame])[0]
    eccentricities = (length(pixels - centre) - scales * heights / 2) / length(half)
    allowances = (1 + eccentricities.clip(0, 1)) * (
        1 + np.minimum(speeds * rate / (_FAST * view.size[0]), 1)
    )
    return scales * seen, allowances


def _tolerances(
    view: View, places: Floats, heights: Floats, budget: float, rate: float
) -> Work[Floats]:
    """(frames, agents): the error in the world that each may have. It changes seldom."""
    from scipy.ndimage import minimum_filter1d

    allowed = np.empty(places.shape[:2], dtype=np.float32)
    for frame in range(len(places)):
        scales, allowances = sight(view, frame, places, heights, rate)
        allowed[frame] = budget * allowances / (scales + 1e-9)
        yield 0.4 * frame / len(places)
    allowed = minimum_filter1d(allowed, 2 * round(_WARNING_SECONDS * rate) + 1, 0, mode="nearest")
    for before, now in pairwise(allowed):
        np.minimum(now, before, out=now, where=now < _HYSTERESIS * before)
    return allowed


def plan(
    agents: Agents,
    repertoire: Repertoire,
    places: Floats,
    view: View,
    frames: Floats,
    budget: float,
    rate: float,
) -> Work[Plan]:
    """`frames` are the scene's numbers for the rows of `places` and `view`."""
    clips, every = agents.clips, np.arange(len(agents.clips))
    allowed = yield from _tolerances(view, places, repertoire.heights[clips], budget, rate)
    allowed[:, agents.held] = 0
    steps = 2.0 ** np.arange(_COARSEST, _FINEST + 1)
    rounded = np.round(agents.phases[:, None] * steps) / steps
    slips = (
        np.abs(rounded - agents.phases[:, None])
        * (repertoire.lengths * repertoire.speeds)[clips, None]
    )
    slips[:, -1] = 0
    ticks = (rounded % 1 * steps[-1]).astype(np.int64)
    errors, depth = repertoire.errors[clips], repertoire.errors.shape[1]
    firsts = repertoire.characters[clips] * depth

    levels, ranks = np.empty(allowed.shape, np.int8), np.empty(allowed.shape, np.int32)
    shares, needs = np.empty(allowed.shape, np.float32), []
    for row, frame in enumerate(frames):
        fits = errors <= _LEVEL_SHARE * allowed[row, :, None]
        level = levels[row] = depth - 1 - fits[:, ::-1].argmax(axis=1)
        spare = allowed[row] ** 2 - errors[every, level] ** 2
        tick = ticks[every, (slips**2 <= spare[:, None]).argmax(axis=1)]
        keys = (((firsts + level) * len(repertoire.lengths) + clips) << _FINEST) + tick
        wanted, which = np.unique(keys, return_inverse=True)
        pools, clip = np.divmod(wanted >> _FINEST, len(repertoire.lengths))
        share = (wanted % steps[-1] / steps[-1] + frame / repertoire.lengths[clip]) % 1
        rank = np.arange(len(pools)) - np.searchsorted(pools, pools)
        ranks[row], shares[row] = rank[which], share[which]
        needs.append((pools, rank, repertoire.starts[clip] + share * repertoire.lengths[clip]))
        yield 0.4 + 0.6 * row / len(frames)

    sizes = np.max([np.bincount(p, minlength=firsts.max() + depth) for p, _, _ in needs], axis=0)
    bases, times = np.cumsum(sizes) - sizes, np.zeros((len(frames), sizes.sum()))
    for row, (pools, rank, time) in enumerate(needs):
        times[row, bases[pools] + rank] = time
        ranks[row] += bases[firsts + levels[row]]
    return Plan(
        levels,
        ranks,
        shares,
        [divmod(p, depth) for p in np.repeat(range(len(sizes)), sizes).tolist()],
        times,
    )
