import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from posewright.addon.sample.figure import sample_body
from posewright.addon.sample.motions import sample_clips, sample_take, take_of
from posewright.core.devices.capture import Capture
from posewright.core.devices.placing import guess_roles
from posewright.core.devices.recentring import Recentring
from posewright.core.devices.replay import Replay
from posewright.core.devices.vmc import VMCListener, VMCReader
from posewright.core.devices.vmc_out import VMCSender
from posewright.core.errors import DeviceError
from posewright.core.formats.takes import TakeSettings, read_take
from posewright.core.motion import quaternions, transforms
from posewright.core.motion.arrays import UP, length
from posewright.core.motion.model import CONTROLS, TRACKER_ROLES, Take
from real_files import vive
from vmc_packets import free_port, message, packets_of, send

TAKE = sample_take()
PACKET = next(packets_of(TAKE))


def test_six_trackers_without_roles_get_them_and_keep_their_clock():
    port = free_port()
    capture = Capture(VMCListener("127.0.0.1", port))
    packets = list(packets_of(TAKE[:120]))
    send(port, *packets[:2])
    rows = [capture.poll()]
    capture.tell("fix roles", capture.status.roles)
    send(port, *packets[2:])
    rows.append(capture.poll())
    with pytest.raises(DeviceError, match=str(port)):
        VMCListener("127.0.0.1", port)
    capture.close()
    got = Take.joined(rows)[:119]
    assert got.roles == TAKE.roles
    assert np.allclose(got.positions, TAKE.positions[:119], atol=1e-5)
    assert np.allclose(np.abs((got.rotations * TAKE.rotations[:119]).sum(-1)), 1)
    assert np.allclose(np.diff(got.times[:25]), 1 / TAKE.rate, atol=1e-3)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.integers(0, len(PACKET)), st.integers(0, len(PACKET)), st.binary(max_size=8))
def test_garbled_packets_are_shrugged_off(cut, at, junk):
    reader = VMCReader()
    for packet in (PACKET[:cut], PACKET[:at] + junk + PACKET[at + len(junk) :], junk):
        reader.read(packet, 0)
    reader.read(PACKET, 1)
    rows = reader.rows(2)
    assert np.isfinite(rows.times).all()
    assert rows.seen[-1].sum() == 6


def test_vmc_buttons_and_sticks():
    reader = VMCReader()
    reader.read(message("/VMC/Ext/Con", 1, "ClickTrigger", 0, 0, 0, 0.0, 0.0, 0.0).dgram, 0)
    reader.read(message("/VMC/Ext/Con", 2, "PositionStick", 1, 0, 1, 0.5, -1.0, 0.0).dgram, 0)
    reader.read(PACKET, 0)
    pressed = dict(zip(CONTROLS, reader.rows(1).controls[0], strict=True))
    assert {k: v for k, v in pressed.items() if v} == {
        "right_trigger": 1,
        "left_stick_x": 0.5,
        "left_stick_y": -1,
    }


def test_a_body_that_is_sent_as_bones_comes_back_as_its_trackers():
    port, clip = free_port(), sample_clips()[1][100:101]
    clock = [0.0]
    listener = VMCListener("127.0.0.1", port, lambda: clock[0])
    sender = VMCSender(sample_body(), "127.0.0.1", port)
    sender.send(clip)
    listener.poll()
    clock[0] = 0.1
    row, worn = listener.poll(), take_of(clip)
    sender.close()
    listener.close()
    assert length(row.positions[0, :3] - worn.positions[0, :3]).max() < 1e-3
    assert np.allclose(np.abs((row.rotations[0, :3] * worn.rotations[0, :3]).sum(-1)), 1, atol=1e-4)


def test_real_trackers_are_placed_by_a_tpose():
    row = read_take(vive("walking"), TakeSettings())[0][:1].with_roles(TRACKER_ROLES[:6])
    names = (*row.roles[:3], *(f"tracker:{role[::-1]}" for role in row.roles[3:]))
    guessed = guess_roles(Take(names, row.times, row.positions, row.rotations))
    for role in ("waist", "left_foot", "right_foot"):
        assert guessed[f"tracker:{role[::-1]}"] == role


@pytest.mark.parametrize("told", [True, False])
def test_recentring_leaves_the_room_where_it_was(told):
    origin = transforms.compose(np.array([0.5, 1, 0]), quaternions.about(UP, 1.1))
    recentring, row = Recentring(), TAKE[5:6]
    recentring(row)
    recentring.expect(0, origin if told else None)
    assert np.allclose(recentring(row.moved(np.linalg.inv(origin))).positions, row.positions)


def test_a_full_disk_ends_the_take_with_what_there_is(tmp_path):
    resource = pytest.importorskip("resource")
    clock, path = iter(np.arange(1000) / 30), tmp_path / "take.csv"
    capture = Capture(Replay(TAKE, "", lambda: next(clock)))
    capture.tell("record", str(path), list(TAKE.roles))
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, before[1]))
    try:
        while not capture.status.ended:
            capture.poll()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert "Cannot write" in capture.status.fault
    assert len(capture.poll())
    kept = read_take(path, TakeSettings())[0]
    assert len(kept) > 30
    assert np.allclose(kept.positions, TAKE.positions[: len(kept)], atol=1e-5)
