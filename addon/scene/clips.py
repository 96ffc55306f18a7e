"""Reads an action as the clip that Blender shows, and writes a clip as a new action."""

from typing import Any

import bpy
import numpy as np

from ...core.motion import transforms
from ...core.motion.arrays import Floats
from ...core.motion.kinematics import from_world
from ...core.motion.model import Clip
from ...core.work import Work
from . import rotation_modes
from .actions import curves_of, frames_of, new_action, scene_rate, slot_for, stand_in
from .curves import sample_curves, set_linear_keys
from .rig import LOCATION, ROTATION, SCALE, WIDTH, Rig, gather, transform_properties

_STILL = 1e-6  # a channel that moves less is constant; about the precision of a stored key


def is_constrained(armature: bpy.types.Object) -> bool:
    """Whether more than its own channels decides the pose."""
    owners = [armature, *armature.pose.bones]
    drivers = armature.animation_data.drivers if armature.animation_data else ()
    return bool(drivers) or any(each.enabled for owner in owners for each in owner.constraints)


def read_clip(rig: Rig, action: bpy.types.Action, frames: Floats | None = None) -> Work[Clip]:
    """The action alone, at these evenly spaced frames; by default at each of its own.

    Channels that it does not key stay as they stand. Motion of the object goes into the roots.
    """
    armature, slot = rig.armature, slot_for(rig.armature, action)
    frames = frames_of(action) if frames is None else frames
    rate = scene_rate() / (frames[1] - frames[0] if len(frames) > 1 else 1)
    if is_constrained(armature):
        world = np.empty((len(frames), len(rig.skeleton), 4, 4))
        with stand_in(armature, action, slot) as at:
            for row, frame in enumerate(frames):
                world[row] = posed_matrices(rig, at(frame))
                yield row / len(frames)
        return from_world(rig.skeleton, world, rate, action.name)

    curves = {(curve.data_path, curve.array_index): curve for curve in curves_of(action, slot)}
    keyed = [key for key in curves if key in rig.columns]
    values = np.repeat(rig.shown(), len(frames), axis=0)
    sampled = sample_curves([curves[key] for key in keyed], frames)
    values.reshape(len(frames), -1)[:, [rig.columns[key] for key in keyed]] = sampled
    clip = rig.to_clip(values, rate, action.name)
    moves = _object_motion(armature, curves, frames)
    if moves is not None:
        roots = rig.skeleton.levels[0][0]
        shift = transforms.relative(rig.skeleton.placement, rig.placement(moves))[:, None]
        clip.put(roots, Clip.of_matrices(shift @ clip[:, roots].matrices()))
    return clip


def posed_matrices(rig: Rig, evaluated: Any) -> Floats:
    """(bones, 4, 4) in the world, in metres, as Blender has evaluated them."""
    matrices = rig.in_metres(gather(evaluated.pose.bones, "matrix", 4, 4).mT)
    return rig.placement(np.array(evaluated.matrix_world)) @ matrices


def shown_pose(rig: Rig) -> Clip:
    """The pose in the viewport."""
    evaluated = rig.armature.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return from_world(rig.skeleton, posed_matrices(rig, evaluated)[None])


def _object_motion(
    armature: bpy.types.Object, curves: dict[tuple[str, int], bpy.types.FCurve], frames: Floats
) -> Floats | None:
    """The object's world matrix at each frame, if the curves key it."""
    values, keyed = np.zeros((len(frames) + 1, WIDTH)), False  # the last row is as it stands
    for name, columns in transform_properties(armature.rotation_mode):
        values[:, columns] = getattr(armature, name)
        for index, column in enumerate(columns):
            if (name, index) in curves:
                values[:-1, column], keyed = (
                    sample_curves([curves[name, index]], frames)[:, 0],
                    True,
                )
    if not keyed:
        return None
    rotations = rotation_modes.to_quaternions(armature.rotation_mode, values[:, ROTATION])
    own = transforms.compose(values[:, LOCATION], rotations, values[:, SCALE])
    return np.array(armature.matrix_world) @ transforms.relative(own[-1], own[:-1])


def write_clip(rig: Rig, clip: Clip, start: float) -> Work[bpy.types.Action]:
    """A new action named after the clip, with a key at each pose from frame `start` on.

    A property that never changes gets one key. The action is not assigned.
    """
    frames = start + np.arange(len(clip)) * scene_rate() / clip.rate
    values = np.ascontiguousarray(rig.to_values(clip).transpose(1, 2, 0), dtype=np.float32)
    moving = np.ptp(values, axis=2) > _STILL
    action, bag = new_action(rig.armature, clip.name)
    try:
        for bone, (path, mode) in enumerate(zip(rig.paths, rig.modes, strict=True)):
            group = rig.skeleton.names[bone]
            for name, columns in transform_properties(mode):
                count = len(frames) if moving[bone, columns.start : columns.stop].any() else 1
                for index, column in enumerate(columns):
                    curve = bag.fcurves.new(f"{path}.{name}", index=index, group_name=group)
                    set_linear_keys(curve, frames[:count], values[bone, column, :count])
            yield bone / len(rig.paths)
    except BaseException:
        bpy.data.actions.remove(action)
        raise
    return action
