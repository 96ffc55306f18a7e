import bpy
import numpy as np
import pytest
from awkward_rig import awkward_rig, curves, shown_points
from posewright.addon.scene.actions import assign, frames_of, set_scene_rate
from posewright.addon.scene.clips import read_clip, write_clip
from posewright.addon.scene.curves import sample_curves
from posewright.addon.scene.rig import Rig
from posewright.core.motion import quaternions, transforms
from posewright.core.motion.kinematics import tails, to_world
from posewright.core.motion.model import Clip
from posewright.core.work import finish

TENTH_MM = 1e-4


def points(rig, clip):
    world = to_world(rig.skeleton, clip)
    return np.stack([transforms.positions(world), tails(rig.skeleton, world)], axis=2)


def read_as_shown(armature, frames=None):
    rig, action = Rig(armature), armature.animation_data.action
    frames = frames_of(action, 0.5) if frames is None else frames
    clip = finish(read_clip(rig, action, frames))
    assert np.abs(points(rig, clip) - shown_points(armature, frames)).max() < TENTH_MM
    return rig, clip


@pytest.mark.parametrize("inherit", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_reading_and_writing_agree_with_blender(seed, inherit):
    set_scene_rate(30000 / 1001)
    armature = awkward_rig(seed, inherit=inherit)
    modes = [bone.rotation_mode for bone in armature.pose.bones]
    rig, clip = read_as_shown(armature)
    action = finish(write_clip(rig, clip, 101))
    assign(armature, action, action.slots[0])
    shown = shown_points(armature, 101 + np.arange(len(clip)) / 2)
    assert np.abs(shown - points(rig, clip)).max() < TENTH_MM
    assert [bone.rotation_mode for bone in armature.pose.bones] == modes
    assert {curve.group.name for curve in curves(action)} == set(rig.skeleton.names)


def test_constraints_and_drivers_are_read_without_touching_the_scene():
    armature = awkward_rig(0)
    bones = armature.pose.bones
    follow = bones[6].constraints.new("DAMPED_TRACK")
    follow.target, follow.subtarget = armature, bones[0].name
    variable = follow.driver_add("influence").driver.variables.new()
    variable.targets[0].id, variable.targets[0].data_path = (
        armature,
        bones[0].path_from_id() + ".scale[0]",
    )
    armature.animation_data.drivers[0].driver.type = "SUM"
    action = armature.animation_data.action
    bpy.context.scene.frame_set(7)
    counts = len(bpy.data.objects), len(bpy.data.scenes), len(bpy.data.armatures)
    finish(read_clip(Rig(armature), action))
    assert (len(bpy.data.objects), len(bpy.data.scenes), len(bpy.data.armatures)) == counts
    assert (bpy.context.scene.frame_current, action.use_fake_user) == (7, False)
    read_as_shown(armature)


def test_motion_of_the_object_is_read():
    armature = awkward_rig(1)
    for frame, place in ((1, 0), (20, 2)):
        armature.location.x = armature.rotation_euler.z = place
        armature.keyframe_insert("location", frame=frame)
        armature.keyframe_insert("rotation_euler", frame=frame)
    bpy.context.view_layer.update()
    read_as_shown(armature)


def test_the_armatures_own_slot_is_read_and_nla_is_not():
    other, armature = awkward_rig(2), awkward_rig(3)
    expected = shown_points(armature, [5])
    action, rig = armature.animation_data.action, Rig(armature)
    action.slots.new("OBJECT", "Another")
    assign(armature, other.animation_data.action, other.animation_data.action_slot)
    armature.animation_data.nla_tracks.new().strips.new("Strip", 1, other.animation_data.action)
    clip = finish(read_clip(rig, action, np.array([5.0])))
    assert np.abs(points(rig, clip) - expected).max() < TENTH_MM


def test_every_kind_of_curve_is_sampled_as_blender_does():
    found, random = curves(awkward_rig(4).animation_data.action), np.random.default_rng(0)
    for curve in found:
        for key in curve.keyframe_points:
            key.interpolation = random.choice(["CONSTANT", "LINEAR", "BEZIER", "BEZIER", "BEZIER"])
            key.handle_left_type = key.handle_right_type = "FREE"
            key.handle_left = key.co[0] - random.uniform(0, 9), random.normal()
            key.handle_right = key.co[0] + random.uniform(0, 9), random.normal()
    found[0].modifiers.new("CYCLES")
    found[1].extrapolation = "LINEAR"
    found[2].keyframe_points[1].interpolation = "BOUNCE"
    found[3].keyframe_points.clear()
    frames = np.arange(-3, 25, 0.2)
    expected = [[curve.evaluate(frame) for curve in found] for frame in frames]
    assert np.allclose(sample_curves(found, frames), expected, atol=2e-3)


def test_written_rotations_never_jump():
    rig = Rig(awkward_rig(5))
    axes = np.random.default_rng(0).normal(size=(len(rig.skeleton), 3))
    spin = quaternions.from_vector(np.linspace(0, 8, 800)[:, None, None] * axes)
    rest = rig.skeleton.rest[np.zeros(800, dtype=int)]
    flips = np.where(np.arange(800) % 3, 1, -1)[:, None, None]
    clip = Clip(rest.translations, quaternions.multiply(rest.rotations, spin) * flips, rest.scales)
    assert np.abs(np.diff(rig.to_values(clip)[1:], axis=0)).max() < np.pi / 2


def test_a_cancelled_write_leaves_no_action():
    rig = Rig(awkward_rig(6))
    work = write_clip(rig, rig.skeleton.rest, 1)
    next(work)
    work.close()
    assert len(bpy.data.actions) == 1
