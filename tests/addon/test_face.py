import struct
import time

import bpy
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from posewright.addon.faces import captures
from posewright.addon.jobs import face as jobs
from posewright.addon.jobs.live import start_face, start_puppet
from posewright.addon.live import session
from posewright.addon.scene.actions import curves_of
from posewright.addon.scene.importing import open_file
from posewright.core.devices.face_sources import read_live_link
from posewright.core.errors import PosewrightError
from posewright.core.face.expressions import prepare
from posewright.core.formats.faces import read_face
from posewright.core.motion import quaternions
from posewright.core.motion.face_take import ARKIT
from posewright.core.work import finish
from real_files import DATA, real
from vmc_packets import free_port, message, send

ICT, ALEX = "face/ict_facekit/ict_head.glb", "face/livelinkface/alex_rom_3.csv"
RANDOM = np.random.default_rng(0)
NAMES = ("brow", "blink", "smile", "jaw")
TIMES = np.arange(300) / 30
TRUTH = (np.sin(np.outer(TIMES, (1.3, 2.9, 0.7, 2.1))) * 1.2).clip(0, 1)
REST = np.array(
    [
        (x, z, 0.05 - 8 * x * x - 3 * z * z)
        for x in np.linspace(-0.06, 0.06, 5)
        for z in np.linspace(-0.08, 0.08, 8)
    ]
)


def markers(truth=TRUTH, nodding=0.2):
    """Y up and facing +Z, on a head that moves."""
    nearness = np.exp(
        -(((REST[:, 1] - np.array([[0.06], [0.03], [-0.03], [-0.07]])) / 0.015) ** 2)
    ) * (np.abs(REST[:, 0]) < 0.05)
    points = REST + np.einsum(
        "fc,cm,ci->fmi",
        truth,
        nearness,
        [(0, 0.008, 0), (0, -0.006, 0.001), (0, 0.005, -0.004), (0, -0.015, 0)],
    )
    turns = quaternions.to_matrix(quaternions.about(np.array([0, 1.0, 0]), nodding * np.sin(TIMES)))
    return (
        points @ turns.mT
        + np.outer(TIMES, (0.01, 0, 0))[:, None]
        + RANDOM.normal(0, 1e-4, points.shape)
    )


def write_markers(path, points, names=None):
    header = ",".join(
        ["time", *(f"m{n}_{a}" for n in names or range(points.shape[1]) for a in "xyz")]
    )
    np.savetxt(
        path,
        np.column_stack([TIMES, points.reshape(len(points), -1)]),
        delimiter=",",
        header=header,
        comments="",
    )
    return path


@pytest.fixture
def rig(sample, tmp_path):
    """A shape key, a limited bone, a rotation and a custom property."""
    bpy.data.batch_remove(list(bpy.data.actions))
    for bone in sample.pose.bones:
        bone.matrix_basis.identity()
    body = sample.children[0]
    body.shape_key_add(name="Basis")
    body.shape_key_add(name='눈 "x"').value = 0
    limit = sample.pose.bones["nose"].constraints.new("LIMIT_LOCATION")
    limit.owner_space, limit.use_min_z, limit.use_max_z, limit.max_z = "LOCAL", True, True, 0.01
    sample.pose.bones["head"]["smile"] = 0.0
    sample.posewright.face.capture = str(write_markers(tmp_path / "take.csv", markers()))
    bpy.ops.posewright.load_capture()
    return sample


def pose(rig, values):
    bones = rig.pose.bones
    bones["nose"].location.z, bones["head"]["smile"] = values[0] / 100, float(values[2])
    rig.children[0].data.shape_keys.key_blocks[1].value = values[1]
    bones["neck"].rotation_quaternion = -quaternions.about(np.array([1.0, 0, 0]), values[3])


def shown(rig):
    found, bones = [], rig.pose.bones
    for frame in range(1, 301):
        bpy.context.scene.frame_set(frame)
        turn = quaternions.to_vector(np.array(bones["neck"].rotation_quaternion))[0]
        found.append(
            (
                bones["nose"].location.z * 100,
                rig.children[0].data.shape_keys.key_blocks[1].value,
                bones["head"]["smile"],
                turn,
            )
        )
    return np.array(found)


def teach(rig):
    rows = jobs.suggest(rig, 8).figures["frames"]
    for row in rows:
        bpy.context.scene.frame_set(row + 1)
        pose(rig, TRUTH[row])
        bpy.ops.posewright.add_example()
    return rows


def test_a_few_examples_drive_every_kind_of_control(rig):
    rows = teach(rig)
    assert len(rig.posewright.face.controls) == 4
    result = shown(rig)
    assert np.abs(result - TRUTH).mean() < 0.03
    assert np.allclose(result[rows], TRUTH[rows], atol=1e-5)
    assert 0 <= result[:, 0].min() < result[:, 0].max() <= 1 + 1e-6
    assert result[TRUTH[:, 1] == 1, 1].min() > 0.99
    assert jobs.doubts(rig)[rows].max() < jobs.doubts(rig).mean()

    pose(rig, (0.5, 0.5, 0.5, 0.5))
    bpy.context.view_layer.update()
    assert rig.pose.bones["head"]["smile"] == 0.5


def test_a_preset_serves_another_take_with_gaps_and_a_missing_marker(rig, tmp_path, command):
    teach(rig)
    bpy.ops.posewright.save_face(filepath=str(tmp_path / "actor"))
    rig.posewright.face.examples.clear()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "rig.blend"))
    points = markers(TRUTH[::-1], nodding=-0.3)[:, 1:]
    points[50:120, 12], points[200:203] = 0, np.nan
    take = write_markers(tmp_path / "other.csv", points * 1000, range(1, 40))
    flags = (
        "--examples",
        tmp_path / "actor.json",
        "--head-bone",
        "head",
        "--output",
        tmp_path / "out.blend",
    )
    report = command("face", tmp_path / "rig.blend", "--capture", take, *flags)
    assert '"Jaw" lacks m0' in report["notes"][0]
    rig = bpy.data.objects["Sample"]
    assert np.abs(shown(rig) - TRUTH[::-1]).mean() < 0.06
    bpy.context.scene.frame_set(48)
    assert rig.pose.bones["head"].rotation_quaternion.to_euler().y == pytest.approx(-0.25, abs=0.05)


def test_corrections_survive_a_new_solve_and_faults_lose_no_example(rig):
    with pytest.raises(RuntimeError, match=r"region .* no examples"):
        bpy.ops.posewright.bake_face()
    rows = teach(rig)
    bpy.ops.posewright.bake_face()
    animation = rig.animation_data
    animation.nla_tracks.new().strips.new(
        "Face", 1, animation.action
    ).action_slot = animation.action_slot
    animation.action, animation.action_blend_type = None, "ADD"
    rig.pose.bones["hips"].keyframe_insert("location")
    corrections, rig.posewright.face.through_keys = animation.action, True
    bpy.ops.posewright.bake_face()
    assert animation.action == corrections
    assert animation.nla_tracks[0].strips[0].action == rig.posewright.face.action
    assert rig.posewright.face.action.name.endswith("Keys")

    twin = rig.posewright.face.examples.add()
    first = rig.posewright.face.examples[0]
    twin.name, twin.expression, twin.values = (
        "twin",
        first.expression,
        rig.posewright.face.examples[1].values,
    )
    assert any("contradict" in note for note in jobs.solve(rig, preview=True).notes)
    rig.children[0].data.shape_keys.key_blocks[1].name = "other"
    with pytest.raises(RuntimeError, match=r'of the region "\w+" is gone or renamed'):
        bpy.ops.posewright.bake_face()
    assert len(rig.posewright.face.examples) == len(rows) + 1


def test_empties_serve_as_markers_and_a_sequence_as_reference(rig, tmp_path):
    setup = rig.posewright.face
    setup.source, setup.marker_objects = "SCENE", bpy.data.collections.new("Markers")
    bpy.context.scene.collection.children.link(setup.marker_objects)
    bpy.context.scene.frame_end = 9
    for path in markers()[:90:10].swapaxes(0, 1):
        setup.marker_objects.objects.link(empty := bpy.data.objects.new("Marker", None))
        for frame, empty.location in enumerate(path, 1):
            empty.keyframe_insert("location", frame=frame)
    bpy.ops.posewright.load_capture()
    assert captures.loaded(setup).rows.shape == (9, 120)
    for number in (1, 2):
        bpy.data.images.new("", 4, 4).save(filepath=str(tmp_path / f"shot{number}.png"))
    bpy.ops.posewright.face_reference(filepath=str(tmp_path / "shot1.png"))
    assert (setup.reference.data.source, setup.reference.image_user.frame_duration) == (
        "SEQUENCE",
        2,
    )


def test_the_command_suggests_and_solves_from_a_csv(command, tmp_path):
    take, keys = (
        write_markers(tmp_path / "take.csv", markers()),
        ["browDown_L", "eyeBlink_L", "mouthSmile_R", "jawOpen"],
    )
    rows = command("face", real(ICT), "--capture", take, "--suggest", 9)["frames"]
    np.savetxt(
        tmp_path / "posed.csv",
        np.column_stack([rows, TRUTH[rows]]),
        delimiter=",",
        header=",".join(["frame", *keys]),
        comments="",
    )
    flags = "face", real(ICT), "--capture", take, "--examples", tmp_path / "posed.csv", "--output"
    for solver, most in (("paper", 0.1), ("local", 0.03)):
        name = command(*flags, tmp_path / "out.blend", "--solver", solver)["action"]
        action = bpy.data.actions[name]
        curves = {
            curve.data_path.split('"')[1]: curve for curve in curves_of(action, action.slots[0])
        }
        assert (
            np.abs(
                [[curves[key].evaluate(1 + row) for key in keys] for row in range(300)] - TRUTH
            ).mean()
            < most
        )
    command(*flags, tmp_path / "out.glb")
    open_file(tmp_path / "out.glb")
    assert bpy.data.shape_keys[0].animation_data.action


def test_arkit_names_and_rigify_need_no_examples(command, tmp_path, rigify_file):
    assert (
        command("face", real(ICT), "--capture", real(ALEX), "--output", tmp_path / "ict.blend")[
            "controls"
        ]
        == 53
    )
    command("face", rigify_file, "--capture", real(ALEX), "--output", tmp_path / "out.blend")
    take, bones = read_face(real(ALEX), 30)[0], bpy.data.objects["rig"].pose.bones

    def at_most(name):
        bpy.context.scene.frame_set(
            1 + round(take.times[take.values[:, take.names.index(name), 0].argmax()] * 30)
        )

    def gap(a, b):
        return (bones[a].head - bones[b].head).length / (
            bones[a].bone.head_local - bones[b].bone.head_local
        ).length

    at_most("eyeblinkleft")
    assert gap("DEF-lid.T.L.002", "DEF-lid.B.L.002") < 0.3
    at_most("jawopen")
    assert gap("DEF-lip.T.L", "DEF-lip.B.L") > 2
    at_most("eyelookoutleft")
    assert bones["MCH-eye.L"].y_axis.x > 0.2


def live_link(frame, **values):
    head = b"\6" + struct.pack(">I", 2) + b"id" + struct.pack(">I", 5) + b"phone"
    return head + struct.pack(
        ">ifiiB61f", frame, 0, 60, 1, 61, *(values.get(name, 0) for name in ARKIT), *[0] * 9
    )


@pytest.mark.parametrize("with_body", [False, True])
def test_live_coefficients_drive_and_record(sample, with_body):
    body, studio = sample.children[0], bpy.context.scene.posewright
    body.shape_key_add(name="Basis")
    jaw = body.shape_key_add(name="AK_25_JawOpen")
    jaw.value, studio.countdown = 0, 0
    port = sample.posewright.face.port = sample.posewright.puppet.port = free_port()
    if with_body:
        sample.posewright.puppet.source, sample.posewright.puppet.solver = "VMC", "nearest"
        finish(start_puppet(sample))
    finish(start_face(sample))
    session.recorder.toggle()
    for frame in range(60):
        vmc = (
            message("/VMC/Ext/Blend/Val", "JawOpen", 0.7).dgram,
            message("/VMC/Ext/Blend/Apply").dgram,
        )
        send(port, *vmc if with_body else [live_link(frame, jawopen=0.7)])
        time.sleep(0.012)
        session.tick()
    assert jaw.value == pytest.approx(0.7)
    session.stop()
    (entry,) = studio.takes
    assert curves_of(entry.action, entry.action.slots[0])[0].evaluate(5) == pytest.approx(
        0.7, abs=1e-3
    )
    bpy.ops.posewright.solve_take()
    bpy.ops.posewright.push_take()
    assert body.data.shape_keys.animation_data.nla_tracks[0].strips[0].action == entry.action


def test_every_real_capture_opens():
    real(ALEX)
    paths = [
        path
        for folder in ("face", "formats")
        for path in (DATA / folder).glob("*/*")
        if path.suffix.lower() in (".csv", ".trc", ".c3d")
    ]
    for path in paths:
        assert np.isfinite(prepare(read_face(path, 30)[0]).rows).all(), path
    assert prepare(read_face(real(ALEX), 30)[0]).rate == pytest.approx(30, abs=0.1)


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from(["formats/c3d_org/pc_int.c3d", "face/animface_markers/Jaw.trc", ALEX]),
    st.integers(0, 20000),
    st.integers(0, 3000),
    st.binary(max_size=6),
)
def test_garbled_captures_open_or_say_why(tmp_path, name, cut, at, junk):
    whole, path = real(name).read_bytes()[:cut], tmp_path / name.rpartition("/")[2]
    path.write_bytes(whole[:at] + junk + whole[at + len(junk) :])
    try:
        assert np.isfinite(read_face(path, 30)[0].times).all()
    except PosewrightError as error:
        assert path.name in str(error)
    packet = live_link(1)
    row = read_live_link(packet[: at % 280] + junk + packet[at % 280 + len(junk) : cut])
    assert row is None or np.isfinite(row[1]).all()
