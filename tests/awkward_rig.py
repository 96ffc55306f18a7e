"""A seeded armature with everything that trips up animation add-ons."""

import bpy
import numpy as np

MODES = ("QUATERNION", "AXIS_ANGLE", "XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX")
INHERITS = ("FULL", "FIX_SHEAR", "ALIGNED", "AVERAGE", "NONE", "NONE_LEGACY")
ROTATION = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}


def awkward_rig(seed, *, inherit=False, bones=16, frames=(1, 4, 9, 20)):
    random = np.random.default_rng(seed)
    data = bpy.data.armatures.new("Awkward")
    armature = bpy.data.objects.new("Awkward", data)
    bpy.context.collection.objects.link(armature)
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    made = []
    for number in range(bones):
        bone = data.edit_bones.new(f'뼈 "{number}"\\].x')
        bone.head, bone.tail = random.uniform(-40, 40, (2, 3))
        bone.roll = random.uniform(-3, 3)
        if number > 1:
            bone.parent = made[random.integers(max(number - 5, 0), number)]
            bone.use_connect = number % 5 == 0
        bone.use_local_location = number % 3 > 0
        if inherit:
            bone.use_inherit_rotation = bool(random.random() < 0.6)
            bone.inherit_scale = INHERITS[random.integers(6)]
        made.append(bone)
    bpy.ops.object.mode_set(mode="OBJECT")
    armature.scale, armature.rotation_euler = (0.01,) * 3, random.uniform(-3, 3, 3)
    armature.location = random.uniform(-2, 2, 3)
    for number, bone in enumerate(armature.pose.bones):
        bone.rotation_mode = MODES[number % len(MODES)]
        rotation = ROTATION.get(bone.rotation_mode, "rotation_euler")
        for frame in frames:
            bone.location, bone.scale = random.uniform(-9, 9, 3), random.uniform(0.8, 1.25, 3)
            setattr(bone, rotation, random.uniform(-2, 2, len(getattr(bone, rotation))))
            for name in ("location", rotation, "scale"):
                bone.keyframe_insert(name, frame=frame)
    bpy.context.view_layer.update()
    return armature


def shown_points(armature, frames):
    """(frames, bones, 2, 3): heads and tails in the world, by stepping Blender."""
    points = []
    for frame in frames:
        bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)
        world = armature.matrix_world
        points.append([(world @ bone.head, world @ bone.tail) for bone in armature.pose.bones])
    return np.array(points)


def curves(action):
    return list(action.layers[0].strips[0].channelbags[0].fcurves)
