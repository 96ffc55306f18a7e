from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from posewright.addon.sample.figure import sample_body
from posewright.addon.sample.gait import Score, perform
from posewright.addon.sample.motions import basic_clips, sample_clips, sample_take, take_of
from posewright.core.motion import quaternions, transforms
from posewright.core.motion.arrays import LEFT, UP, cross, dot, length
from posewright.core.motion.humanoid import Humanoid
from posewright.core.motion.ik import Limbs
from posewright.core.motion.model import TRACKER_ROLES, Clip
from posewright.core.motion.mounts import STANDARD_MOUNTS
from posewright.core.motion.retarget import retarget
from posewright.core.puppet.calibration import Calibration
from posewright.core.puppet.fitting import Fitting
from posewright.core.puppet.library import LibraryClip
from posewright.core.puppet.performer import find_performer
from posewright.core.puppet.puppeteer import Puppeteer
from posewright.core.puppet.settings import PuppetSettings
from posewright.core.work import finish

BODY, TAKE = sample_body(), sample_take()
THREE = TAKE.with_roles(TRACKER_ROLES[:3])
LIMBS = Limbs(BODY).bones
HANDS, FEET = LIMBS[:2, 2], LIMBS[2:, 2]
START = [(0.5, 1), (1.2, 0)]


def lying():
    clip = sample_clips()[0].copy()
    clip.rotations[:, 0] = quaternions.multiply(quaternions.about(LEFT, -1.5), clip.rotations[:, 0])
    clip.translations[:, 0, 2] = 0.15
    return replace(clip, name="Death")


def on_the_spot():
    clip = perform(Score(1.1, ahead=[(0, 1.0)]), "Walk")
    clip.translations[:, 0, :2] = 0
    return clip


@cache
def puppeteer_of(game=False):
    if game:
        clips = sample_clips()[0], on_the_spot(), lying()
        return Puppeteer(BODY, [LibraryClip(clip) for clip in clips], PuppetSettings())
    own = [LibraryClip(clip) for clip in sample_clips()]
    return Puppeteer(BODY, own, PuppetSettings(), basic_clips()[len(own) :])


def solved(take, game=False):
    puppeteer = puppeteer_of(game)
    finish(puppeteer.calibrate(find_performer(take)))
    posture = BODY.posture(BODY.adopt(puppeteer.tick(take)))
    return posture, BODY.joints(posture)


def test_a_pose_never_depends_on_later_rows():
    assert np.allclose(solved(THREE[:150])[1], solved(THREE)[1][:150], atol=1e-4)


@pytest.mark.parametrize(("take", "ends"), [(THREE, HANDS), (TAKE, LIMBS[:, 2])])
def test_tracked_limbs_are_on_target_in_the_same_frame(take, ends):
    targets = Calibration(BODY, find_performer(take)).targets(take).positions
    assert length(solved(take)[1][:, ends] - targets[:, [1, 2, 4, 5][: len(ends)]]).max() < 0.01


def test_knees_and_elbows_fold_one_way_and_never_flip():
    posture, joints = solved(THREE)
    bones = np.diff(joints[:, LIMBS], axis=2)
    hinges = np.einsum("flij,lj->fli", posture.turns[:, LIMBS[:, 0]], [-UP, UP, LEFT, LEFT])
    assert dot(cross(bones[:, :, 0], bones[:, :, 1]), hinges).min() > -1e-3
    assert dot(hinges[1:], hinges[:-1]).min() > np.cos(0.5)


def test_at_full_style_the_pose_before_ik_is_one_of_the_animators_frames(monkeypatch):
    monkeypatch.setattr(Fitting, "fit", lambda *_: None)
    puppeteer = puppeteer_of()
    monkeypatch.setattr(puppeteer, "settings", PuppetSettings(style=1))
    for row in (60, 140, 245):
        finish(puppeteer.calibrate(find_performer(THREE)))
        pose = BODY.adopt(puppeteer.tick(THREE[row : row + 1]))
        frame = puppeteer.library.poses[puppeteer.solver.found]
        assert np.allclose(pose[:, 1:].matrices(), frame[:, 1:].matrices(), atol=1e-4)


def test_turning_the_head_neither_swings_the_body_nor_moves_the_feet():
    take = take_of(perform(Score(5, tpose=START), "")).with_roles(TRACKER_ROLES[:3])
    look = quaternions.about(UP, 1.1 * np.sin(np.clip(take.times - 2, 0, None) * 2))
    take.rotations[:, 0] = quaternions.multiply(look, take.rotations[:, 0])
    take.positions[:, 0] += quaternions.rotate(look, STANDARD_MOUNTS[0]) - STANDARD_MOUNTS[0]
    posture, joints = solved(take)
    assert np.abs(transforms.yaw_of(posture.turns[60:, 0])).max() < 0.25
    assert length(joints[60:, FEET] - joints[60, FEET]).max() < 0.04


def test_clips_that_run_on_the_spot_give_steps_and_a_death_clip_is_never_used():
    walk = perform(Score(7, tpose=START, ahead=[(1.3, 0), (2.3, 1.0)]), "")
    _, joints = solved(take_of(walk).with_roles(TRACKER_ROLES[:3]), game=True)
    puppeteer = puppeteer_of(True)
    assert "Death" not in {puppeteer.library.origin(each)[0] for each in puppeteer.solver.found}
    assert joints[:, 0, 2].min() > 0.75
    strides = np.diff(joints[75:, FEET, 1], axis=1)[:, 0]
    assert (np.diff(np.sign(strides)) != 0).sum() >= 6
    assert np.abs(strides).max() > 0.3


@pytest.mark.parametrize("motion", ["crouch", "sit", "jump"])
def test_crouching_sitting_and_jumping_are_followed(motion):
    curves = {motion: [(1.5, 0), (3, 0.9)]}
    if motion == "jump":
        dips = [(1.4, 0), (1.85, 0.45), (2.1, 0), (2.5, 0), (2.7, 0.3), (3.2, 0)]
        curves = {"crouch": dips, "jump": [(2, 0), (2.3, 0.3), (2.6, 0)]}
    clip = perform(Score(4, tpose=START, **curves), "")
    _, joints = solved(take_of(clip).with_roles(TRACKER_ROLES[:3]))
    truth = BODY.joints(BODY.posture(clip))
    assert length(joints - truth).mean() < 0.04
    assert np.abs(joints - truth)[:, 0, 2].max() < 0.3 * np.ptp(truth[:, 0, 2])


def test_a_lost_tracker_is_filled_in_and_returns_without_a_jump():
    take = TAKE[np.arange(len(TAKE))]
    take.positions[125:170, [1, 4]] = take.rotations[125:170, [1, 4]] = np.nan
    gappy, whole = solved(take)[1], solved(TAKE)[1]
    assert length(gappy - whole)[125:170, [HANDS[0], FEET[0]]].mean() < 0.2
    steps = [length(np.diff(each[120:190], axis=0)).max() for each in (gappy, whole)]
    assert steps[0] < 1.5 * steps[1]


def test_a_seated_tpose_calibrates_as_a_standing_one_does():
    clip = perform(Score(5, tpose=START, sit=[(1.5, 1), (3, 0)]), "")
    _, joints = solved(take_of(clip).with_roles(TRACKER_ROLES[:3]))
    assert joints[:, 0, 2][[0, -1]] == pytest.approx(clip.translations[[0, -1], 0, 2], abs=0.08)


def test_retargeting_to_short_legs_keeps_planted_feet_planted():
    translations = BODY.rig.rest.translations.copy()
    translations[:, [BODY.bone_map[f"{side}_shin"] for side in ("left", "right")]] /= 2
    translations[:, 0, 2] -= 0.2
    rig = replace(BODY.rig, rest=replace(BODY.rig.rest, translations=translations))
    short, clip = Humanoid(rig, BODY.bone_map, rig.rest), Clip.joined(sample_clips()[1:2])
    theirs, mine = (
        body.joints(body.posture(each))[:, FEET]
        for body, each in ((BODY, clip), (short, retarget(clip, BODY, short)))
    )
    still = length(np.diff(theirs, axis=0)) < 1e-4
    assert still.mean() > 0.4
    assert length(np.diff(mine, axis=0))[still].max() < 1e-3
