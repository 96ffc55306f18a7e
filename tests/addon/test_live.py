import bpy
import numpy as np
import posewright
import pytest
from posewright.addon.jobs.live import start_puppet
from posewright.addon.jobs.puppet import poser_for, prepare
from posewright.addon.live import session
from posewright.addon.live.body import BodyDriver
from posewright.addon.sample.motions import sample_take
from posewright.addon.scene.importing import clear_scene
from posewright.addon.scene.rig import Rig
from posewright.core.errors import DeviceError, RigError
from posewright.core.motion.model import TRACKER_ROLES, Take
from posewright.core.work import finish


def hand_height(armature):
    bpy.context.view_layer.update()
    return armature.pose.bones["hand.L"].head.z


@pytest.fixture
def running(sample):
    bpy.context.scene.frame_set(1)
    finish(start_puppet(sample))
    session.tick()
    return sample


def test_a_tick_poses_the_armature_and_stop_gives_the_pose_back(running):
    assert hand_height(running) == pytest.approx(1.41, abs=0.02)
    session.stop()
    assert hand_height(running) < 1
    assert session.abandon not in bpy.app.handlers.undo_pre


def test_a_renamed_armature_goes_on_and_a_deleted_one_ends_the_session(running):
    driver, rows = session.links["puppet"].driver, sample_take()
    running.name = "Other"
    driver.drive(rows[1:2])
    bpy.data.objects.remove(running)
    session.links["puppet"].feed.poll = lambda: rows[2:3]
    with pytest.raises(RigError, match="deleted"):
        session.tick()
    assert not session.links


def test_loading_a_file_or_disabling_the_addon_ends_the_session(running):
    posewright.unregister()
    assert not session.links
    posewright.register()
    finish(start_puppet(running))
    clear_scene()
    assert not session.links


def test_with_no_runtime_the_user_reads_why(sample, monkeypatch, tmp_path):
    monkeypatch.setenv("XR_RUNTIME_JSON", str(tmp_path / "none.json"))
    sample.posewright.puppet.source = "OPENXR"
    with pytest.raises(DeviceError, match="OpenXR"):
        finish(start_puppet(sample))
    assert not session.links


def test_live_play_starts_from_head_height_and_takes_a_held_tpose(sample):
    sample.posewright.puppet.solver = "nearest"
    rig, take = Rig(sample), sample_take()
    puppeteer = finish(prepare(rig))
    driver = BodyDriver(poser_for(rig, puppeteer)[0], puppeteer, list(TRACKER_ROLES), None)
    rows = take[np.array([100] * 30 + [0] * 60)]
    rows = Take(rows.roles, np.arange(90) / 30, rows.positions, rows.rotations)
    states = []
    for row in range(len(rows)):
        driver.drive(rows[row : row + 1])
        states.append(driver.state)
    assert (states[55], states[-1]) == ("Hold a T-pose to calibrate", "Calibrated in a T-pose")
    assert driver.seen == dict.fromkeys(take.roles, True)
