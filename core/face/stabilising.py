"""Takes the head's motion out of markers, and fills their gaps."""

import numpy as np

from ..motion import transforms
from ..motion.arrays import Floats, apply, cross, length, unit

_ROUNDS, _STUDIED = 4, 600
_STILL = 2.0  # unless stabilising quiets the steadiest markers this much, it only adds noise


def fit_rigid(points: Floats, goal: Floats, weights: Floats, *, scales: bool = False) -> Floats:
    """(rows, 4, 4) that lay (rows, markers, 3) points on the goal. NaN counts for nothing."""
    weights = weights * ~np.isnan(points[..., 0] + goal[..., 0]) + 1e-30
    weights = (weights / weights.sum(axis=1, keepdims=True))[..., None]
    points, goal = np.nan_to_num(points), np.nan_to_num(goal)
    here, there = (points * weights).sum(axis=1), (goal * weights).sum(axis=1)
    spread = points - here[:, None]
    left, sizes, right = np.linalg.svd(((goal - there[:, None]) * weights).mT @ spread)
    left[..., 2] *= np.linalg.det(left @ right)[:, None]
    moves = np.tile(np.eye(4), (len(points), 1, 1))
    moves[:, :3, :3] = left @ right
    if scales:
        moves[:, :3, :3] *= (sizes.sum(axis=1) / ((spread**2 * weights).sum(axis=(1, 2)) + 1e-30))[
            :, None, None
        ]
    moves[:, :3, 3] = there - apply(moves[:, :3, :3], here)
    return moves


def moved(points: Floats, moves: Floats) -> Floats:
    return points @ moves[..., :3, :3].mT + moves[..., None, :3, 3]


def stabilised(points: Floats, *, scales: bool) -> tuple[Floats, Floats, Floats]:
    """The markers on a still head, each row's 3x3 turn of the head, and each marker's steadiness.

    The markers that move least against the others count most.
    """
    seen = ~np.isnan(points[..., 0])
    usable = np.flatnonzero(seen.sum(axis=1) >= max(3, 0.3 * seen.sum(axis=1).max()))
    rows = np.union1d(usable[:: len(usable) // _STUDIED + 1], seen.argmax(axis=0))
    sample, weights = points[rows], np.ones(points.shape[1])
    goal = points[seen.sum(axis=1).argmax()]
    for _ in range(_ROUNDS):
        still = moved(sample, fit_rigid(sample, goal, weights, scales=scales))
        goal = np.nanmedian(still, axis=0)
        unrest = np.nanmean(length(still - goal) ** 2, axis=0)
        weights = 1 / (unrest + np.percentile(unrest, 25) + 1e-20) ** 2
    raw = np.nanvar(sample, axis=0).sum(axis=1)
    if np.percentile(raw, 10) < _STILL * np.percentile(unrest, 10) + 1e-14:  # as on a helmet camera
        return points, np.tile(np.eye(3), (len(points), 1, 1)), weights
    moves = fit_rigid(points[usable], goal, weights, scales=scales)
    still = np.full(points.shape, np.nan)
    still[usable] = moved(points[usable], moves)
    nearest = np.interp(np.arange(len(points)), usable, np.arange(len(usable))).round().astype(int)
    return still, transforms.orientations(moves).mT[nearest], weights


def bridged(values: Floats) -> Floats:
    """Each column's gaps, filled by straight lines in time."""
    flat, rows = values.reshape(len(values), -1).copy(), np.arange(len(values))
    for column in flat.T if np.isnan(flat).any() else ():
        gaps = np.isnan(column)
        column[gaps] = np.interp(rows[gaps], rows[~gaps], column[~gaps])
    return flat.reshape(values.shape)


def inferred(values: Floats, middle: Floats, modes: Floats) -> Floats:
    """Gaps in (rows, numbers), filled with what the others make likeliest. Empty rows stay."""
    values, gaps = values.copy(), np.isnan(values)
    rows = np.flatnonzero(gaps.any(axis=1) & ~gaps.all(axis=1))
    patterns: dict[bytes, list[int]] = {}
    for row in rows.tolist():
        patterns.setdefault(gaps[row].tobytes(), []).append(row)
    whole = modes @ modes.T
    whole += np.eye(len(modes)) * (1e-5 * np.trace(whole) + 1e-20)
    for alike in patterns.values():
        lost = gaps[alike[0]]
        shares = np.linalg.solve(
            whole - modes[:, lost] @ modes[:, lost].T,
            modes @ np.nan_to_num(values[alike] - middle).T,
        )
        values[np.ix_(alike, lost)] = middle[lost] + shares.T @ modes[:, lost]
    return values


def upright(face: Floats) -> Floats:
    """The 3x3 turn that makes (markers, 3) look along -Y with Z up. Files have Y or Z up."""
    centred = face - face.mean(axis=0)
    normal, first, second = np.linalg.eigh(centred.T @ centred)[1].T
    angles = np.radians(np.arange(0, 180, 2))[:, None]
    sides = np.cos(angles) * first + np.sin(angles) * second
    some = centred[:: len(face) // 100 + 1]
    mirrored = some - 2 * (some @ sides.T).T[..., None] * sides[:, None]
    misfits = np.array([length(each[:, None] - centred).min(axis=1).mean() for each in mirrored])
    up = cross(
        normal, sides[(misfits * (1.3 - np.abs(cross(normal, sides)[:, 1:]).max(axis=1))).argmin()]
    )
    up *= np.copysign(1, up[1 + np.abs(up[1:]).argmax()])
    outwards = length(centred - np.outer(centred @ normal, normal))
    back = normal * np.copysign(1, (centred @ normal) @ outwards)  # a face bulges in its middle
    return transforms.axes(unit(back), up).T
