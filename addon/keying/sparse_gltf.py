"""Key poses in a glTF file, as cubic samplers.

Blender's unsampled export flips a quaternion's sign at half a turn, and its tangents with it. So
the file is exported sampled, and each sampler is then taken back to the keys that it came from.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.formats.gltf_samplers import GltfFile, Sampler
from ...core.keyposes.spline import Fitter
from ...core.motion import quaternions
from ...core.motion.arrays import Floats, dot, unit
from ...core.work import finish
from ..scene.actions import retime, scene_rate, slot_for
from ..scene.bodies import read_clips
from ..scene.clips import is_constrained, replace_pose_curves
from ..scene.rig import Rig

_CLOSE = 1e-3  # a sampler that the keys miss by more was not made from them, and stays dense
TOLERANCE_SHARE = 0.98  # of a tolerance goes to the fit; the rest is kept for this step


def make_plain(owner: bpy.types.Object, actions: Sequence[bpy.types.Action]) -> None:
    """Make the scene what a glTF is, so that keys are fitted to the very channels that it holds."""
    for action in actions:  # the exporter samples whole frames
        retime(action, 1, action.curve_frame_range[0])
    for block in (block for key in bpy.data.shape_keys for block in key.key_blocks):
        block.slider_min, block.slider_max = -10, 10  # a glTF clamps no weight
    if owner.type == "ARMATURE":
        _to_quaternions(owner, actions)


def _to_quaternions(armature: Any, actions: Sequence[bpy.types.Action]) -> None:
    """The same motion, as quaternions on a plain hierarchy."""
    posed, rig = armature.pose.bones, Rig(armature)
    if set(rig.modes) == {"QUATERNION"} and rig.inherits_plainly and not is_constrained(armature):
        return
    actions = [action for action in actions if slot_for(armature, action)]
    clips = finish(read_clips(rig, actions))
    for driver in list(armature.animation_data.drivers if armature.animation_data else ()):
        armature.animation_data.drivers.remove(driver)
    for bone in posed:
        bone.rotation_mode = "QUATERNION"
        bone.bone.use_inherit_rotation, bone.bone.inherit_scale = True, "FULL"
        for constraint in list(bone.constraints):
            bone.constraints.remove(constraint)
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in armature.data.edit_bones:  # a constraint may have slid it
        bone.use_connect = False
    bpy.ops.object.mode_set(mode="OBJECT")
    for action, clip in zip(actions, clips, strict=True):
        replace_pose_curves(Rig(armature), action, clip)


def restore_keys(path: Path, keys: Mapping[str, Floats]) -> None:
    """`keys` gives each animation's key frames, counted from its start."""
    file, fitters = GltfFile(path), {}
    samplers = list(file.samplers())
    for index, sampler in enumerate(samplers):
        if sampler.animation in keys and len(sampler.times) > 2:
            grid = sampler.animation, len(sampler.times)
            if grid not in fitters:
                frames = (sampler.times - sampler.times[0]) * scene_rate()
                rows = np.searchsorted(frames + 0.01, keys[sampler.animation]).clip(
                    max=len(frames) - 1
                )
                fitters[grid] = Fitter(
                    sampler.times, np.unique([0, *rows, len(frames) - 1]), kink=1e-6
                )
            samplers[index] = _cubic(sampler, fitters[grid])
    file.write(samplers)


def _cubic(sampler: Sampler, fitter: Fitter) -> Sampler:
    turning = sampler.path == "rotation"
    values = quaternions.continuous(sampler.values) if turning else sampler.values
    spline = fitter.fit(values)
    fitted = fitter.evaluate(spline)
    if turning:  # the samples were normalised; find the lengths that they had
        for _ in range(4):
            spline = fitter.fit(values * dot(fitted, values))
            fitted = fitter.evaluate(spline)
        fitted = unit(fitted)
    if np.abs(fitted - values).max() > _CLOSE * max(np.abs(values).max(), 1):
        return sampler
    into, out = spline.slopes()
    sampler.entry["interpolation"] = "CUBICSPLINE"
    rows = np.stack([into, spline.values, out], axis=1).reshape(-1, values.shape[1])
    return replace(sampler, times=spline.times, values=rows)
