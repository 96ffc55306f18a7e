"""A stand-in: one level of a character as a single mesh, on an armature that plays a reel.

The reel is one action with all of the crowd's clips, so that one number picks clip and phase.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.motion.model import Clip
from ...core.work import Work, finish
from ..levels.building import build_armature
from ..levels.thinning import thin, triangles
from ..scene.actions import assign, scene_rate, spread_over
from ..scene.clips import read_clip, write_values
from ..scene.rig import Rig
from ..scene.skins import own_copy, read_skin, skinning
from ..settings.stored import action_setup
from .pool import set_bones


def lengths_of(actions: Sequence[Any]) -> list[int]:
    """In whole frames, from the first pose to the last."""
    return [max(len(spread_over(action)) - 1, 1) for action in actions]


def build_stand_in(
    armature: Any, actions: Sequence[Any], name: str, most_triangles: float
) -> Work[Any]:
    """The mesh object, linked to the scene for now. It stands on the origin."""
    rig, scene = Rig(armature), bpy.context.scene.collection
    clips = []
    for action, frames in zip(actions, lengths_of(actions), strict=True):
        clips.append((yield from read_clip(rig, action, spread_over(action, frames + 1))))
    bones = build_armature(rig, rig.skeleton, f"{name} Bones", scene, as_it_was=False)
    home = Matrix.Translation(-armature.matrix_world.translation)
    bones.parent, bones.matrix_world = None, home @ armature.matrix_world
    own = Rig(bones)
    order = np.array([rig.skeleton.names.index(each) for each in own.skeleton.names])
    reel = replace(Clip.joined(clips)[:, order], rate=scene_rate(), name=f"{name} Reel")
    values = own.to_values(reel)
    action = finish(write_values(own, values, reel, 0))
    own.show(values[:1])
    _drop_still_curves(action)
    action_setup(action).ticked = action.use_fake_user = False
    assign(bones, action, action.slots[0])

    mesh = _joined_meshes(rig, home)
    mesh.name = mesh.data.name = name
    if triangles(mesh.data) > 1.5 * most_triangles:
        thin(mesh, most_triangles / triangles(mesh.data))
    mesh.modifiers.new("Armature", "ARMATURE")
    set_bones(mesh, bones)
    return mesh


def _drop_still_curves(action: Any) -> None:
    """Their values stand on the bones; every slot would evaluate them at every frame."""
    curves = action.layers[0].strips[0].channelbags[0].fcurves
    for curve in [each for each in curves if len(each.keyframe_points) == 1]:
        curves.remove(curve)


def _joined_meshes(rig: Rig, home: Matrix) -> Any:
    """What the armature shows in a render, at rest, with props weighted to their bones."""
    armature, parts = rig.armature, []
    for worn in read_skin(rig)[2]:
        theirs: Any = bpy.data.objects[worn.name]
        if theirs.type != "MESH" or theirs.hide_render:
            continue
        part = own_copy(theirs)
        bpy.context.scene.collection.objects.link(part)
        if modifier := skinning(part, armature):
            part.modifiers.remove(modifier)
        part.hide_viewport = False
        graph = bpy.context.evaluated_depsgraph_get()
        data = bpy.data.meshes.new_from_object(
            part.evaluated_get(graph), preserve_all_data_layers=True, depsgraph=graph
        )
        bpy.data.objects.remove(part)
        at_rest = worn.to_scene.copy()
        at_rest[:3] /= bpy.context.scene.unit_settings.scale_length
        data.transform(home @ Matrix(at_rest.tolist()))
        parts.append(bpy.data.objects.new(worn.name, data))
        bpy.context.scene.collection.objects.link(parts[-1])
        if worn.socket >= 0:
            parts[-1].vertex_groups.clear()
            group: Any = parts[-1].vertex_groups.new(name=rig.skeleton.names[worn.socket])
            group.add(range(len(data.vertices)), 1, "REPLACE")
    if len(parts) > 1:
        spent = [part.data for part in parts[1:]]
        with bpy.context.temp_override(active_object=parts[0], selected_editable_objects=parts):
            bpy.ops.object.join()
        bpy.data.batch_remove(spent)
    return parts[0]
