"""Builds the sample character in the scene."""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.motion.kinematics import to_world
from ...core.motion.model import Skeleton
from ...core.work import Work, finish
from ..scene.actions import assign
from ..scene.clips import write_clip
from ..scene.rig import Rig
from .figure import sample_body, sample_mesh
from .motions import sample_clips

NAME = "Sample"


def add_character(playing: str) -> Work[bpy.types.Object]:
    """The armature with its mesh and actions, at the 3D cursor, as the active object."""
    body, clips = sample_body(), sample_clips()
    yield 0.5
    armature = add_armature(body.rig, NAME)
    _add_skin(armature)
    armature.scale = [1 / bpy.context.scene.unit_settings.scale_length] * 3
    armature.location = bpy.context.scene.cursor.location
    bpy.context.view_layer.update()
    rig = Rig(armature)
    order = np.array([body.rig.names.index(name) for name in rig.skeleton.names])
    actions = [finish(write_clip(rig, body.release(clip)[:, order], 1)) for clip in clips]
    shown = actions[[clip.name for clip in clips].index(playing)]
    assign(armature, shown, shown.slots[0])
    return armature


def add_armature(skeleton: Skeleton, name: str) -> bpy.types.Object:
    """An armature object with these bones. It becomes the active object, in Object Mode."""
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    bpy.ops.object.select_all(action="DESELECT")
    data = bpy.data.armatures.new(name)
    data.display_type = "STICK"
    armature = bpy.data.objects.new(name, data)
    bpy.context.collection.objects.link(armature)
    armature.select_set(True)
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    bones = [data.edit_bones.new(each) for each in skeleton.names]
    rest = to_world(skeleton, skeleton.rest)[0]
    for bone, parent, size, matrix in zip(
        bones, skeleton.parents, skeleton.lengths, rest, strict=True
    ):
        bone.tail = (0, size, 0)
        bone.matrix = Matrix(matrix.tolist())
        bone.parent = bones[parent] if parent >= 0 else None
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def _add_skin(armature: bpy.types.Object) -> None:
    skin, quads = sample_mesh()
    mesh: Any = bpy.data.meshes.new(f"{NAME} Body")
    mesh.from_pydata(skin.vertices.tolist(), [], quads)
    mesh.shade_smooth()
    material: Any = bpy.data.materials.new(f"{NAME} Wood")
    material.diffuse_color = (0.8, 0.42, 0.16, 1)
    material.node_tree.nodes[0].inputs["Base Color"].default_value = material.diffuse_color
    mesh.materials.append(material)
    flesh: Any = bpy.data.objects.new(mesh.name, mesh)
    bpy.context.collection.objects.link(flesh)
    flesh.parent = armature
    flesh.modifiers.new("Armature", "ARMATURE").object = armature
    groups = [flesh.vertex_groups.new(name=name) for name in sample_body().rig.names]
    for vertex, slot in zip(*np.nonzero(skin.weights), strict=True):
        groups[skin.bones[vertex, slot]].add([int(vertex)], skin.weights[vertex, slot], "ADD")
