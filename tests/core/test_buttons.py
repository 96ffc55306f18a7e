import copy
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from posewright.addon.sample.figure import sample_body
from posewright.addon.sample.gait import Score, perform
from posewright.addon.sample.motions import basic_clips, sample_clips, sample_take, take_of
from posewright.core.motion.arrays import length
from posewright.core.motion.kinematics import heads
from posewright.core.motion.model import CONTROLS, TRACKER_ROLES
from posewright.core.puppet.library import LibraryClip
from posewright.core.puppet.performer import find_performer
from posewright.core.puppet.puppeteer import Puppeteer
from posewright.core.puppet.settings import PuppetSettings
from posewright.core.work import finish

BODY = sample_body()
STILL = take_of(perform(Score(6, tpose=[(0.3, 1), (0.9, 0)]), "")).with_roles(TRACKER_ROLES[:3])
FEET = [BODY.bones["left_toe"], BODY.bones["right_toe"]]


@cache
def taught():
    own = [LibraryClip(clip) for clip in sample_clips()]
    own.append(LibraryClip(perform(Score(2, sit=[(0, 1)]), "Seated"), button="key_1"))
    return Puppeteer(BODY, own, PuppetSettings(), basic_clips()[len(sample_clips()) :])


def baked(take, **settings):
    puppeteer = copy.copy(taught())
    puppeteer.settings = PuppetSettings(**settings)
    finish(puppeteer.calibrate(find_performer(take)))
    return finish(puppeteer.bake(take, take.rate, ""))


def joints(take, **settings):
    return BODY.joints(BODY.posture(BODY.adopt(baked(take, **settings))))


def holding(control, value=1.0, take=STILL):
    controls = np.zeros((len(take), len(CONTROLS)))
    controls[(take.times > 1) & (take.times < 4.5), CONTROLS.index(control)] = value
    return replace(take, controls=controls)


def test_the_left_stick_walks_the_character_on_stepping_feet():
    at = joints(holding("left_stick_y"))
    assert at[-1, 0, 1] == pytest.approx(-4.6, abs=0.6)
    assert abs(at[-1, 0, 0]) < 0.3
    speeds = length(np.diff(at[60:130, FEET], axis=0)) * STILL.rate
    assert np.median(speeds.min(axis=1)) < 0.15
    assert speeds.max(axis=0).min() > 2


def test_the_right_stick_turns_on_the_spot():
    at = joints(holding("right_stick_x", 0.38))
    across = at[-1, BODY.bones["left_hand"]] - at[-1, BODY.bones["right_hand"]]
    assert np.arctan2(across[1], across[0]) == pytest.approx(-np.pi / 2, abs=0.2)
    assert length(at[-1, 0] - at[0, 0]) < 0.15


@pytest.mark.parametrize("solver", ["guided", "nearest"])
def test_a_button_favours_its_clips_while_it_is_held(solver):
    hips = joints(holding("key_1"), solver=solver)[:, 0, 2]
    assert hips[100] < 0.65 < 0.85 < hips[-1]


def test_mirror_swaps_the_sides():
    take = sample_take()
    plain, swapped = joints(take), joints(take, mirror=True)
    left, right = BODY.bones["left_hand"], BODY.bones["right_hand"]
    assert length(plain[:, left] * (-1, 1, 1) - swapped[:, right]).max() < 0.015


def test_travel_goes_where_it_is_told():
    take = sample_take()
    hips, root, none = (
        heads(BODY.rig, baked(take, travel=way)) for way in ("hips", "root", "none")
    )
    assert np.allclose(hips[:, 1:], root[:, 1:], atol=1e-5)
    assert np.allclose(hips[:, 0], 0)
    assert length(root[-1, 0]) > 1.5 > 0.4 > length(none[:, 1, :2]).max()


def test_looking_ahead_beats_the_live_solve():
    clip = perform(
        Score(8, 0.58, ahead=[(1.5, 0), (2.5, 1), (4, 0.9), (5, 0)], tpose=[(0.3, 1), (1, 0)]), ""
    )
    take, truth = take_of(clip).with_roles(TRACKER_ROLES[:3]), BODY.joints(BODY.posture(clip))
    live, ahead = joints(take), joints(take, look_ahead=True)
    assert length(ahead - truth).mean() < length(live - truth).mean()
    assert length(np.diff(ahead, 3, axis=0)).mean() < length(np.diff(live, 3, axis=0)).mean()
