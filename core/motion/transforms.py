"""4x4 transforms that act on column vectors, over any leading axes."""

import numpy as np

from . import quaternions
from .arrays import TINY, Floats, across, cross, dot, unit

_NUDGE = np.eye(4) * TINY


def compose(translations: Floats, rotations: Floats, scales: Floats | None = None) -> Floats:
    matrices = np.zeros((*rotations.shape[:-1], 4, 4))
    turned = quaternions.to_matrix(rotations)
    matrices[..., :3, :3] = turned if scales is None else turned * scales[..., None, :]
    matrices[..., :3, 3] = translations
    matrices[..., 3, 3] = 1
    return matrices


def decompose(matrices: Floats) -> tuple[Floats, Floats, Floats]:
    """Translation, rotation and scale. Shear is dropped so that Y, a bone's own axis, is exact."""
    turned = axes(matrices[..., 1][..., :3], matrices[..., 2][..., :3])
    scales = dot(turned.mT, matrices[..., :3, :3].mT)[..., 0]
    return positions(matrices), quaternions.from_matrix(turned), scales


def axes(y: Floats, towards_z: Floats) -> Floats:
    """The rotation matrix with Y along the first vector and Z as near the second as it can be."""
    y = unit(y)
    z = unit(across(towards_z, y))
    matrices = np.empty((*z.shape, 3))
    matrices[..., 0], matrices[..., 1], matrices[..., 2] = cross(y, z), y, z
    return matrices


def positions(matrices: Floats) -> Floats:
    return matrices[..., :3, 3]


def orientations(matrices: Floats) -> Floats:
    """The 3x3 rotations, without scale."""
    return axes(matrices[..., :3, 1], matrices[..., :3, 2])


def relative(parents: Floats, children: Floats) -> Floats:
    """Children in their parents' space. Finite also for a parent that is hidden by scaling to 0."""
    return np.linalg.solve(parents + _NUDGE, children)


def yawed(yaws: Floats) -> Floats:
    """3x3 turns about the vertical."""
    turns = np.zeros((*np.shape(yaws), 3, 3))
    turns[..., 0, 0] = turns[..., 1, 1] = np.cos(yaws)
    turns[..., 1, 0] = sine = np.sin(yaws)
    turns[..., 0, 1], turns[..., 2, 2] = -sine, 1
    return turns


def yaw_of(turns: Floats) -> Floats:
    """The turn about the vertical that is nearest each 3x3 rotation."""
    return np.arctan2(turns[..., 1, 0] - turns[..., 0, 1], turns[..., 0, 0] + turns[..., 1, 1])
