import bpy
import numpy as np
import pytest
from awkward_rig import shown_points
from posewright.addon.sample.motions import sample_take
from posewright.addon.scene.actions import actions_of
from posewright.addon.scene.importing import main_armature, open_file
from posewright.core.formats.takes import write_take
from posewright.core.motion.arrays import length
from real_files import KNIGHT, ROBOT, real, vive


@pytest.fixture
def files(sample, tmp_path):
    write_take(tmp_path / "take.csv", sample_take())
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "sample.blend"))
    return tmp_path / "sample.blend", "--take", tmp_path / "take.csv"


def motion(*names, step=10):
    armature = main_armature()
    start, end = armature.animation_data.action.frame_range
    points = shown_points(armature, np.arange(start, end, step))[:, :, 0]
    return points[
        :, [armature.pose.bones.find(name) for name in names or sorted(armature.pose.bones.keys())]
    ]


def test_the_demo_writes_a_playing_file_and_a_picture(command, tmp_path):
    report = command("demo", "--output", tmp_path)
    open_file(tmp_path / "demo.blend")
    assert main_armature().animation_data.action.name == report["action"]
    assert bpy.context.scene.frame_end == report["frames"] == 301
    assert np.ptp(motion("hips")[:, 0], axis=0)[1:] == pytest.approx((1.9, 0.4), abs=0.2)
    assert np.ptp(bpy.data.images.load(str(tmp_path / "demo.png")).pixels[:]) > 0.5


def test_the_button_and_the_command_agree(files, command, tmp_path):
    before = set(bpy.data.actions.keys())
    bpy.ops.posewright.bake()
    (made,) = set(bpy.data.actions.keys()) - before
    assert not bpy.data.actions[made].posewright.ticked
    pressed = motion()
    command("puppet", *files, "--output", tmp_path / "out.blend")
    assert np.allclose(motion(), pressed, atol=1e-3)


def test_the_result_plays_wherever_the_armature_stands(sample):
    bpy.ops.posewright.bake()
    plain = motion()
    sample.scale, sample.rotation_euler.z, sample.location.x = (2, 2, 2), np.pi / 2, 5
    bpy.context.view_layer.update()
    bpy.ops.posewright.bake()
    assert length(motion() - (plain[..., [1, 0, 2]] * (-2, 2, 2) + (5, 0, 0))).mean() < 0.06


@pytest.mark.parametrize("suffix", ["glb", "gltf", "fbx", "bvh"])
def test_an_export_holds_the_result_alone(files, command, tmp_path, suffix):
    command("puppet", *files, "--output", tmp_path / "out.blend")
    expected = motion()
    command("puppet", *files, "--output", tmp_path / "new" / f"out.{suffix}")
    open_file(tmp_path / "new" / f"out.{suffix}", 30)
    assert len(actions_of(main_armature())) == 1
    assert np.allclose(motion(), expected, atol=1e-3)


def test_picks_ticks_and_the_bone_map_are_stored_and_used(files, command, tmp_path):
    bpy.ops.posewright.tick_actions(ticked=False)
    bpy.data.actions["Idle"].posewright.ticked = True
    for frame in (9, 3, 5):
        bpy.context.scene.frame_set(frame)
        bpy.ops.posewright.pick_frame()
    bpy.ops.posewright.unpick_frame()
    bpy.data.actions["Idle"].posewright.active_pick = 1
    assert bpy.context.scene.frame_current == 9
    bpy.ops.posewright.map_bones()
    setup = bpy.context.object.posewright
    assert setup.bones.left_shin == "shin.L"
    setup.puppet.solver, setup.puppet.interval, setup.puppet.minima = "nearest", 0, False
    bpy.ops.wm.save_mainfile()
    assert command("puppet", *files, "--output", tmp_path / "out.blend")["library_poses"] == 2


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--trackers", "tail"], '"tail" is no tracker'),
        (["--smoothing", "-1"], "Smoothing must be from 0 to 1"),
        (["--take", "missing.csv"], "There is no file missing.csv"),
        (["--armature", "Other"], "There is: Sample"),
        (["--output", "out.obj"], "the output must be one of"),
    ],
)
def test_bad_arguments_name_their_fault(files, command, tmp_path, flags, message):
    assert message in command(
        "puppet", *files, "--output", tmp_path / "out.glb", *flags, fails=True
    )
    assert not (tmp_path / "out.glb").exists()


def test_an_input_is_never_overwritten(files, command):
    assert "also an input" in command("puppet", *files, "--output", files[0], fails=True)


@pytest.mark.parametrize("suffix", ["blend", "glb", "fbx", "bvh"])
def test_a_broken_character_is_refused(files, command, tmp_path, suffix):
    (tmp_path / f"broken.{suffix}").write_text("not a character")
    flags = *files[1:], "--output", tmp_path / "out.glb"
    assert f"broken.{suffix}" in command(
        "puppet", tmp_path / f"broken.{suffix}", *flags, fails=True
    )


def test_another_take_can_calibrate(files, command, tmp_path):
    write_take(tmp_path / "late.csv", sample_take()[40:])
    flags = files[0], "--take", tmp_path / "late.csv", "--output", tmp_path / "out.blend"
    assert "no T-pose" in command("puppet", *flags)["notes"][0]
    assert command("puppet", *flags, "--calibration", files[2])["calibration"] == "t-pose"
    assert "T-pose" in command("puppet", *flags, "--calibration", tmp_path / "late.csv", fails=True)


@pytest.mark.parametrize("solver", ["nearest", "guided"])
@pytest.mark.parametrize("take", ["squats1", "walking1"])
def test_the_knight_neither_sinks_nor_does_the_splits(command, tmp_path, take, solver):
    flags = "--solver", solver, "--fps", 30, "--output", tmp_path / "out.blend"
    command("puppet", real(KNIGHT), "--take", vive(take), *flags)
    points = motion("hips", "foot.l", "foot.r", "toes.l", "toes.r", step=3)
    assert points[:, 3:, 2].min() > 0.005
    assert np.median(points[:, 1:3, 2].min(axis=1)) < 0.17
    assert length(points[:, 1] - points[:, 2]).max() < 0.6
    assert (np.ptp(points[:, 0, 2]) > 0.1) == (take == "squats1")


def test_the_robots_loose_feet_follow_its_shins(command, tmp_path):
    command("puppet", real(ROBOT), "--take", vive("kicks"), "--output", tmp_path / "out.blend")
    knees, feet = motion("LowerLeg.L", "Foot.L").swapaxes(0, 1)
    assert np.ptp(feet[:, 2]) > 0.5
    assert np.ptp(length(feet - knees)) < 0.05
