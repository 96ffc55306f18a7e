"""Adds a BVH to the scene. Blender's importer makes the bones; it is too slow for the keys."""

import re
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.formats.bvh import Joint, read_bvh
from ...core.motion.arrays import Floats
from . import rotation_modes
from .actions import channelbag, scene_rate, set_scene_rate
from .curves import set_linear_keys


def import_bvh(path: Path) -> list[str]:
    """It becomes the active object, and the scene gets its rate. Gives notes."""
    bvh = read_bvh(path)
    names = _safe_names(bvh.joints)
    with tempfile.TemporaryDirectory() as folder:
        (bare := Path(folder, path.name)).write_text(_without_motion(bvh.joints, names))
        bpy.ops.import_anim.bvh(filepath=str(bare), axis_forward="Y", axis_up="Z")
    set_scene_rate(bvh.rate or scene_rate())
    armature: Any = bpy.context.object
    bag = channelbag(armature.animation_data.action, armature.animation_data.action_slot)
    bag.fcurves.clear()
    frames = 1.0 + np.arange(len(bvh.rows))
    bones = [armature.pose.bones[name] for name in names]
    for joint, bone in zip(bvh.joints, bones, strict=True):
        if bone.name != joint.name:  # renaming is slow in a file with many actions
            bone.name = joint.name
        for name, values in _channels(joint, bone, bvh.rows).items():
            for axis in range(3):
                curve = bag.fcurves.new(bone.path_from_id(name), index=axis, group_name=bone.name)
                set_linear_keys(curve, frames, values[:, axis])
    bpy.context.scene.frame_set(bpy.context.scene.frame_current)
    return bvh.notes + [f"it has no Frame Time, so {scene_rate():g} fps was taken"] * (not bvh.rate)


def _safe_names(joints: list[Joint]) -> list[str]:
    """A number stands in for a name that the importer might change or misread."""
    counts = Counter(joint.name for joint in joints)
    return [
        name if counts[name] == 1 and re.fullmatch(r"[\w.:-]{1,60}", name, re.ASCII) else f"#{at}"
        for at, name in enumerate(joint.name for joint in joints)
    ]


def _order(joint: Joint) -> str:
    """The axes of its turns, outermost first. Those that it lacks come last."""
    return "".join("XYZ"[axis] for axis in dict.fromkeys([*joint.axes("rotation"), 0, 1, 2]))


def _without_motion(joints: list[Joint], names: list[str]) -> str:
    """The hierarchy as the importer needs it laid out."""
    lines, above, width = ["HIERARCHY"], [-1], 0
    for number, joint in enumerate(joints):
        while above[-1] != joint.parent:
            lines.append("}")
            above.pop()
        above.append(number)
        channels = [f"{axis}position" for axis in "XYZ" if joint.axes("position")]
        channels += [f"{axis}rotation" for axis in _order(joint)]
        width += len(channels)
        lines += [f"JOINT {names[number]}", "{", "OFFSET {} {} {}".format(*joint.offset)]
        lines.append(f"CHANNELS {len(channels)} {' '.join(channels)}")
        if joint.end is not None:
            lines += ["End Site", "{", "OFFSET {} {} {}".format(*joint.end), "}"]
    lines += [*"}" * (len(above) - 1), "MOTION", "Frames: 1", "Frame Time: 1", "0 " * width]
    return "\n".join(lines)


def _channels(joint: Joint, bone: Any, rows: Floats) -> dict[str, Floats]:
    """A BVH moves and turns along the armature's axes, and a bone along its own."""
    rest, found = bone.bone.matrix_local.to_3x3(), {}
    if axes := joint.axes("position"):
        moves = np.zeros((len(rows), 3))
        moves[:, list(axes)] = rows[:, list(axes.values())] - joint.offset[list(axes)]
        found["location"] = moves @ np.array(rest)
    if axes := joint.axes("rotation"):
        angles = np.zeros((len(rows), 1, 4))
        angles[:, 0, list(axes)] = np.radians(rows[:, list(axes.values())])
        turns = rotation_modes.to_quaternions(_order(joint)[::-1], angles)
        turns[..., 1:] = turns[..., 1:] @ np.array(rest)
        found["rotation_euler"] = rotation_modes.from_quaternions(bone.rotation_mode, turns)[:, 0]
    return found
