from dataclasses import replace

import bpy
import numpy as np
import pytest
from posewright.addon.jobs.target import Target
from posewright.addon.sample.gait import Score, perform
from posewright.addon.scene.actions import curves_of
from posewright.addon.scene.importing import main_armature, open_file
from posewright.core.hits.anatomy import CHEST, FIRST_LEG, HEAD, LIMITS
from posewright.core.hits.footwork import ball_heights
from posewright.core.hits.reactions import estimate, push_of
from posewright.core.hits.reactor import Reactor
from posewright.core.hits.settings import Hit, HitSettings
from posewright.core.motion.arrays import length, on_ground
from posewright.core.work import finish
from real_files import KNIGHT, real


@pytest.fixture
def target(sample):
    return finish(Target(sample).prepare())


def reacted(target, *hits, action="Idle", masked=()):
    base = target.clip(bpy.data.actions[action])
    clip = target.reactor(HitSettings()).react(base, hits, masked).clip
    return base, clip, *(target.body.joints(target.body.posture(each)) for each in (base, clip))


@pytest.mark.parametrize("degrees", range(0, 360, 60))
def test_the_body_gives_way_steps_and_returns(target, degrees):
    direction, head = np.radians(degrees), target.body.bones["head"]
    (_, _, before, soft), (_, clip, _, hard) = (
        reacted(target, Hit(0.5, CHEST, direction, force)) for force in (400, 900)
    )
    pushed = [
        on_ground(each[18, head] - before[18, head]) / push_of(direction) for each in (soft, hard)
    ]
    assert abs(np.angle(pushed[1])) < np.pi / 4
    assert 0.02 < pushed[0].real < pushed[1].real
    assert np.allclose(hard[:16], before[:16], atol=1e-6)
    assert (
        np.ptp(hard[75:] - before[75:], axis=1).max()
        < 1e-4
        < 0.2
        < length(hard[-1, 0] - before[-1, 0])
    )
    heights, feet = (
        ball_heights(target.body, clip),
        [target.body.bones[f"{side}_foot"] for side in ("left", "right")],
    )
    planted = np.maximum(heights[1:], heights[:-1]) < 0.015
    assert length(np.diff(hard[:, feet, :2], axis=0))[planted].mean() * 30 < 0.02
    assert heights.min() > -0.01


def test_no_force_changes_nothing_and_a_mask_holds(target):
    base, clip, *_ = reacted(target, Hit(0.5, CHEST, 0, 0), action="Walk")
    assert np.array_equal(base.rotations, clip.rotations)
    arm = [target.bone(name) for name in ("upper_arm.R", "forearm.R")]
    base, clip, *_ = reacted(target, Hit(0.5, CHEST, 1, 900), masked=arm[:1])
    assert np.allclose(base.rotations[:, arm], clip.rotations[:, arm])


def test_a_flurry_stays_within_the_limits_and_is_repeatable(target):
    hits = [Hit(0.2 + 0.1 * number, HEAD, 0, 1400) for number in range(6)]
    base, clip, *_ = reacted(target, *hits)
    assert (length(target.anatomy.bends(base, clip)) < LIMITS)[:, :FIRST_LEG].all()
    assert np.array_equal(clip.rotations, reacted(target, *hits[::-1])[1].rotations)


def test_a_clip_is_read_matched_and_ranked_before_physics(target):
    flinch = perform(Score(1, bow=[(0.2, 0), (0.4, 0.4), (0.9, 0)]), "Hit")
    cause = estimate(target.anatomy, flinch)
    assert (abs(cause.direction), cause.onset) == pytest.approx((np.pi, 0.2), abs=0.08)
    reactor = Reactor(target.anatomy, target.own_shapes, HitSettings(), 30, [(flinch, cause)])
    hit, base = Hit(0.3, CHEST, np.pi, 600), target.clip(bpy.data.actions["Idle"])
    played = [
        reactor.react(base, [each]).played[0]
        for each in (hit, replace(hit, choice=2), replace(hit, direction=0))
    ]
    assert [name[:3] for name in played] == ["Hit", "phy", "phy"]


def test_the_knight_is_felled_and_gets_up(command, tmp_path):
    command(
        "hit",
        real(KNIGHT),
        "--action",
        "Idle",
        "--hit",
        "0.3,chest,0,2500",
        "--output",
        tmp_path / "out.blend",
    )
    scene, heights = bpy.context.scene, []
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        heights.append(main_armature().pose.bones["head"].head.z)
    assert min(heights) < 0.5 * heights[0]
    assert heights[-1] == pytest.approx(heights[0], abs=0.05)


def test_editing_a_hit_replaces_its_result(sample):
    bpy.context.scene.frame_set(20)
    bpy.ops.posewright.add_hit()
    bpy.ops.posewright.measure_shapes()
    count, hit = len(bpy.data.actions), sample.posewright.hits.hits[0]
    hit.direction = np.pi / 2
    bpy.context.scene.frame_set(90)
    assert len(bpy.data.actions) == count
    assert sample.pose.bones["hips"].head.x < -0.1
    hit.frame = 500
    assert "outside" in hit.played


def test_an_edit_sees_what_was_done_to_the_base_and_the_rig(sample):
    bpy.context.scene.frame_set(20)
    bpy.ops.posewright.add_hit()
    setup, bones = sample.posewright.hits, sample.pose.bones
    curves = curves_of(setup.base, setup.base.slots[0])
    for key in next(c for c in curves if c.data_path.endswith('head"].scale')).keyframe_points:
        key.co.y = 2
    setup.hits[0].force = 700
    bpy.context.scene.frame_set(5)
    assert bones["head"].scale.x == pytest.approx(2)
    bones["chest"].rotation_mode = "XYZ"
    setup.hits[0].force = 800
    bpy.context.scene.frame_set(25)
    assert abs(bones["chest"].rotation_euler.x) > 0.03


def test_a_game_set_and_clear_refusals(command, tmp_path):
    flags = "hit", real(KNIGHT), "--action", "Idle", "--output", tmp_path / "set.glb"
    for hit, words in (
        ("0.1,tail,0,500", 'no bone "tail"'),
        ("9,chest,0,500", "outside"),
        ("0,head,0,1e9", "10000 N"),
    ):
        assert words in command(*flags, "--hit", hit, fails=True)
    names = command(*flags, "--set", "--directions", 2, "--forces", 900)["actions"]
    open_file(tmp_path / "set.glb")
    assert (
        sorted(bpy.data.actions.keys())
        == sorted(names)
        == [f"Hit_{part}_{turn}_900N" for part in ("chest", "head") for turn in ("000", "180")]
    )
    bpy.context.scene.frame_set(50)
    assert main_armature().pose.bones["root"].head.length > 0.1
