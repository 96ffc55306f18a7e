"""Reads an action as the clip that Blender shows, and writes a clip as a new action."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...core.motion.arrays import Floats, Ints
from ...core.motion.kinematics import from_world
from ...core.motion.model import Clip
from ...core.work import Work, finish
from .actions import channelbag, curves_of, frames_of, new_action, scene_rate, slot_for
from .curves import sample_curves, set_linear_keys
from .posing import Posing
from .rig import Rig, gather, transform_properties
from .stand_in import stand_in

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
    rate = scene_rate() / (float(np.ptp(frames[:2])) or 1)
    if is_constrained(armature):
        world = np.empty((len(frames), len(rig.skeleton), 4, 4))
        with stand_in(armature, action, slot) as at:
            for row, frame in enumerate(frames):
                world[row] = posed_matrices(rig, at(frame))
                yield row / len(frames)
        return from_world(rig.skeleton, world, rate, action.name)

    curves = curves_of(action, slot)
    posing = Posing(rig, [(curve.data_path, curve.array_index) for curve in curves])
    values = sample_curves([curves[index] for index in posing.used], frames)
    return replace(posing.clip(values), rate=rate, name=action.name)


def posed_matrices(rig: Rig, evaluated: Any) -> Floats:
    """(bones, 4, 4) in the world, in metres, as Blender has evaluated them."""
    matrices = rig.in_metres(gather(evaluated.pose.bones, "matrix", 4, 4).mT)
    return rig.placement(np.array(evaluated.matrix_world)) @ matrices


def shown_pose(rig: Rig) -> Clip:
    """The pose in the viewport."""
    evaluated = rig.armature.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return from_world(rig.skeleton, posed_matrices(rig, evaluated)[None])


def write_clip(rig: Rig, clip: Clip, start: float) -> Work[bpy.types.Action]:
    """A new action named after the clip, with a key at each pose from frame `start` on.

    A property that never changes gets one key. The action is not assigned.
    """
    return write_values(rig, rig.to_values(clip), clip, start)


def write_values(
    rig: Rig,
    values: Floats,
    like: Clip,
    start: float,
    bones: Ints | None = None,
    switches: dict[tuple[str, str], Any] | None = None,
) -> Work[bpy.types.Action]:
    """As `write_clip`, with the name and rate of `like`: for some bones and their properties."""
    action, bag = new_action(rig.armature, like.name)
    try:
        yield from _write_curves(rig, bag, values, like.rate, start, bones)
        for (bone, name), value in (switches or {}).items():
            path = f'{rig.paths[rig.skeleton.names.index(bone)]}["{name}"]'
            curve = bag.fcurves.new(path, group_name=bone)
            set_linear_keys(curve, np.array([start]), np.array([value]))
    except BaseException:
        bpy.data.actions.remove(action)
        raise
    return action


def replace_pose_curves(rig: Rig, action: bpy.types.Action, clip: Clip) -> None:
    """Put the clip in place of the curves that pose and move the armature. Others stay."""
    bag, start = channelbag(action, slot_for(rig.armature, action)), action.frame_range[0]
    for curve in list(bag.fcurves):
        if curve.data_path.rpartition(".")[2].startswith(("location", "rotation_", "scale")):
            bag.fcurves.remove(curve)
    finish(_write_curves(rig, bag, rig.to_values(clip), clip.rate, start))


def _write_curves(
    rig: Rig, bag: Any, values: Floats, rate: float, start: float, bones: Ints | None = None
) -> Work[None]:
    frames = start + np.arange(len(values)) * scene_rate() / rate
    values = np.ascontiguousarray(values.transpose(1, 2, 0), dtype=np.float32)
    moving = np.ptp(values, axis=2) > _STILL
    for bone in range(len(rig.paths)) if bones is None else bones.tolist():
        path, mode, group = rig.paths[bone], rig.modes[bone], rig.skeleton.names[bone]
        for name, columns in transform_properties(mode):
            count = len(frames) if moving[bone, columns.start : columns.stop].any() else 1
            for index, column in enumerate(columns):
                curve = bag.fcurves.new(f"{path}.{name}", index=index, group_name=group)
                set_linear_keys(curve, frames[:count], values[bone, column, :count])
        yield bone / len(rig.paths)
