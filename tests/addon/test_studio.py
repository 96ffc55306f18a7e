import json
import time
from dataclasses import replace

import bpy
import numpy as np
import pytest
from posewright.addon.jobs.live import start_puppet
from posewright.addon.jobs.performances import Performance
from posewright.addon.jobs.puppet import bake
from posewright.addon.live import session
from posewright.addon.sample.motions import sample_take
from posewright.addon.scene.importing import clear_scene, main_armature, open_file
from posewright.addon.settings import takes
from posewright.addon.settings.presets import as_data
from posewright.core.errors import DeviceError
from posewright.core.formats.takes import TakeSettings, read_take
from posewright.core.motion.model import CONTROLS
from posewright.core.puppet.performer import find_performer
from posewright.core.work import finish
from real_files import QUATERNIUS, VROID, real
from vmc_packets import free_port, message, packets_of, send

TAKE = sample_take()


def tick_until(condition, each=lambda: None):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        each()
        time.sleep(0.01)
        session.tick()


@pytest.fixture
def live(sample):
    """Puppet on VMC, calibrated. Gives the port."""
    setup = sample.posewright.puppet
    setup.source, setup.port, setup.solver = "VMC", free_port(), "nearest"
    bpy.context.scene.posewright.countdown = 0
    finish(start_puppet(sample))
    driver, first = session.links["puppet"].driver, next(packets_of(TAKE))
    tick_until(lambda: driver.is_driving, lambda: send(setup.port, first))
    return setup.port


def record(port, rows=150):
    """Pressing the controller's button. The viewport stalls for the whole take."""
    first = next(packets_of(TAKE))
    send(port, message("/VMC/Ext/Con", 1, "ClickBbutton", 0, 0, 0, 0.0, 0.0, 0.0).dgram, first)
    tick_until(lambda: session.recorder.state.startswith("Recording,"))
    time.sleep(0.1)
    for packet in packets_of(TAKE[:rows], start=100):
        send(port, packet)
        time.sleep(0.003)
    time.sleep(0.2)


def test_a_vmc_take_becomes_an_action_and_the_list_works_on_it(sample, live):
    studio = bpy.context.scene.posewright
    record(live)
    bpy.ops.posewright.record()
    tick_until(lambda: studio.takes and studio.takes[0].action)
    bpy.ops.posewright.stop()
    entry = studio.takes[0]
    raw = read_take(takes.path_of(entry), TakeSettings())[0]
    assert raw.roles == TAKE.roles
    assert np.allclose(raw.positions, TAKE.positions[:150], atol=1e-4)

    entry.name = 'Best "one"'
    assert entry.action.name == entry.name
    first = entry.action
    bpy.ops.posewright.solve_take()
    assert entry.action != first
    bpy.ops.posewright.key_take()
    assert sample.animation_data.action.posewright.source == entry.action
    bpy.ops.posewright.replay_take()
    assert sample.animation_data.action == entry.action
    bpy.ops.posewright.push_take()
    assert sample.animation_data.nla_tracks[0].strips[0].action == entry.action
    path = takes.path_of(entry)
    bpy.ops.posewright.delete_take()
    assert path.exists()
    assert not studio.takes
    assert not takes.lost()


def test_a_lost_source_ends_the_take_with_what_there_is(live):
    record(live, 60)
    session.links["puppet"].feed._child.kill()
    with pytest.raises(DeviceError):
        tick_until(lambda: False)
    assert bpy.context.scene.posewright.takes[0].action


def test_an_unsaved_take_is_offered_back_until_it_is_saved(live, tmp_path):
    record(live, 60)
    clear_scene()
    assert len(takes.lost()) == 1
    bpy.ops.posewright.recover_takes()
    bpy.ops.posewright.add_sample()
    bpy.context.object.posewright.puppet.solver = "nearest"
    bpy.ops.posewright.solve_take()
    assert bpy.context.scene.posewright.takes[0].action
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    clear_scene()
    assert not takes.lost()


def test_a_saved_calibration_serves_the_next_start_in_another_file(sample, live, tmp_path):
    session.stop()
    bpy.data.actions["Run"].posewright.button = "key_2"
    bpy.ops.posewright.save_preset(filepath=str(tmp_path / "me"))
    clear_scene()
    bpy.ops.posewright.add_sample()
    bpy.ops.posewright.load_preset(filepath=str(tmp_path / "me.json"))
    assert bpy.data.actions["Run"].posewright.button == "key_2"
    finish(start_puppet(bpy.context.object))
    driver, walking = session.links["puppet"].driver, next(packets_of(TAKE[140:]))
    tick_until(lambda: driver.is_driving, lambda: send(live, walking))
    assert driver.state == "Calibrated in a T-pose"
    assert driver.performer.tracked.sum() == 6


def test_a_damaged_preset_changes_nothing(sample, tmp_path):
    path = tmp_path / "me.json"
    bpy.ops.posewright.save_preset(filepath=str(path))
    before, data = as_data(sample.posewright), json.loads(path.read_text())
    data["bones"]["hips"], data["puppet"]["style"] = "other", "much"
    path.write_text(json.dumps(data))
    with pytest.raises(RuntimeError, match="damaged"):
        bpy.ops.posewright.load_preset(filepath=str(path))
    assert as_data(sample.posewright) == before


def test_the_network_needs_online_access(sample):
    setup = sample.posewright.puppet
    setup.source, setup.listen_everywhere = "VMC", True
    assert not bpy.app.online_access
    with pytest.raises(DeviceError, match="Online Access"):
        finish(start_puppet(sample))


def test_hair_is_left_to_other_addons():
    open_file(real(VROID))
    armature = main_armature()
    armature.posewright.puppet.source, armature.posewright.puppet.solver = "SAMPLE", "nearest"
    finish(start_puppet(armature))
    hair = next(bone for bone in armature.pose.bones if "hair" in bone.name.lower())
    hair.location = (0.25, 0, 0)
    session.tick()
    session.stop()
    assert hair.location.x == 0.25


def test_trigger_and_grip_curl_the_fingers():
    open_file(real(QUATERNIUS), 30)
    armature, controls = main_armature(), np.zeros((3, len(CONTROLS)))
    armature.posewright.puppet.solver = "nearest"
    controls[1, CONTROLS.index("left_trigger")] = controls[2, CONTROLS.index("left_grip")] = 1
    for action in bpy.data.actions:
        action.posewright.ticked = "TPose" in action.name
    take = replace(TAKE[:3], controls=controls)
    armature.posewright.puppet.smoothing = 0
    finish(bake(armature, Performance("Fist", take, find_performer(take))))
    bones, reaches = armature.pose.bones, []
    for frame in (1, 2, 3):
        bpy.context.scene.frame_set(frame)
        reaches.append(
            [
                (bones[f"DEF-f_{name}.03.L"].tail - bones["DEF-hand.L"].head).length
                for name in ("index", "ring")
            ]
        )
    assert (np.divide(reaches[1:], reaches[0]) < 0.7).tolist() == [[True, False], [False, True]]


def test_the_character_starts_where_its_root_was_put(sample):
    sample.animation_data.action = None
    sample.posewright.puppet.solver = "nearest"
    root = sample.pose.bones["root"]
    root.matrix = (
        root.matrix.Translation((2, 1, 0)) @ root.matrix.Rotation(np.pi / 2, 4, "Z") @ root.matrix
    )
    bpy.context.view_layer.update()
    bpy.ops.posewright.bake()
    bpy.context.scene.frame_set(1)
    assert sample.pose.bones["hand.L"].head[:2] == pytest.approx((2, 1.7), abs=0.08)
