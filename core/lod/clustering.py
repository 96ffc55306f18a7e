"""Representative postures of each joint, and representative whole poses, by mean shift."""

from dataclasses import dataclass

import numpy as np

from ..motion import picking, quaternions
from ..motion.arrays import Floats, Ints, length, unit
from ..motion.kinematics import tails, to_world
from ..motion.model import Clip, Skeleton

_MOST_POINTS, _STEPS = 1500, 8
_JOINT_SPREAD = 2.0  # a joint's clusters are this much wider than whole poses', for their size
_LEAST_TURN = 0.03  # between quaternions; a joint that moves less has one posture


@dataclass(frozen=True)
class Clusters:
    """The largest first."""

    centres: Floats
    frames: Ints  # the frame nearest each centre
    shares: Floats  # of all frames


def _gaps(a: Floats, b: Floats) -> Floats:
    return (a**2).sum(axis=1)[:, None] - 2 * a @ b.T + (b**2).sum(axis=1)


def mean_shift(points: Floats, radius: float, seeds: int) -> Clusters:
    """Each seed moves to the mean of the points within the radius; those that meet are one."""
    rows = picking.evenly(len(points), len(points) / _MOST_POINTS)
    points = points[rows]
    modes = points[picking.evenly(len(points), len(points) / seeds)]
    for _ in range(_STEPS):
        near = _gaps(modes, points) <= radius**2 + 1e-12
        modes = near @ points / np.maximum(near.sum(axis=1, keepdims=True), 1)
    modes = modes[np.argsort(-near.sum(axis=1), kind="stable")]
    modes = modes[~np.tril(_gaps(modes, modes) <= radius**2 / 4 + 1e-12, -1).any(axis=1)]
    gaps = _gaps(modes, points)
    sizes = np.bincount(gaps.argmin(axis=0), minlength=len(modes))
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    return Clusters(modes[order], rows[gaps.argmin(axis=1)[order]], sizes[order] / len(points))


def _variety(points: Floats) -> float:
    return float(np.sqrt(points.var(axis=0).sum()))


def _aligned(motion: Clip) -> Floats:
    return quaternions.nearest_sign(motion.rotations, quaternions.mean(motion.rotations))


def joint_postures(motion: Clip, spread: float) -> list[Clusters]:
    """For each bone, clusters of its rotation in its parent."""
    return [
        mean_shift(each, max(_JOINT_SPREAD * spread * _variety(each), _LEAST_TURN), 16)
        for each in _aligned(motion).swapaxes(0, 1)
    ]


def typical_pose(motion: Clip, postures: list[Clusters]) -> Clip:
    """Each joint in its commonest posture."""
    rotations = unit(np.array([[each.centres[0] for each in postures]]))
    middles = (np.median(part, axis=0)[None] for part in (motion.translations, motion.scales))
    return Clip(next(middles), rotations, np.maximum(next(middles), 0.01))


def whole_poses(skeleton: Skeleton, motion: Clip, spread: float) -> Clusters:
    """Clusters of all rotations at once, each counted by how far its bone reaches."""
    rest = to_world(skeleton, skeleton.rest)[0]
    ends = tails(skeleton, rest)
    reaches = [
        length(ends[[bone, *skeleton.descendants(bone)]] - rest[bone, :3, 3]).max()
        for bone in range(len(skeleton))
    ]
    points = (_aligned(motion) * np.array(reaches)[:, None]).reshape(len(motion), -1)
    return mean_shift(points, spread * _variety(points), 120)
