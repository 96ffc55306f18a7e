"""The meshes that an armature moves, as one skin; and weights back onto a mesh."""

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...core.motion.arrays import Bools, Floats, Ints, unit
from ...core.motion.kinematics import to_world
from ...core.motion.model import Skin
from .rig import Rig, gather

_STEPS = 1024  # of a written weight; vertices with equal weights are written in one call


@dataclass(frozen=True)
class Worn:
    """An object that the armature moves."""

    name: str
    socket: int  # the bone that it hangs on, or -1 if it is skinned
    to_scene: Floats  # (4, 4): from its own space to metres in the world, at rest
    vertices: Ints  # those of its mesh that are in the skin; the others have no weights
    first: int  # the row of the skin at which they start


def skinning(mesh: Any, armature: bpy.types.Object) -> Any:
    """The modifier by which the armature moves the object, if there is one."""
    modifiers = (each for each in mesh.modifiers if each.type == "ARMATURE")
    return next((each for each in modifiers if each.object == armature), None)


def worn_by(armature: Any) -> list[Any]:
    """The scene's meshes that the armature deforms, and all that hangs on its bones."""
    props = {
        each
        for each in armature.children
        if each.parent_type == "BONE" and each.parent_bone in armature.pose.bones
    }
    props |= {below for each in props for below in each.children_recursive}
    return [
        each
        for each in bpy.context.scene.objects
        if each in props or (each.type == "MESH" and skinning(each, armature))
    ]


def own_copy(block: Any) -> Any:
    """A copy that can be edited, also of a library override."""
    return block.copy().make_local(clear_liboverride=True)


def copy_worn(source: Any, armature: Any, collection: Any, suffix: str) -> list[Any]:
    """Copies of what the source wears, hanging on another armature. They share their data."""
    copies = {source: armature} | {each: own_copy(each) for each in worn_by(source)}
    for theirs, copy in list(copies.items())[1:]:
        copy.name, copy.parent = f"{theirs.name} {suffix}", copies.get(theirs.parent, theirs.parent)
        copy.parent_type, copy.parent_bone = theirs.parent_type, theirs.parent_bone
        copy.matrix_parent_inverse = theirs.matrix_parent_inverse
        collection.objects.link(copy)
    return list(copies.values())[1:]


def read_skin(rig: Rig) -> tuple[Skin | None, Bools, list[Worn]]:
    """The skin, which of its vertices belong to props, and where each object is in it."""
    armature, skins, worn, first = rig.armature, [], [], 0
    rest = to_world(rig.skeleton, rig.skeleton.rest)[0]
    for each in worn_by(armature):
        skinned = each.type == "MESH" and skinning(each, armature)
        socket, to_scene = (-1, np.array(each.matrix_world)) if skinned else _hung(rig, each, rest)
        to_scene[:3] *= bpy.context.scene.unit_settings.scale_length if skinned else 1
        vertices: Ints = np.empty(0, dtype=int)
        if each.type == "MESH":
            vertices, skin = _skin_of(rig, each, socket, to_scene)
            skins.append(skin)
        worn.append(Worn(each.name, socket, to_scene, vertices, first))
        first += len(vertices)
    rigid = np.repeat(
        [each.socket >= 0 for each in worn], [len(each.vertices) for each in worn]
    ).astype(bool)
    if not first:
        return None, rigid, worn
    width = max(skin.bones.shape[1] for skin in skins)
    parts = [
        [
            s.vertices,
            s.normals,
            *(np.pad(p, ((0, 0), (0, width - p.shape[1]))) for p in (s.bones, s.weights)),
        ]
        for s in skins
    ]
    return Skin(*map(np.concatenate, zip(*parts, strict=True))), rigid, worn


def _hung(rig: Rig, prop: Any, rest: Floats) -> tuple[int, Floats]:
    """The bone that an object hangs on, perhaps by way of others, and its matrix at rest."""
    own, armature = np.eye(4), rig.armature
    while prop.parent:
        own = np.array(prop.matrix_parent_inverse @ prop.matrix_basis) @ own
        if (
            prop.parent == armature
            and prop.parent_type == "BONE"
            and prop.parent_bone in rig.skeleton.names
        ):
            bone = rig.skeleton.names.index(prop.parent_bone)
            own[:3] *= rig.size
            own[1, 3] += rig.skeleton.lengths[bone]  # a child hangs on the tail
            return bone, rest[bone] @ own
        prop = prop.parent
    return -1, own


def read_weights(mesh: Any, groups: Ints) -> tuple[Ints, Floats]:
    """(vertices, influences). `groups` has each vertex group's bone, or -1. Rows sum to 1 or 0."""
    found = [(v.index, g.group, g.weight) for v in mesh.vertices for g in v.groups]
    vertices, members, shares = np.array(found).reshape(-1, 3).T
    owners = np.append(groups, -1)[np.minimum(members.astype(int), len(groups))]
    used = (owners >= 0) & (shares > 0)
    vertices = vertices[used].astype(int)
    slots = np.arange(len(vertices)) - np.searchsorted(vertices, vertices)
    shape = len(mesh.vertices), slots.max(initial=0) + 1
    bones, weights = np.zeros(shape, dtype=int), np.zeros(shape)
    bones[vertices, slots], weights[vertices, slots] = owners[used], shares[used]
    sums = weights.sum(axis=1, keepdims=True)
    return bones, np.where(sums > 1e-4, weights / np.maximum(sums, 1e-4), 0)


def _skin_of(rig: Rig, owner: Any, socket: int, to_scene: Floats) -> tuple[Ints, Skin]:
    mesh = owner.data
    bones: Ints = np.full((len(mesh.vertices), 1), socket)
    weights: Floats = np.ones(bones.shape)
    if socket < 0:
        deforming = {b.name: i for i, b in enumerate(rig.armature.pose.bones) if b.bone.use_deform}
        groups = np.array(
            [deforming.get(group.name, -1) for group in owner.vertex_groups], dtype=int
        )
        bones, weights = read_weights(mesh, groups)
    used = np.flatnonzero(weights.any(axis=1))
    points = gather(
        mesh.shape_keys.reference_key.data if mesh.shape_keys else mesh.vertices, "co", 3
    )
    normals = unit(
        gather(mesh.vertex_normals, "vector", 3)[used] @ np.linalg.pinv(to_scene[:3, :3])
    )
    return used, Skin(
        points[used] @ to_scene[:3, :3].T + to_scene[:3, 3], normals, bones[used], weights[used]
    )


def write_weights(
    owner: Any, names: tuple[str, ...], vertices: Ints, bones: Ints, weights: Floats
) -> None:
    """Add a vertex group for each bone in use. The object must have none of these names."""
    steps = np.diff((weights.cumsum(axis=1) * _STEPS).round().astype(int), prepend=0)
    rows, slots = np.nonzero(steps)
    keys = bones[rows, slots] * (_STEPS + 1) + steps[rows, slots]
    order = np.argsort(keys, kind="stable")
    kinds, starts = np.unique(keys[order], return_index=True)
    members, edges = vertices[rows[order]].tolist(), [*starts.tolist(), len(order)]
    groups = {
        b: owner.vertex_groups.new(name=names[b]) for b in np.unique(bones[rows, slots]).tolist()
    }
    for key, start, end in zip(kinds.tolist(), edges, edges[1:], strict=False):
        bone, step = divmod(key, _STEPS + 1)
        groups[bone].add(members[start:end], step / _STEPS, "REPLACE")
