"""The slots: copies of stand-ins, each showing the time on its reel that the plan gives."""

from typing import Any

import bpy
import numpy as np

from ...core.lod.control import Plan
from ...core.motion.arrays import Floats
from ..scene.curves import CONSTANT, set_linear_keys


def set_bones(stand_in: Any, bones: Any) -> None:
    """A modifier alone would not get an armature saved that is in no scene."""
    stand_in.modifiers[0].object = stand_in["bones"] = bones


def bones_of(stand_in: Any) -> Any:
    return stand_in.modifiers[0].object


def fill_pool(slots: Any, stand_ins: list[list[Any]], plan: Plan, frames: Floats) -> None:
    """Replace what the collection holds. The nodes count its objects in the order of names."""
    old = list(slots.objects)
    bpy.data.batch_remove([*old, *map(bones_of, old)])
    for slot, (character, level) in enumerate(plan.pools):
        model = stand_ins[character][level]
        mesh, bones = model.copy(), bones_of(model).copy()
        mesh.name = f"{slot:05} {slots.name}"
        set_bones(mesh, bones)
        _schedule(bones.animation_data, frames, plan.times[:, slot])
        slots.objects.link(mesh)


def _schedule(animation: Any, frames: Floats, times: Floats) -> None:
    reel, animation.action, animation.use_nla = animation.action, None, True
    strip = animation.nla_tracks.new().strips.new("Reel", int(frames[0]) - 1, reel)
    strip.action_slot, strip.frame_end, strip.use_animated_time = (
        reel.slots[0],
        frames[-1] + 1,
        True,
    )
    curve = strip.fcurves[0]
    curve.keyframe_points.clear()
    # A slot stands for other agents from one frame to the next, so nothing lies between.
    set_linear_keys(curve, frames - 0.5, times)
    curve.keyframe_points.foreach_set(
        "interpolation", np.full(len(frames), CONSTANT, dtype=np.int32)
    )
