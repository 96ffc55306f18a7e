"""A skin as a linear map: its vertices are one matrix of all bones' moves, times sparse features.

A *move* is the 3x4 transform of a bone from its rest. Every error is quadratic in the moves, so a
few Gram matrices stand for any number of vertices, or of frames.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..motion import transforms
from ..motion.arrays import Bools, Floats, Ints, apply, unit
from ..motion.kinematics import to_world
from ..motion.model import Clip, Skeleton, Skin

_AROUND = np.array(
    [(0, 0, 0), (0, 1, 0), (0.3, 0.5, 0), (-0.3, 0.5, 0), (0, 0.5, 0.3), (0, 0.5, -0.3)]
)
_AROUND_MASSES = np.array([1, 1, 0.25, 0.25, 0.25, 0.25])


@dataclass(frozen=True)
class Flesh:
    """Distinct vertices, each standing for `masses` of the mesh's."""

    skin: Skin
    masses: Floats
    rigid: Bools  # part of a prop, which hangs on one bone

    def __getitem__(self, rows: Ints) -> "Flesh":
        skin = Skin(*(part[rows] for part in vars(self.skin).values()))
        return Flesh(skin, self.masses[rows], self.rigid[rows])

    def __len__(self) -> int:
        return len(self.masses)

    def features(self, bones: int, *, normals: bool = False) -> Any:
        """Sparse (vertices, 4 * bones): each vertex, or its normal, times each of its weights."""
        from scipy.sparse import csr_array

        skin = self.skin
        points = np.pad(skin.normals, ((0, 0), (0, 1))) if normals else homogeneous(skin.vertices)
        values = skin.weights[..., None] * points[:, None]
        columns = 4 * skin.bones[..., None] + np.arange(4)
        starts = np.arange(len(self) + 1) * values[0].size
        matrix = csr_array((values.ravel(), columns.ravel(), starts), (len(self), 4 * bones))
        matrix.eliminate_zeros()
        return matrix

    def moments(self, bones: int, *, normals: bool = False) -> Floats:
        """(bones, 4, 4): the second moments of the vertices, each shared out by its weights."""
        points = (
            np.pad(self.skin.normals, ((0, 0), (0, 1)))
            if normals
            else homogeneous(self.skin.vertices)
        )
        weighted = self.features(bones, normals=normals).T @ (points * self.masses[:, None])
        return weighted.reshape(bones, 4, 4)

    def touching(self, bones: int) -> Bools:
        """(bones, bones): whether they share a vertex."""
        weights = self.features(bones)[:, 3::4]
        return (weights.T @ weights).toarray() > 0

    def posed(self, moves: Floats) -> "Flesh":
        """In one pose, of (bones, 4, 4) moves."""
        blend = blended(self.skin, moves)
        vertices = apply(blend[:, :3], homogeneous(self.skin.vertices))
        normals = unit(apply(blend[:, :3, :3], self.skin.normals))
        return replace(self, skin=replace(self.skin, vertices=vertices, normals=normals))


def homogeneous(points: Floats) -> Floats:
    return np.concatenate([points, np.ones((*points.shape[:-1], 1))], axis=-1)


def blended(skin: Skin, moves: Floats) -> Floats:
    """Each vertex's own 4x4 transform."""
    slots = zip(skin.bones.T, skin.weights.T, strict=True)
    return np.sum([moves[bones] * weights[:, None, None] for bones, weights in slots], axis=0)


def welded(skin: Skin, rigid: Bools) -> tuple[Flesh, Ints]:
    """Vertices that a seam has split become one, and so stay together. Also each one's row."""
    marks = np.column_stack(
        [skin.vertices, (skin.weights * (skin.bones + 1) ** 2).sum(axis=1), rigid]
    )
    keys = np.ascontiguousarray(marks.round(6) + 0.0).view("V40")[:, 0]
    _, firsts, rows, counts = np.unique(
        keys, return_index=True, return_inverse=True, return_counts=True
    )
    return replace(Flesh(skin, np.ones(len(rigid)), rigid)[firsts], masses=counts * 1.0), rows


def joint_flesh(skeleton: Skeleton, bones: Ints) -> Flesh:
    """In place of a mesh: the ends of these bones, and four points around each for its angle."""
    rest, lengths = to_world(skeleton, skeleton.rest)[0, bones], skeleton.lengths[bones]
    points = (_AROUND * lengths[:, None, None]) @ rest[:, :3, :3].mT
    points = (points + transforms.positions(rest)[:, None]).reshape(-1, 3)
    owners = bones.repeat(len(_AROUND))[:, None]
    skin = Skin(points, np.zeros_like(points), owners, np.ones(owners.shape))
    masses = np.outer(lengths / lengths.mean() + 0.05, _AROUND_MASSES).ravel()
    return Flesh(skin, masses, np.zeros(len(points), dtype=bool))


def moves_of(skeleton: Skeleton, clip: Clip) -> Floats:
    """(frames, bones, 4, 4)."""
    return to_world(skeleton, clip) @ np.linalg.inv(to_world(skeleton, skeleton.rest))


def as_rows(moves: Floats) -> Floats:
    """(3 * frames, 4 * bones), which features turn into vertices."""
    return moves[:, :, :3].swapaxes(1, 2).reshape(3 * len(moves), -1)


def from_rows(rows: Floats) -> Floats:
    """(frames, bones, 3, 4)."""
    return rows.reshape(len(rows) // 3, 3, -1, 4).swapaxes(1, 2)
