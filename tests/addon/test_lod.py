import bpy
import numpy as np
import pytest
from evaluated import level_error, level_motions, vertices
from posewright.addon.jobs import lod
from posewright.addon.levels.original import Original
from posewright.addon.scene.actions import actions_of, assign, set_frame
from posewright.addon.scene.clips import read_clip
from posewright.addon.scene.importing import main_armature, open_file
from posewright.addon.scene.rig import Rig
from posewright.core.errors import RigError, SettingError
from posewright.core.lod.settings import LodSettings
from posewright.core.motion.arrays import length
from posewright.core.work import finish
from real_files import KNIGHT, ROBOT, real

FOX = "characters/khronos/Fox.glb"


def levels(armature, *counts, actions=None, states=None, by="bones", **settings):
    work = lod.make_levels(armature, by, counts, LodSettings(**settings), actions, states)
    return finish(work).figures["levels"]


def bones(level):
    return set(bpy.data.objects[level["object"]].pose.bones.keys())


@pytest.mark.parametrize("settings", [{}, {"solver": "joints"}, {"mode": "engine"}])
def test_levels_are_nested_and_blender_shows_the_reported_error(sample, settings):
    sample.scale, sample.rotation_euler.z = (0.5,) * 3, 1
    bpy.context.view_layer.update()
    few = [bpy.data.actions[name] for name in ("Run", "Jump", "Wave")]
    fine, coarse = levels(sample, 14, 8, actions=few, **settings)
    assert bones(coarse) < bones(fine)
    assert len(bones(coarse)) == 9
    for level in (fine, coarse):
        assert level_error(sample, level, step=1) * 100 == pytest.approx(
            level["error_cm"], rel=0.02
        )
        mesh = bpy.data.objects[level["meshes"][0]].data
        assert max(len(vertex.groups) for vertex in mesh.vertices) <= 4
    assert fine["error_cm"] < coarse["error_cm"] < (4 if "mode" in settings else 1.5)
    assert (fine["actions"]["Run"] == "Run") == ("mode" in settings)
    if "solver" in settings:
        rig = Rig(bpy.data.objects[coarse["object"]])
        clip = finish(read_clip(rig, bpy.data.actions[coarse["actions"]["Run"]]))
        below = rig.skeleton.parents > 0
        assert np.allclose(
            length(clip.translations[:, below]),
            length(rig.skeleton.rest.translations[:, below]),
            atol=1e-4,
        )


@pytest.mark.parametrize(("file", "lock"), [(KNIGHT, True), (KNIGHT, False), (ROBOT, False)])
def test_props_come_along(file, lock):
    open_file(real(file))
    armature = main_armature()
    (level,) = levels(armature, 10, actions=actions_of(armature)[:3], lock_sockets=lock)
    assert len(level["meshes"]) > 13
    assert "handslot.r" in bones(level) or not lock
    assert level_error(armature, level, step=1) * 100 == pytest.approx(level["error_cm"], rel=0.1)


def test_a_loop_stays_closed_and_a_new_clip_can_be_refitted():
    open_file(real(FOX))
    armature, walk = main_armature(), bpy.data.actions["Walk"]
    (level,) = levels(armature, 11, actions=[each for each in actions_of(armature) if each != walk])
    finish(lod.refit_levels(armature))
    assert level_error(armature, level, {"Walk": "Walk LOD1"}) < 3 * level["error_cm"] / 100
    ends = []
    for frame in walk.frame_range:
        set_frame(frame)
        ends.append(vertices(level["meshes"]))
    assert np.allclose(*ends, atol=0.01)


def test_shape_keys_and_unweighted_vertices_are_kept(sample):
    body = sample.children[0]
    body.shape_key_add(name="Basis")
    body.shape_key_add(name="Nose").data[500].co.z += 0.1
    for group in body.vertex_groups:
        group.remove([7])
    (level,) = levels(sample, 10)
    mesh = bpy.data.objects[level["meshes"][0]].data
    basis, nose = mesh.shape_keys.key_blocks
    assert (nose.data[500].co - basis.data[500].co).length == pytest.approx(0.1, abs=0.01)
    assert mesh.vertices[7].co == body.data.vertices[7].co
    assert not mesh.vertices[7].groups


def test_locks_forced_bones_and_a_budget_by_error(sample):
    (level,) = levels(sample, 12, states={"nose": "LOCKED", "hips": "OUT"})
    assert "nose" in bones(level)
    assert "hips" not in bones(level)
    assert levels(sample, 0.5, by="error")[0]["error_cm"] <= 0.5
    before = len(bpy.data.all_ids)
    with pytest.raises(SettingError, match="15 are locked"):
        levels(sample, 10, lock_humanoid=True)
    work = lod.make_levels(sample, "bones", [9], LodSettings())
    while next(work) < 0.8:
        pass
    work.close()
    assert len(bpy.data.all_ids) == before


def test_with_no_actions_a_humanoid_borrows_and_others_are_told(sample):
    bpy.data.batch_remove(list(bpy.data.actions))
    assert levels(sample, 10)[0]["actions"] == {}
    open_file(real(FOX))
    with pytest.raises(RigError, match="no ticked action"):
        levels(main_armature(), 10, actions=[])


def test_the_buttons(sample):
    sample.posewright.lod.decimate = True
    for button in ("rank_bones", "make_levels", "heat_map", "list_removed", "refit_levels"):
        assert getattr(bpy.ops.posewright, button)() == {"FINISHED"}
    setup = sample.posewright.lod
    assert setup.ranking[-1].importance < 1e-5
    assert sum(pose.share for pose in setup.poses) == pytest.approx(1)
    assert (
        setup.levels[2].vertices
        < setup.levels[0].vertices
        < 0.6 * len(sample.children[0].data.vertices)
    )


def test_rigify_becomes_a_plain_skeleton(rigify_file):
    bpy.ops.wm.open_mainfile(filepath=str(rigify_file))
    names = Original(bpy.data.objects["rig"]).skeleton.names
    assert all(name == "root" or name.startswith("DEF-") for name in names)
    (level,) = levels(bpy.data.objects["rig"], 16)
    posed = bpy.data.objects[level["object"]].pose.bones
    assert all(bone.name == "root" or bone.name.startswith("DEF-") for bone in posed)
    assert not any(bone.constraints for bone in posed)
    assert max(len(bone.parent_recursive) for bone in posed) >= 4


@pytest.mark.parametrize(
    ("suffix", "mode"),
    [(".glb", "refit"), (".fbx", "refit"), (".glb", "engine"), (".fbx", "engine")],
)
def test_exported_levels_read_back(command, tmp_path, suffix, mode):
    flags = "lod", real(FOX), "--bones", "11,6", "--mode", mode, "--output"
    report = command(*flags, tmp_path / "fox.blend")["levels"]
    wanted = []
    for level in report:
        (motion,) = level_motions(main_armature(), level, {"Run": level["actions"]["Run"]}, step=9)
        wanted.append(motion[1, 1])
    command(*flags, tmp_path / f"fox{suffix}")
    assert (tmp_path / "fox.removed.json").exists() == (mode == "engine")
    open_file(tmp_path / f"fox{suffix}", 24)
    for level, points in zip(report, wanted, strict=True):
        armature = bpy.data.objects[level["object"]]
        run = next(
            each
            for each in bpy.data.actions
            if level["actions"]["Run"] in each.name
            and (suffix == ".glb" or armature.name in each.name)
            and any(s.name_display == armature.name for s in each.slots)
        )
        assign(armature, run, next(s for s in run.slots if s.name_display == armature.name))
        set_frame(run.frame_range[0] + 9)
        assert length(points[:, None] - vertices(level["meshes"])).min(axis=1).max() < 0.1


def test_a_bvh_is_reduced_by_its_joints(command, tmp_path):
    report = command(
        "lod", real("mocap/cmu_60fps/16_15.bvh"), "--bones", 14, "--output", tmp_path / "out.bvh"
    )
    assert report["levels"][0]["error_cm"] < 2
    open_file(tmp_path / "out.bvh")
    assert len(main_armature().pose.bones) == 14
