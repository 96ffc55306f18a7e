"""The sample character's skeleton and mesh, as arrays."""

from functools import cache

import numpy as np

from ...core.motion import transforms
from ...core.motion.arrays import FORWARD, UP, Floats, length, unit
from ...core.motion.bone_map import find_bone_map
from ...core.motion.humanoid import Humanoid
from ...core.motion.kinematics import from_world, to_world
from ...core.motion.model import Clip, Skeleton, Skin

# Name, parent, head, tail, and the radii of the flesh across and front to back. Sided bones are
# given for the left.
type _Point = tuple[float, float, float]
_BONES: list[tuple[str, str, _Point, _Point, tuple[float, float]]] = [
    ("root", "", (0, 0, 0), (0, 0.25, 0), (0, 0)),
    ("hips", "root", (0, 0, 0.94), (0, 0, 1.06), (0.15, 0.11)),
    ("spine", "hips", (0, 0, 1.06), (0, 0, 1.23), (0.125, 0.095)),
    ("chest", "spine", (0, 0, 1.23), (0, 0, 1.45), (0.17, 0.115)),
    ("neck", "chest", (0, 0, 1.45), (0, 0, 1.56), (0.045, 0.045)),
    ("head", "neck", (0, 0, 1.56), (0, 0, 1.75), (0.09, 0.105)),
    ("nose", "head", (0, -0.08, 1.63), (0, -0.12, 1.62), (0.018, 0.018)),
    ("shoulder.L", "chest", (0.03, 0, 1.41), (0.18, 0, 1.41), (0.055, 0.055)),
    ("upper_arm.L", "shoulder.L", (0.18, 0, 1.41), (0.45, 0, 1.41), (0.05, 0.05)),
    ("forearm.L", "upper_arm.L", (0.45, 0, 1.41), (0.69, 0, 1.41), (0.04, 0.04)),
    ("hand.L", "forearm.L", (0.69, 0, 1.41), (0.84, 0, 1.41), (0.018, 0.045)),
    ("thigh.L", "hips", (0.09, 0, 0.91), (0.09, 0, 0.49), (0.075, 0.075)),
    ("shin.L", "thigh.L", (0.09, 0, 0.49), (0.09, 0, 0.08), (0.055, 0.055)),
    ("foot.L", "shin.L", (0.09, 0, 0.08), (0.09, -0.12, 0.025), (0.045, 0.04)),
    ("toe.L", "foot.L", (0.09, -0.12, 0.025), (0.09, -0.18, 0.025), (0.045, 0.022)),
]
_BONES += [
    (name[:-1] + "R", parent.replace(".L", ".R"), (-a[0], *a[1:]), (-b[0], *b[1:]), radii)
    for name, parent, a, b, radii in _BONES
    if name.endswith(".L")
]
_RINGS, _SEGMENTS = 9, 12


@cache
def sample_body() -> Humanoid:
    names, parents, heads, tails, _ = zip(*_BONES, strict=True)
    along = np.subtract(tails, heads)
    world = np.tile(np.eye(4), (1, len(names), 1, 1))
    lying_forward = np.abs(unit(along)[:, 1:2]) > 0.5
    world[0, :, :3, :3] = transforms.axes(along, np.where(lying_forward, UP, FORWARD))
    world[0, :, :3, 3] = heads
    numbers = np.array([names.index(parent) if parent else -1 for parent in parents])
    unconnected = np.zeros(len(names), dtype=bool)
    flat = Skeleton(names, numbers, Clip.of_matrices(world), length(along), unconnected)
    skeleton = Skeleton(names, numbers, from_world(flat, world), flat.lengths, unconnected)
    return Humanoid(skeleton, find_bone_map(skeleton, skeleton.rest), skeleton.rest)


def sample_mesh() -> tuple[Skin, list[list[int]]]:
    """A rounded piece for each bone, whose near end leans on the parent; and the quads."""
    skeleton = sample_body().rig
    own = np.arange(1, len(skeleton))  # the root has no flesh
    world, lengths = to_world(skeleton, skeleton.rest)[0, own], skeleton.lengths[own]
    polar, around = np.meshgrid(
        np.linspace(0, np.pi, _RINGS), np.arange(_SEGMENTS) * 2 * np.pi / _SEGMENTS, indexing="ij"
    )
    girth = np.sin(polar).clip(0) ** 0.6
    ball = np.stack([girth * np.cos(around), -np.cos(polar), girth * np.sin(around)], -1).reshape(
        -1, 3
    )
    radii = np.array(
        [(x, 0.62 * size, z) for (*_, (x, z)), size in zip(_BONES[1:], lengths, strict=True)]
    )
    local: Floats = ball * radii[:, None] + np.outer(lengths / 2, (0, 1, 0))[:, None]
    axes = world[:, :3, :3].mT
    vertices = local @ axes + transforms.positions(world)[:, None]
    bones = np.stack([own, np.maximum(skeleton.parents[own], 1)], axis=1)
    leaning = np.tile(np.clip(-ball[:, 1] - 0.7, 0, 1), len(own))
    skin = Skin(
        vertices.reshape(-1, 3),
        unit((ball / radii[:, None]) @ axes).reshape(-1, 3),
        bones.repeat(len(ball), axis=0),
        np.stack([1 - leaning, leaning], axis=1),
    )
    grid = np.arange(len(skin.vertices)).reshape(len(own), _RINGS, _SEGMENTS)
    beside = np.roll(grid, -1, axis=2)
    quads = np.stack([grid[:, :-1], grid[:, 1:], beside[:, 1:], beside[:, :-1]], axis=-1)
    return skin, quads.reshape(-1, 4).tolist()
