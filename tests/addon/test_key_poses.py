import bpy
import numpy as np
import pytest
from awkward_rig import awkward_rig, curves, shown_points
from posewright.addon.jobs.keys import result_on
from posewright.addon.keying.footing import find_contacts
from posewright.addon.scene.actions import assign, fingerprint, frames_of, slot_for
from posewright.addon.scene.importing import main_armature, open_file
from posewright.addon.scene.rig import Rig
from posewright.addon.settings.picks import picks_of, set_picks
from posewright.core.motion.arrays import length
from real_files import KNIGHT, real


@pytest.fixture
def walker(sample):
    assign(sample, bpy.data.actions["Walk"], bpy.data.actions["Walk"].slots[0])
    return sample


def key_poses(owner, **settings):
    for name, value in settings.items():
        setattr(owner.posewright.keying, name, value)
    bpy.ops.posewright.key_poses()
    return owner.animation_data and owner.animation_data.action


def key_frames(action):
    """The one set of times that all curves with more than one key share."""
    (frames,) = {
        tuple(k.co[0] for k in c.keyframe_points)
        for c in curves(action)
        if len(c.keyframe_points) > 1
    }
    return frames


def misses(armature, **settings):
    frames = frames_of(armature.animation_data.action)
    before = shown_points(armature, frames)
    key_poses(armature, **settings)
    return length(shown_points(armature, frames) - before)


@pytest.mark.parametrize("method", ["optimal", "minima", "even"])
@pytest.mark.parametrize("tolerance", [0.1, 2])
def test_the_tolerance_holds_in_blender_and_the_original_is_kept(walker, tolerance, method):
    source = walker.animation_data.action
    before = fingerprint(source)
    worst = misses(walker, tolerance=tolerance, method=method).max()
    assert tolerance / 400 < worst <= tolerance / 100
    assert len(key_frames(walker.animation_data.action)) < (110 if tolerance < 1 else 60)
    assert fingerprint(source) == before


@pytest.mark.parametrize("inherit", [False, True])
def test_the_tolerance_holds_in_every_rotation_mode(inherit):
    armature = awkward_rig(7, inherit=inherit, frames=(1, 30, 55, 90))
    assert misses(armature, tolerance=0.5).max() <= 0.005


def test_the_tolerance_holds_on_a_control_rig(walker):
    for name, target in (("shin.L", "hand.L"), ("forearm.R", "foot.R")):
        ik = walker.pose.bones[name].constraints.new("IK")
        ik.target, ik.subtarget, ik.chain_count = walker, target, 2
    count = len(bpy.data.actions)
    assert misses(walker, tolerance=1).max() <= 0.01
    assert len(bpy.data.actions) == count + 1


@pytest.mark.parametrize("name", ["cmu_60fps/05_02", "dialects/rokoko_jesse_dance"])
def test_the_tolerance_holds_on_real_mocap(name):
    open_file(real(f"mocap/{name}.bvh"))
    assert misses(main_armature(), tolerance=1).max() <= 0.01


@pytest.mark.parametrize("method", ["optimal", "minima", "even"])
def test_the_count_is_exact_and_honours_pins_and_bars(walker, method):
    set_picks(walker.animation_data.action, dict.fromkeys(range(60, 100), True) | {33: False})
    for count in (3, 4, 17, 60, 150):
        frames = key_frames(key_poses(walker, by="poses", poses=count, method=method))
        assert len(frames) == count
        assert {1, 33, 199} <= set(frames)
        assert not set(frames) & set(range(60, 100))


def test_optimal_beats_the_plain_methods(walker):
    source, errors = walker.animation_data.action, {}
    for method in ("optimal", "minima", "even"):
        assign(walker, source, source.slots[0])
        errors[method] = misses(walker, by="ratio", ratio=0.13, method=method).mean()
    assert errors["optimal"] < 0.9 * min(errors["minima"], errors["even"])


def test_dragging_the_count_redoes_the_same_action_until_it_is_edited(walker):
    action = key_poses(walker, by="poses", poses=20)
    assert {key.type for key in curves(action)[10].keyframe_points} == {"EXTREME", "BREAKDOWN"}
    walker.posewright.keying.poses = 31
    assert len(key_frames(action)) == 31
    curves(action)[10].keyframe_points[3].co[1] += 1
    walker.posewright.keying.poses = 12
    assert len(key_frames(action)) == 31


def test_the_result_can_be_inspected_and_pinned_for_puppet(walker):
    source = walker.animation_data.action
    worst = misses(walker, by="poses", poses=15).max(axis=(1, 2))
    assert result_on(walker).reduced.misses.worst.max() == pytest.approx(worst.max(), rel=0.05)
    bpy.ops.posewright.jump(frame=result_on(walker).worst_frame)
    assert worst[bpy.context.scene.frame_current - 1] > 0.95 * worst.max()
    bpy.ops.posewright.pin_poses()
    assert tuple(picks_of(source)) == key_frames(walker.animation_data.action)


def test_a_range_leaves_the_rest_as_it_was():
    armature = awkward_rig(8, frames=(1, 30, 55, 90))
    off = misses(armature, by="poses", poses=3, use_range=True, start=20, end=70).max(axis=(1, 2))
    assert off[:20].max() < 1e-4 < off[20:69].max()
    assert off[69:].max() < 1e-4


def test_selected_bones_leave_the_others_as_they_were(walker):
    for bone in walker.pose.bones:
        bone.select = bone.name == "forearm.L"
    action = key_poses(walker, by="poses", poses=9, selected_only=True)
    counts = {
        curve.group.name: len(curve.keyframe_points)
        for curve in curves(action)
        if "rot" in curve.data_path
    }
    assert (counts["forearm.L"], counts["forearm.R"]) == (9, 199)


def test_all_ticked_actions(walker):
    bpy.data.actions["Run"].posewright.ticked = False
    assert key_poses(walker, all_ticked=True).name == "Walk Keys"
    assert "Wave Keys" in bpy.data.actions
    assert "Run Keys" not in bpy.data.actions


def test_a_property_gets_one_key_only_if_all_of_it_is_constant(walker):
    counts = {}
    for curve in curves(key_poses(walker, by="poses", poses=9)):
        counts.setdefault(curve.data_path, set()).add(len(curve.keyframe_points))
    assert counts['pose.bones["hips"].location'] == {9}  # it never moves sideways
    assert counts['pose.bones["hips"].scale'] == {1}


def test_shape_keys_and_custom_properties():
    bpy.ops.mesh.primitive_cube_add()
    cube = bpy.context.object
    cube.shape_key_add()
    shape = cube.shape_key_add()
    shape.data[0].co.z += 0.5
    cube["glow"], cube["switch"] = 0.0, 0
    for frame in range(1, 120):
        shape.value, cube["glow"], cube["switch"] = (
            np.sin(frame / 15) ** 2,
            80 * np.cos(frame / 9),
            frame // 50,
        )
        shape.keyframe_insert("value", frame=frame)
        cube.keyframe_insert('["glow"]', frame=frame)
        cube.keyframe_insert('["switch"]', frame=frame)
    key_poses(cube, tolerance=0.2)
    assert len(result_on(cube).reduced.keys) < 15
    for frame in range(1, 120):
        bpy.context.scene.frame_set(frame)
        assert shape.value == pytest.approx(np.sin(frame / 15) ** 2, abs=0.004)
        assert cube["glow"] == pytest.approx(80 * np.cos(frame / 9), abs=3.2)
        assert cube["switch"] == frame // 50
    assert cube.data.shape_keys.animation_data.action.name.endswith("Keys")


def test_planted_feet_stay_planted(walker):
    frames = frames_of(walker.animation_data.action)
    contacts = find_contacts(Rig(walker).skeleton, shown_points(walker, frames)[:, :, 1], 30)
    off = misses(walker, by="poses", poses=24)[..., 1]
    assert off[contacts].mean() < 0.002
    assert off[contacts].mean() < off[~contacts & contacts.any(axis=0)].mean() / 3


def test_a_loops_seam_stays_closed():
    open_file(real(KNIGHT))
    armature, walk = main_armature(), bpy.data.actions["Walking_A"]
    assign(armature, walk, slot_for(armature, walk))
    for curve in curves(key_poses(armature, by="poses", poses=6)):
        first, last = curve.keyframe_points[0], curve.keyframe_points[-1]
        assert first.co[1] == pytest.approx(last.co[1], abs=1e-4)
        if len(curve.keyframe_points) > 1:
            leaving, arriving = first.handle_right - first.co, last.co - last.handle_left
            assert leaving[1] / leaving[0] == pytest.approx(arriving[1] / arriving[0], abs=1e-4)


def test_a_count_above_the_length_keeps_every_frame(walker):
    assert misses(walker, by="poses", poses=5000).max() < 1e-4
    assert len(key_frames(walker.animation_data.action)) == 199


@pytest.mark.parametrize(("frames", "message"), [([5], "one frame"), ([1, 9], "no motion")])
def test_nothing_to_pick_from_is_said_plainly(sample, frames, message):
    sample.animation_data.action = None
    for frame in frames:
        sample.pose.bones[0].keyframe_insert("location", frame=frame)
    with pytest.raises(RuntimeError, match=message):
        key_poses(sample)
