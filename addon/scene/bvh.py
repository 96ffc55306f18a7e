"""What a BVH file leaves unsaid: its unit, its up, and whether it starts with a T-pose."""

import bpy
import numpy as np
from mathutils import Matrix

from ...core.errors import NotHumanoidError
from ...core.motion import quaternions
from ...core.motion.arrays import LEFT, length
from ...core.motion.humanoid import Humanoid
from ...core.motion.kinematics import heads
from ...core.motion.model import Clip
from ...core.work import finish
from .actions import channelbag, frames_of
from .bodies import find_body, read_clips, remember_tpose
from .clips import read_clip
from .rig import Rig, gather

_UNITS = np.array([1, 0.1, 0.01, 0.001, 0.0254, 0.0254 / 0.45])  # the last is the CMU database's
_MOST_ADDED = 4
_LEG, _STATURE = 0.84, 1.7  # of a person, in metres


def settle(armature: bpy.types.Object, unit: float | None) -> list[str]:
    """Scale a freshly imported BVH to metres and stand it up, by its object; give notes.

    The bones keep the file's own numbers, so an exported BVH matches the one that came in.
    """
    rig, action, notes = Rig(armature), armature.animation_data.action, []
    clips = finish(read_clips(rig, [action], most=200))
    try:
        body = find_body(rig, clips)
    except NotHumanoidError:
        extent = np.ptp(heads(rig.skeleton, clips[0]), axis=1).max()
        up, guess = np.eye(3)[1], _STATURE * rig.size / max(float(extent), 1e-9)
    else:
        up, guess = body.to_body[2, :3], _LEG * rig.size / body.leg_length
        if count := _added_frames(body, finish(read_clip(rig, action, frames_of(action)[:12]))):
            remember_tpose(rig, finish(read_clip(rig, action, frames_of(action)[:1])))
            _drop_frames(action, count)
            junk = f", with {count - 1} of junk after it" * (count > 1)
            notes.append(f"its first frame is a T-pose, and was dropped{junk}")
    if unit is None:
        misfits = np.abs(np.log(_UNITS / guess))
        unit = float(_UNITS[misfits.argmin()]) if misfits.min() < 0.25 else guess
        notes.append(f"one unit was taken as {unit:.4g} m (--unit)")
    turn = (
        np.eye(3) if abs(up[2]) > 0.7 else quaternions.to_matrix(quaternions.about(LEFT, np.pi / 2))
    )
    armature.matrix_world = Matrix((turn.round() * unit / rig.size).tolist()).to_4x4()
    bpy.context.view_layer.update()
    return notes


def _added_frames(body: Humanoid, opening: Clip) -> int:
    """How many frames come before the motion: a T-pose, and what a converter left after it."""
    if len(opening) < 4:
        return 0
    joints = body.joints(body.posture(body.adopt(opening)))
    shapes = length(joints[:, :, None] - joints[:, None])  # the same wherever the body stands
    span = shapes[0, body.bones["left_hand"], body.bones["right_hand"]]
    if span < 0.9 * length(body.joint("left_hand") - body.joint("right_hand")):
        return 0
    steps = np.abs(np.diff(shapes, axis=0)).mean(axis=(1, 2)) / shapes[0].mean()
    jumps = np.flatnonzero(steps[:_MOST_ADDED] > max(5 * np.median(steps), 0.02))
    return int(jumps[-1]) + 1 if len(jumps) else 0


def _drop_frames(action: bpy.types.Action, count: int) -> None:
    for curve in channelbag(action, action.slots[0]).fcurves:
        keys = curve.keyframe_points
        for _ in range(count):
            keys.remove(keys[0], fast=True)
        keys.foreach_set("co", (gather(keys, "co", 2) - (count, 0)).astype(np.float32).ravel())
        curve.update()
