"""Clips from other skeletons, characters with none, and stylised proportions."""

import bpy
import numpy as np
from posewright.addon.jobs.performances import load_performance
from posewright.addon.jobs.puppet import prepare
from posewright.addon.sample.figure import sample_body
from posewright.addon.scene.importing import main_armature, open_file
from posewright.addon.scene.rig import Rig
from posewright.core.motion import quaternions
from posewright.core.motion.arrays import UP, length
from posewright.core.motion.fingers import fingers
from posewright.core.motion.model import TRACKER_ROLES
from posewright.core.work import finish
from real_files import KNIGHT, VROID, real, vive

WALK = "mocap/cmu_60fps/16_15.bvh"


def solve(puppeteer, performance, take=None):
    finish(puppeteer.calibrate(performance.performer))
    body = puppeteer.body
    clip = body.adopt(finish(puppeteer.bake(take or performance.take, 30, "")))
    return clip, body.joints(body.posture(clip))


def test_the_knight_claps_and_keeps_his_feet_on_the_floor():
    open_file(real(KNIGHT))
    puppeteer = finish(prepare(Rig(main_armature())))
    body = puppeteer.body
    feet, hands = ([body.bones[f"{s}_{p}"] for s in ("left", "right")] for p in ("foot", "hand"))
    for name in ("squats1", "kicks", "walking"):
        performance = load_performance(vive(name))
        lowest = solve(puppeteer, performance)[1][:, feet, 2].min(axis=1)
        assert np.percentile(np.abs(lowest - body.joint("left_foot")[2]), 95) < 0.04

    clap = performance.take.with_roles(TRACKER_ROLES)[np.zeros(30, dtype=int)]
    clap.times[:] = np.arange(30) / 30
    left, right = clap.positions[0, 1:3]
    ahead = np.cross(left - right, (0, 0, 1)) / length(left - right)
    clap.positions[:, 1:3] = (left + right) / 2 + 0.35 * ahead - (0, 0, 0.2)
    inward = quaternions.about(UP, np.array([-np.pi / 2, np.pi / 2]))
    clap.rotations[:, 1:3] = quaternions.multiply(inward, clap.rotations[:, 1:3])
    joints = solve(puppeteer, performance, clap)[1]
    assert length(np.diff(joints[-1, hands], axis=0)) < 0.05


def test_a_character_with_no_clips_steps_and_has_relaxed_fingers():
    open_file(real(VROID))
    bpy.data.batch_remove(list(bpy.data.actions))
    puppeteer = finish(prepare(Rig(main_armature())))
    body = puppeteer.body
    clip, joints = solve(puppeteer, load_performance(vive("walking"), trackers=TRACKER_ROLES[:3]))
    assert np.ptp(joints[:, body.bones["left_foot"], 2]) > 0.04
    knuckle = fingers(body, "left")[2][0]
    assert 0.9 < abs(clip.rotations[-1, knuckle] @ body.skeleton.rest.rotations[0, knuckle]) < 0.995


def test_the_retarget_command_gives_a_character_new_clips(command, tmp_path):
    output = tmp_path / "out.blend"
    report = command("retarget", real(KNIGHT), "--clips", real(WALK), "--output", output)
    assert report["actions"] == ["16_15"]
    open_file(output)
    armature, places = bpy.data.objects[report["object"]], []
    for frame in (bpy.context.scene.frame_start, bpy.context.scene.frame_end):
        bpy.context.scene.frame_set(frame)
        places.append(np.array(armature.pose.bones["hips"].head))
    assert 1 < length(places[1] - places[0]) < 3  # four metres, on legs under half as long


def test_borrowing_adds_an_action_and_nothing_else(sample):
    before = set(bpy.data.user_map())
    path = real(WALK)
    bpy.ops.posewright.borrow_clips(directory=str(path.parent), files=[{"name": path.name}])
    assert {each.name for each in set(bpy.data.user_map()) - before} == {"16_15"}
    assert (bpy.context.object, bpy.context.scene.render.fps) == (sample, 30)
    assert len(sample.pose.bones) == len(sample_body().rig)
