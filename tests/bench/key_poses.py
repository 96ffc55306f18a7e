"""Key Poses beside Blender's Decimate at 30 fps, and its growth with the length of a take.

Both are judged on Blender's own evaluation, and Key Poses gets no more keys on moving channels.
`--every N` takes every Nth CMU clip.
"""

import argparse
import resource

import bpy
import numpy as np
import posewright
from measure import DATA, aim, rig_of, seconds
from posewright.addon.keying.footing import find_contacts
from posewright.addon.scene.actions import assign, curves_of, frames_of, set_frame, set_scene_rate
from posewright.addon.scene.clips import posed_matrices, read_clip, write_clip
from posewright.addon.scene.curves import sample_curves, set_linear_keys
from posewright.addon.settings import stored
from posewright.core.motion.arrays import length
from posewright.core.motion.kinematics import tails
from posewright.core.motion.model import Clip
from posewright.core.work import finish


def curves(armature):
    return curves_of(armature.animation_data.action, armature.animation_data.action_slot)


def shown_tails(rig, frames):
    armature, found = rig.armature, []
    for frame in frames:
        set_frame(frame)
        found.append(tails(rig.skeleton, posed_matrices(rig, armature)))
    return np.array(found)


def decimate(ratio):
    window = bpy.context.window_manager.windows[0]
    area = window.screen.areas[0]
    area.type = "GRAPH_EDITOR"
    area.spaces[0].dopesheet.show_only_selected = False
    with bpy.context.temp_override(window=window, area=area, region=area.regions[-1]):
        return seconds(lambda: bpy.ops.graph.decimate(mode="RATIO", factor=1 - ratio), 1)


def at_30_fps(path):
    """The file's own channels, with a key on each frame."""
    rig = rig_of(path, 30)
    frames = frames_of(rig.armature.animation_data.action)
    dense = curves(rig.armature)
    values = sample_curves(dense, frames)
    for curve, column in zip(dense, values.T, strict=True):
        curve.keyframe_points.clear()
        set_linear_keys(curve, frames, column)
    return rig, frames, np.ptp(values, axis=0) > 1e-5


def compare(path):
    """For each ratio and tool: seconds, mean and worst miss, and slide of planted feet."""
    rig, frames, moving = at_30_fps(path)
    armature = rig.armature
    source, truth = armature.animation_data.action, shown_tails(rig, frames)
    contacts = find_contacts(rig.skeleton, truth, 30)

    def judged(spent):
        off = shown_tails(rig, frames) - truth
        slide = length(np.diff(off, axis=0))[contacts[1:] & contacts[:-1]] * 30
        return (
            spent,
            length(off).mean() * 100,
            length(off).max() * 100,
            slide.sum() / max(len(slide), 1) * 100,
        )

    def keys():
        return sum(
            len(curve.keyframe_points)
            for curve, m in zip(curves(armature), moving, strict=True)
            if m
        )

    rows = []
    for ratio in (0.1, 0.2):
        copy = source.copy()
        assign(armature, copy, copy.slots[0])
        theirs, budget = judged(decimate(ratio)), keys()
        assign(armature, source, source.slots[0])
        armature.posewright.keying.by, armature.posewright.keying.poses = (
            "poses",
            budget // moving.sum(),
        )
        ours = judged(seconds(bpy.ops.posewright.key_poses, 1))
        assert keys() <= budget
        rows.append((ours, theirs))
    return rows


def report(name, paths):
    results = np.array([compare(path) for path in paths])  # (clips, ratios, tools, figures)
    for ratio, rows in zip((10, 20), results.swapaxes(0, 1), strict=True):
        ours, theirs = rows.mean(axis=0)
        each = rows[:, 0] / np.maximum(rows[:, 1], 1e-9)
        print(
            f"{name}, {len(paths)} clips, {ratio}%: mean {ours[1]:.2f} cm = {aim(ours[1] / theirs[1], 'x', most=1 / 3)} "
            f"(worst clip {each[:, 1].max():.2f}x); worst {ours[2]:.1f} cm = {aim(ours[2] / theirs[2], 'x', most=0.5)} "
            f"({each[:, 2].max():.2f}x); {aim(theirs[0] / ours[0], 'x', least=10)} as fast ({1 / each[:, 0].max():.0f}x); "
            f"planted feet slide {ours[3]:.1f} cm/s, not {theirs[3]:.1f}"
        )


def growth():
    rig = rig_of(DATA / "mocap/cmu_60fps/14_02.bvh", 120)
    clip = finish(read_clip(rig, rig.armature.animation_data.action))
    there_and_back = Clip.joined([clip, clip[::-1]] * 8)
    set_scene_rate(120)
    rig.armature.posewright.keying.by = "ratio"
    for minutes in (1, 5, 20):
        action = finish(write_clip(rig, there_and_back[: minutes * 7200], 1))
        assign(rig.armature, action, action.slots[0])
        spent = seconds(bpy.ops.posewright.key_poses, 1)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(f"{minutes} minutes at 120 fps: {spent:.1f} s, peak memory of Blender {peak:.1f} GB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1)
    every = parser.parse_args().every
    stored.unregister()
    posewright.register()
    compare(DATA / "mocap/cmu_cgspeed/02_01.bvh")  # loads scipy
    for folder in ("cmu_60fps", "100style", "dialects"):
        report(
            folder,
            sorted((DATA / "mocap" / folder).glob("*.bvh"))[:: every if "cmu" in folder else 1],
        )
    growth()
