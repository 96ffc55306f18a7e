import bpy
import numpy as np
import pytest
from awkward_rig import shown_points
from posewright.addon.scene.actions import assign, frames_of, scene_rate, slot_for
from posewright.addon.scene.importing import main_armature, open_file
from posewright.core.formats.gltf_samplers import GltfFile
from posewright.core.motion.arrays import length
from real_files import KNIGHT, real
from scipy.interpolate import BPoly
from scipy.spatial.transform import Rotation


def evaluate(sampler, times):
    """As the glTF specification defines it."""
    times = np.clip(times, sampler.times[0], sampler.times[-1])
    if sampler.entry.get("interpolation") != "CUBICSPLINE":
        assert len(sampler.times) <= 2
        return np.tile(sampler.values[0], (len(times), 1))
    into, values, out = sampler.values.reshape(len(sampler.times), 3, -1).swapaxes(0, 1)
    third = np.diff(sampler.times)[:, None] / 3
    points = [
        values[:-1],
        values[:-1] + out[:-1] * third,
        values[1:] - into[1:] * third,
        values[1:],
    ]
    return BPoly(points, sampler.times)(times)


def joints_in(file, animation, names, times):
    """World positions in Blender's axes, from the file's own nodes and samplers."""
    nodes = file.tree["nodes"]
    tracks = {
        (s.node, s.path): evaluate(s, times) for s in file.samplers() if s.animation == animation
    }
    parents = {
        child: index for index, node in enumerate(nodes) for child in node.get("children", ())
    }

    def world(index):
        def part(path, default):
            return tracks.get(
                (index, path), np.tile(nodes[index].get(path, default), (len(times), 1))
            )

        local = np.tile(np.eye(4), (len(times), 1, 1))
        local[:, :3, :3] = (
            Rotation.from_quat(part("rotation", (0, 0, 0, 1))).as_matrix()
            * part("scale", (1, 1, 1))[:, None]
        )
        local[:, :3, 3] = part("translation", (0, 0, 0))
        return world(parents[index]) @ local if index in parents else local

    numbers = {node["name"]: index for index, node in enumerate(nodes)}
    return np.stack([world(numbers[name])[:, [0, 2, 1], 3] * (1, -1, 1) for name in names], axis=1)


@pytest.mark.parametrize(
    ("name", "action", "suffix"),
    [
        ("mocap/cmu_60fps/05_02.bvh", "05_02", "glb"),  # Euler bones, and a dancer who turns round
        ("mocap/dialects/daz_09_01.bvh", "daz_09_01", "gltf"),
        (KNIGHT, "2H_Melee_Attack_Spin", "glb"),
    ],
)
def test_a_gltf_stays_sparse_and_holds_the_tolerance(command, tmp_path, name, action, suffix):
    open_file(real(name))
    armature, source = main_armature(), bpy.data.actions[action]
    assign(armature, source, slot_for(armature, source))
    frames, names = frames_of(source), armature.pose.bones.keys()
    truth, times = shown_points(armature, frames)[:, :, 0], (frames - frames[0]) / scene_rate()
    output = tmp_path / f"out.{suffix}"
    report = command("keys", real(name), "--tolerance", 1, "--action", action, "--output", output)
    file = GltfFile(output)
    assert [each["name"] for each in file.tree["animations"]] == [action] == [report["action"]]
    assert (
        max(len(each.times) for each in file.samplers()) == len(report["frames"]) < len(frames) / 2
    )
    assert length(joints_in(file, action, names, times) - truth).max() <= 0.01
    open_file(output)
    assert set(main_armature().pose.bones.keys()) == set(names)


def test_all_of_a_characters_actions_keep_their_names(sample, command, tmp_path):
    names = set(bpy.data.actions.keys())
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "in.blend"))
    command("keys", tmp_path / "in.blend", "--ratio", 0.2, "--output", tmp_path / "out.glb")
    assert {each.animation for each in GltfFile(tmp_path / "out.glb").samplers()} == names
    report = command(
        "keys",
        tmp_path / "in.blend",
        "--poses",
        5,
        "--action",
        "Run",
        "--output",
        tmp_path / "out.blend",
    )
    open_file(tmp_path / "out.blend")
    assert main_armature().animation_data.action.name == report["action"] == "Run Keys"
    assert names < set(bpy.data.actions.keys())
    flags = "--action", "Fly", "--output", tmp_path / "out.glb"
    assert 'no action "Fly"' in command("keys", tmp_path / "in.blend", *flags, fails=True)


def test_a_face_without_an_armature(command, tmp_path):
    command(
        "keys",
        real("face/facecap/facecap_plain.glb"),
        "--poses",
        40,
        "--output",
        tmp_path / "out.glb",
    )
    weights = [each for each in GltfFile(tmp_path / "out.glb").samplers() if each.path == "weights"]
    assert [len(each.times) for each in weights] == [40]
    assert len(GltfFile(tmp_path / "out.glb").tree["animations"]) == 4
