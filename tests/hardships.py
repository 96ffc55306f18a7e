"""What users' files do to a character, and every tool run on it."""

import csv

import bpy
import numpy as np
from evaluated import level_error
from posewright.addon import api
from posewright.addon.sample.face import RATE, performance, write_capture
from posewright.addon.sample.motions import sample_take
from posewright.addon.scene.actions import (
    actions_of,
    curves_of,
    scene_rate,
    set_scene_rate,
    slot_for,
)
from posewright.addon.scene.bodies import find_body, read_clips
from posewright.addon.scene.clips import read_clip, replace_pose_curves
from posewright.addon.scene.importing import clear_scene
from posewright.addon.scene.rig import Rig
from posewright.core.formats.takes import write_take
from posewright.core.motion.kinematics import heads
from posewright.core.work import finish


def plain(armature, folder):
    return armature


def scaled_and_turned(armature, folder):
    matrix = armature.matrix_world
    armature.matrix_world = matrix.Rotation(1, 4, "Z") @ matrix.Scale(0.01, 4) @ matrix
    return armature


def euler_bones(armature, folder):
    actions = actions_of(armature)
    clips = finish(read_clips(Rig(armature), actions))
    for bone in armature.pose.bones:
        bone.rotation_mode = "ZXY"
    for action, clip in zip(actions, clips, strict=True):
        replace_pose_curves(Rig(armature), action, clip)
    return armature


def nla_on(armature, folder):
    for action in actions_of(armature)[-1:]:
        armature.animation_data.nla_tracks.new().strips.new("Under", 1, action)
    return armature


def ntsc(armature, folder):
    set_scene_rate(29.97)
    return armature


def odd_names(armature, folder):
    playing = actions_of(armature)
    for action in playing:  # so that renaming mends its paths
        animation = armature.animation_data
        animation.nla_tracks.new().strips.new("Held", 1, action).action_slot = slot_for(
            armature, action
        )
    for each in (*armature.data.bones, armature, *armature.children, *playing):
        each.name = f'{each.name} "한\\'
    for track in list(armature.animation_data.nla_tracks) if playing else ():
        armature.animation_data.nla_tracks.remove(track)
    return armature


def overridden(armature, folder):
    collection = bpy.data.collections.new("Character")
    for each in list(bpy.context.scene.objects):
        collection.objects.link(each)
    bpy.context.scene.collection.children.link(collection)
    path, name, rate = str(folder / "library.blend"), armature.name, bpy.context.scene.render.fps
    bpy.ops.wm.save_as_mainfile(filepath=path, copy=True)
    clear_scene()
    set_scene_rate(rate)
    with bpy.data.libraries.load(path, link=True) as (held, taken):
        taken.collections, taken.actions = ["Character"], held.actions
    scene, (linked,) = bpy.context.scene, taken.collections
    scene.collection.children.link(linked)
    bpy.context.view_layer.update()
    linked.override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
    if linked in list(scene.collection.children):
        scene.collection.children.unlink(linked)
    return next(
        each
        for each in bpy.context.scene.objects
        if each.override_library and each.override_library.reference.name == name
    )


HARDSHIPS = (plain, scaled_and_turned, euler_bones, nla_on, ntsc, odd_names, overridden)


def _joints(armature, name):
    """In the armature's own sizes, so that a small one is judged alike."""
    rig = Rig(armature)
    joints = heads(rig.skeleton, finish(read_clip(rig, bpy.data.actions[name])))
    assert np.isfinite(joints).all()
    return joints, find_body(rig, finish(read_clips(rig, _own(armature), most=20)))


def _own(armature):
    return [each for each in actions_of(armature) if each.posewright.ticked]


def puppet(armature, folder):
    write_take(folder / "take.csv", sample_take()[:30])
    joints, body = _joints(armature, api.puppet(armature, folder / "take.csv")["action"])
    left, right = (
        joints[0, body.bone_map.get(f"{side}_hand", body.bone_map[f"{side}_forearm"])]
        for side in ("left", "right")
    )
    assert abs(left - right)[2] < 0.1 * np.linalg.norm(left - right)  # the take's T-pose


def keys(armature, folder):
    for action in _own(armature)[:1]:
        assert api.key_poses(armature, action, tolerance=1)["worst_cm"] <= 1


def hit(armature, folder):
    for action in _own(armature)[:1]:
        joints, body = _joints(
            armature, api.hit(armature, action, [(0, "chest", 0, 700)])["action"]
        )
        assert np.ptp(joints[:, body.bone_map["head"]], axis=0).max() > 0.03 * body.leg_length


def lod(armature, folder):
    (level,) = api.levels(armature, [10])["levels"]
    if level["meshes"] and level["actions"]:
        size = max(max(bpy.data.objects[name].dimensions) for name in level["meshes"])
        assert (
            level_error(armature, level, dict([next(iter(level["actions"].items()))]), 7)
            < 0.04 * size
        )


def crowd(armature, folder):
    bpy.context.scene.frame_end = 5
    api.crowd([armature], count=4)
    assert (
        sum(each.is_instance for each in bpy.context.evaluated_depsgraph_get().object_instances)
        == 4
    )


def face(armature, folder):
    """Any bone can be a control. This one gets the jaw's opening."""
    write_capture(folder / "face.csv")
    opening, rows = performance()[:, 3], range(0, 300, 23)
    path = armature.pose.bones[-1].path_from_id("scale")
    with (folder / "examples.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("frame", f"{path}[1]"), *((r, 1 + opening[r]) for r in rows)])
    action = bpy.data.actions[
        api.face(armature, folder / "face.csv", folder / "examples.csv")["action"]
    ]
    curve = next(
        each
        for slot in action.slots
        for each in curves_of(action, slot)
        if (each.data_path, each.array_index) == (path, 1)
    )
    frames = action.frame_range[0] + np.arange(len(opening)) / RATE * scene_rate()
    assert np.abs([curve.evaluate(frame) for frame in frames] - opening - 1).mean() < 0.06


TOOLS = (puppet, keys, hit, lod, crowd, face)
