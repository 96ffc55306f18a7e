"""Regions of a face, and the small patches within them that controls follow."""

from collections.abc import Sequence

import numpy as np

from ..motion.arrays import Floats, Ints, length
from .expressions import Actor

_BANDS = {"Brows": 0.92, "Eyes": 0.72, "Cheeks": 0.48, "Mouth": 0.25, "Jaw": 0.02}  # of the height
_OVERLAP = 0.12
_PATCHES = ((0.06, 0.1), (0.12, 0.17), (0.25, 0.33))  # radius and spacing, by the face's size
_MOST_WAYS = 20
_WHITENING = 0.55  # 0 weighs a patch's ways by their size, 1 all alike
_NOISE_LEFT = 0.3  # of the noise's variance, after denoising


def propose(actor: Actor) -> dict[str, Ints]:
    """Bands across the face, which overlap. Each has at least its nearest markers."""
    heights = actor.layout[:, 2]
    heights = (heights - heights.min()) / (np.ptp(heights) + 1e-12)
    centres = np.array(list(_BANDS.values()))
    for _ in range(3):
        nearest = np.abs(heights[:, None] - centres).argmin(axis=1)
        centres = np.array(
            [
                (heights[nearest == at].sum() + 2 * c) / ((nearest == at).sum() + 2)
                for at, c in enumerate(centres)
            ]
        )
    gaps = np.abs(heights[:, None] - centres)
    slack = gaps - gaps.min(axis=1, keepdims=True)
    return {
        name: np.flatnonzero(each <= max(_OVERLAP * actor.width / 3, each.min()))
        for name, each in zip(_BANDS, slack.T, strict=True)
    }


def components(actor: Actor, weights: Floats, most: int) -> tuple[Floats, Floats]:
    """Of the markers under these weights: (numbers, most) main axes, and the variance on each."""
    weights = weights.repeat(actor.width)
    spread = actor.modes * weights
    variances, ways = (each[..., ::-1][..., :most] for each in np.linalg.eigh(spread @ spread.T))
    real = variances > 1e-10 * variances[0] + 1e-24
    axes = (spread * weights).T @ (ways * real / np.sqrt(np.abs(variances) + 1e-30))
    return np.pad(axes, ((0, 0), (0, most - len(real)))), np.pad(
        variances * real, (0, most - len(real))
    )


def patches(actor: Actor, regions: Sequence[Ints]) -> tuple[Floats, Ints]:
    """(patches, numbers, ways) maps from an expression to features of size 1; and their regions."""
    at, maps, owners = actor.layout, [], []
    plain = length(at[:, None] - at)
    both_sides = np.minimum(plain, length((at * (-1, 1, 1))[:, None] - at))
    size = plain.max() + 1e-9
    for region, members in enumerate(regions):
        inside = np.isin(np.arange(len(at)), members)
        masks = [inside * 1.0] + [np.eye(len(at))[each] for each in members if actor.width == 1]
        for radius, spacing in _PATCHES if len(members) else ():
            for gaps in (plain, both_sides):
                centres = [members[0]]
                while (left := gaps[np.ix_(centres, members)].min(axis=0)).max() > spacing * size:
                    centres.append(members[left.argmax()])
                masks += list(np.exp(-0.5 * (gaps[centres] / (radius * size)) ** 2) * inside)
        for mask in masks:
            axes, variances = components(actor, mask, _MOST_WAYS)
            gains = (
                variances
                / (variances + _NOISE_LEFT * actor.noise**2 + 1e-30)
                * (variances + 1e-30) ** (-_WHITENING / 2)
            )
            maps.append(axes * gains / np.sqrt(gains**2 @ variances + 1e-30))
            owners.append(region)
    return np.array(maps), np.array(owners)
