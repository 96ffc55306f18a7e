from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from posewright.addon.sample.figure import sample_body
from posewright.addon.sample.motions import sample_clips, sample_take
from posewright.core.devices.replay import Replay
from posewright.core.errors import SettingError, TrackingError
from posewright.core.motion import quaternions
from posewright.core.motion.arrays import UP, length, unit
from posewright.core.motion.humanoid import Humanoid
from posewright.core.motion.kinematics import heads
from posewright.core.motion.model import TRACKER_ROLES, Clip
from posewright.core.puppet.calibration import Calibration
from posewright.core.puppet.library import Library, LibraryClip
from posewright.core.puppet.performer import find_performer
from posewright.core.puppet.puppeteer import Puppeteer
from posewright.core.puppet.roles import FEET, HANDS, WAIST, tracked_bones
from posewright.core.puppet.search import PoseSearch
from posewright.core.puppet.settings import PuppetSettings
from posewright.core.work import finish

BODY, TAKE = sample_body(), sample_take()
CLIPS = [LibraryClip(clip) for clip in sample_clips()]
solvers = pytest.mark.parametrize("solver", ["nearest", "guided"])


@cache
def trained(**settings):
    return Puppeteer(BODY, CLIPS, PuppetSettings(**settings))


def puppeteer_for(take, **settings):
    puppeteer = trained(**settings)
    finish(puppeteer.calibrate(find_performer(take)))
    return puppeteer


def joints(take, **settings):
    return heads(BODY.rig, puppeteer_for(take, **settings).tick(take))


def targets(take, body=BODY):
    return Calibration(body, find_performer(take)).targets(take).positions


def test_the_search_is_the_best_over_all_turns_and_slides():
    random = np.random.default_rng(1)
    poses, wanted = random.normal(size=(30, 6, 3)), random.normal(size=(10, 6, 3)) + 5
    seen = random.random((10, 6)) < 0.8
    turns = quaternions.to_matrix(quaternions.about(UP, np.linspace(0, 2 * np.pi, 3600)))
    for row, (pose, slide, yaw, miss) in enumerate(
        zip(*PoseSearch(poses)(wanted, seen), strict=True)
    ):
        misses = (poses[:, None] @ turns.mT - wanted[row])[:, :, seen[row]]
        misses[..., :2] -= misses[..., :2].mean(axis=2, keepdims=True)
        placed = quaternions.rotate(quaternions.about(UP, yaw), poses[pose]) + (
            slide.real,
            slide.imag,
            0,
        )
        cost = ((placed - wanted[row])[seen[row]] ** 2).sum()
        assert miss**2 == pytest.approx(cost)
        assert cost == pytest.approx((misses**2).sum(axis=(2, 3)).min(), abs=1e-4)


def test_a_tpose_calibrates_trackers_however_they_are_mounted_and_wherever_one_stands():
    random = np.random.default_rng(2)
    room = quaternions.about(UP, 2.0)
    mounts = unit(random.normal(size=(6, 4)))
    shifts = np.vstack([np.zeros((3, 3)), random.uniform(-0.05, 0.05, (3, 3))])
    positions = TAKE.positions + quaternions.rotate(TAKE.rotations, shifts)
    odd = replace(
        TAKE,
        positions=quaternions.rotate(room, positions) + (3, -1, 0),
        rotations=quaternions.multiply(room, quaternions.multiply(TAKE.rotations, mounts)),
    )
    assert np.allclose(targets(odd)[:, :6], targets(TAKE)[:, :6], atol=0.01)


def test_a_take_without_a_tpose_is_sized_by_head_height():
    late = TAKE[40:]
    assert not find_performer(late).posed
    assert length(targets(late) - targets(TAKE)[40:])[:, :6].mean() < 0.03


def test_travel_scales_with_the_legs_and_reach_with_the_arms():
    translations = BODY.rig.rest.translations.copy()
    translations[
        :, [BODY.bone_map[f"{s}_{p}"] for s in ("left", "right") for p in ("shin", "foot")]
    ] /= 2
    translations[:, 0, 2] -= 0.415
    rig = replace(BODY.rig, rest=replace(BODY.rig.rest, translations=translations))
    short, tall = targets(TAKE, Humanoid(rig, BODY.bone_map, rig.rest)), targets(TAKE)
    assert np.allclose(
        short[:, WAIST] - short[0, WAIST], (tall[:, WAIST] - tall[0, WAIST]) / 2, atol=0.03
    )
    assert np.allclose(np.diff(short[:, HANDS], axis=1), np.diff(tall[:, HANDS], axis=1), atol=0.03)
    assert short[:, FEET, 2].min() > 0.079


def test_hands_and_feet_land_on_their_targets():
    ends = [BODY.rig.names.index(name) for name in ("hand.L", "hand.R", "foot.L", "foot.R")]
    misses = length(
        joints(TAKE, solver="nearest", smoothing=0)[:, ends] - targets(TAKE)[:, HANDS + FEET]
    )
    assert np.median(misses) < 1e-4
    assert misses.mean() < 0.005


@solvers
def test_one_row_at_a_time_gives_what_a_bake_gives(solver):
    puppeteer = puppeteer_for(TAKE, solver=solver)
    live = Clip.joined([puppeteer.tick(TAKE[row : row + 1]) for row in range(120)])
    assert np.allclose(heads(BODY.rig, live), joints(TAKE, solver=solver)[:120], atol=1e-4)


@solvers
def test_the_result_does_not_depend_on_the_rate(solver):
    assert (
        length(joints(TAKE.resampled(90), solver=solver)[::3] - joints(TAKE, solver=solver)).mean()
        < 0.012
    )


@solvers
@pytest.mark.parametrize("count", [3, 4, 5, 6])
def test_any_set_of_trackers_works(solver, count):
    take = TAKE.with_roles(TRACKER_ROLES[:count])
    assert length(joints(take, solver=solver) - joints(TAKE, solver=solver)).mean() < 0.07


@solvers
@pytest.mark.parametrize("lost", [[0], [1], [3, 4], [0, 1, 2, 3, 4, 5]])
def test_lost_tracking_never_reaches_the_pose_and_leaves_no_trace(solver, lost):
    positions, rotations = TAKE.positions.copy(), TAKE.rotations.copy()
    positions[50:70, lost] = rotations[50:70, lost] = np.nan
    gappy = joints(replace(TAKE, positions=positions, rotations=rotations), solver=solver)
    assert np.isfinite(gappy).all()
    assert np.allclose(gappy[150:], joints(TAKE, solver=solver)[150:], atol=0.005)


def test_a_take_that_never_has_both_hands_is_refused():
    with pytest.raises(TrackingError, match="head and both hands"):
        find_performer(TAKE.with_roles(["head", "left_hand"]))


def test_the_library_takes_any_mix_of_picks():
    walk = sample_clips()[1]

    def frames(pinned=(), barred=(), **settings):
        return Library(
            BODY, [LibraryClip(walk, pinned, barred)], PuppetSettings("nearest", **settings)
        ).frame_of.tolist()

    assert frames([7, 9], interval=0, minima=False) == [7, 9]
    assert frames([7], [99], interval=3.3, minima=False) == [0, 7, 198]
    assert 4 < len(frames(interval=0)) < 20
    with pytest.raises(SettingError, match="library is empty"):
        frames(interval=0, minima=False)


def test_library_poses_stand_over_the_origin():
    library = Library(BODY, CLIPS, PuppetSettings())
    assert np.allclose(library.joints[:, tracked_bones(BODY)[WAIST], :2], 0)
    assert np.allclose(heads(BODY.skeleton, library.poses)[:, : len(BODY.frame)], library.joints)


def test_a_replay_hands_out_every_row_on_time():
    now = [100.0]
    replay = Replay(TAKE[:7], "", lambda: now[0])
    counts = []
    while (rows := replay.poll()) is not None:
        counts.append(len(rows))
        now[0] += 0.1
    assert counts == [1, 3, 3]
