"""Builds a level in the scene: an armature with its meshes, props and actions."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.lod.analysis import Analysis
from ...core.lod.flesh import blended
from ...core.lod.levels import Level
from ...core.motion.arrays import Floats, apply
from ...core.motion.kinematics import to_world
from ...core.motion.model import Skeleton
from ..scene.rig import Rig, gather
from ..scene.skins import Worn, copy_worn, own_copy, skinning, write_weights
from .heat_map import ERROR_ATTRIBUTE
from .original import Original


@contextmanager
def editing(armature: Any) -> Iterator[Any]:
    """Its edit bones. Afterwards mode, selection and the active object are as they were."""
    objects = bpy.context.view_layer.objects
    active, selected = objects.active, list(objects.selected)
    mode = active.mode if active else "OBJECT"
    if mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    for each in selected:
        each.select_set(False)
    objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    try:
        yield armature.data.edit_bones
    finally:
        bpy.ops.object.mode_set(mode="OBJECT")
        armature.select_set(False)
        objects.active = active
        for each in selected:
            each.select_set(each != armature)
        if mode != "OBJECT":
            bpy.ops.object.mode_set(mode=mode)


def build_armature(
    rig: Rig, skeleton: Skeleton, name: str, collection: Any, *, as_it_was: bool
) -> Any:
    """A copy with just these bones. Unless `as_it_was`, they become plain quaternion bones."""
    armature: Any = own_copy(rig.armature)
    armature.data = own_copy(armature.data)
    armature.name = armature.data.name = name
    collection.objects.link(armature)
    armature.hide_viewport = armature.data.use_mirror_x = False
    for holder in (armature, armature.data):
        holder.animation_data_clear()
    armature.property_unset("posewright")
    armature.data.pop("rig_id", None)
    armature.data.pose_position = "POSE"
    armature.constraints.clear()
    armature.matrix_world = rig.armature.matrix_world
    rests = np.linalg.inv(skeleton.placement) @ to_world(skeleton, skeleton.rest)[0]
    rests[:, :3, 3] /= rig.size
    for bone in armature.pose.bones if not as_it_was else ():
        for constraint in list(bone.constraints):
            bone.constraints.remove(constraint)
        bone.rotation_mode, bone.custom_shape, bone.matrix_basis = "QUATERNION", None, Matrix()
    with editing(armature) as bones:
        for bone in list(bones):
            bone.use_connect &= as_it_was
            if bone.name not in skeleton.names:
                bones.remove(bone)
        for own, parent, rest in zip(skeleton.names, skeleton.parents, rests, strict=True):
            if not as_it_was:
                _make_plain(
                    bones[own], bones[skeleton.names[parent]] if parent >= 0 else None, rest
                )
    for group in armature.data.collections_all:
        group.is_visible = True
    return armature


def _make_plain(bone: Any, parent: Any, rest: Floats) -> None:
    bone.parent, bone.bbone_segments = parent, 1
    bone.use_inherit_rotation, bone.inherit_scale, bone.use_local_location = True, "FULL", True
    if not np.allclose(bone.matrix, rest, atol=1e-5):
        bone.matrix = Matrix(rest.tolist())


def dress(
    original: Original,
    analysis: Analysis,
    level: Level,
    armature: Any,
    collection: Any,
    suffix: str,
) -> list[Any]:
    """Copies of the original's meshes and props, on the level's armature."""
    source, metres = original.rig.armature, bpy.context.scene.unit_settings.scale_length
    copies = copy_worn(source, armature, collection, suffix)
    rests = to_world(level.skeleton, level.skeleton.rest)[0]
    for worn, copy in zip(original.worn, copies, strict=True):
        if copy.type == "MESH":
            copy.data = own_copy(copy.data)
        to_scene, socket = worn.to_scene, original.position[worn.socket]
        if worn.socket >= 0 and original.skeleton.names[socket] in level.skeleton.names:
            continue
        if worn.socket < 0:
            modifier = skinning(copy, source)
        else:
            copy.parent, copy.parent_type = armature, "OBJECT"
            above = np.diag([metres, metres, metres, 1]) @ np.array(armature.matrix_world)
            if not len(worn.vertices):
                heir, to_scene = max(level.heirs[socket], 0), level.frozen[socket] @ to_scene
                copy.parent_type, copy.parent_bone = "BONE", level.skeleton.names[heir]
                above = rests[heir] @ np.diag([*[original.rig.size] * 3, 1])
                above[:3, 3] += rests[heir, :3, 1] * level.skeleton.lengths[heir]
            own = np.linalg.solve(above, to_scene) @ np.linalg.pinv(np.array(copy.matrix_basis))
            copy.matrix_parent_inverse = Matrix(own.tolist())
            if not len(worn.vertices):
                continue
            modifier = copy.modifiers.new("Armature", "ARMATURE")
            copy.modifiers.move(len(copy.modifiers) - 1, 0)
        modifier.object, modifier.use_deform_preserve_volume = armature, False
        _reskin(copy, worn, original, analysis, level)
    return copies


def _reskin(owner: Any, worn: Worn, original: Original, analysis: Analysis, level: Level) -> None:
    mesh, rows = owner.data, analysis.rows[worn.first : worn.first + len(worn.vertices)]
    bone_groups = [g for g in owner.vertex_groups if g.name in original.rig.skeleton.names]
    if len(bone_groups) == len(owner.vertex_groups):
        owner.vertex_groups.clear()
    else:
        for group in bone_groups:
            owner.vertex_groups.remove(group)
    if not len(rows):
        return
    skin, to_own = level.flesh[rows].skin, np.linalg.inv(worn.to_scene)
    write_weights(owner, level.skeleton.names, worn.vertices, skin.bones, skin.weights)
    points = skin.vertices @ to_own[:3, :3].T + to_own[:3, 3]
    turns = (to_own @ blended(analysis.flesh[rows].skin, level.frozen) @ worn.to_scene)[:, :3, :3]
    keys = [block.data for block in mesh.shape_keys.key_blocks] if mesh.shape_keys else []
    basis = gather(keys[0] if keys else mesh.vertices, "co", 3)
    for shape in (*keys, mesh.vertices):
        places = gather(shape, "co", 3) if keys and shape != mesh.vertices else basis.copy()
        places[worn.vertices] = points + apply(turns, (places - basis)[worn.vertices])
        shape.foreach_set("co", places.astype(np.float32).ravel())
    errors = np.zeros(len(basis), dtype=np.float32)
    errors[worn.vertices] = level.errors[rows]
    mesh.attributes.new(ERROR_ATTRIBUTE, "FLOAT", "POINT").data.foreach_set("value", errors)
    mesh.update()
