"""Actions and their slots: which belong to an object, and showing one on it."""

import zlib
from typing import Any

import bpy
import numpy as np
from bpy_extras import anim_utils

from ...core.motion.arrays import Floats
from .curves import key_points, move_keys

_BONE_PATH = 'pose.bones["'


def scene_rate() -> float:
    render = bpy.context.scene.render
    return render.fps / render.fps_base


def set_scene_rate(rate: float) -> None:
    render = bpy.context.scene.render
    render.fps = max(round(rate), 1)
    render.fps_base = render.fps / rate if abs(render.fps / rate - 1) > 5e-4 else 1.0


def frames_of(action: bpy.types.Action, step: float = 1.0) -> Floats:
    """The action's range, from its first frame on."""
    start, end = action.frame_range
    return start + np.arange(int((end - start) / step + 1e-3) + 1) * step


def whole_frames(start: float, end: float) -> Floats:
    """Every whole frame of a range, and its two ends."""
    inner = np.arange(np.floor(start + 0.01) + 1, end - 0.01)
    return np.unique(np.concatenate([[start], inner, [end]]))


def spread_over(action: bpy.types.Action, count: int | None = None) -> Floats:
    """Evenly from its first frame to its very last; by default, about a frame apart."""
    start, end = action.frame_range
    return np.linspace(start, end, count or len(whole_frames(start, end)))


def channelbag(action: bpy.types.Action, slot: bpy.types.ActionSlot | None) -> Any:
    return anim_utils.action_get_channelbag_for_slot(action, slot)


def ensure_channelbag(action: bpy.types.Action, slot: bpy.types.ActionSlot) -> Any:
    return anim_utils.action_ensure_channelbag_for_slot(action, slot)


def curves_of(
    action: bpy.types.Action, slot: bpy.types.ActionSlot | None
) -> list[bpy.types.FCurve]:
    """The curves that take effect."""
    bag = channelbag(action, slot)
    if bag is None:
        return []
    muted = {curve for group in bag.groups if group.mute for curve in group.channels}
    return [c for c in bag.fcurves if not (c.mute or c.is_empty or (muted and c in muted))]


def slot_for(armature: bpy.types.Object, action: bpy.types.Action) -> bpy.types.ActionSlot | None:
    """The action's slot that moves this armature's bones, if it has one."""
    animation = armature.animation_data
    in_use = animation.action_slot if animation and animation.action == action else None
    slots = [slot for slot in action.slots if slot.target_id_type in ("OBJECT", "UNSPECIFIED")]
    slots.sort(key=lambda slot: (slot != in_use, slot.name_display != armature.name))
    return next((slot for slot in slots if _moves_bones(armature, action, slot)), None)


def _moves_bones(armature: bpy.types.Object, action: bpy.types.Action, slot: Any) -> bool:
    """Whether most of some sampled bone curves are for bones that this armature has."""
    bag = channelbag(action, slot)
    curves = bag.fcurves if bag else ()
    paths = (curves[index].data_path for index in range(0, len(curves), len(curves) // 16 + 1))
    names = [
        path[len(_BONE_PATH) :].rpartition('"].')[0]
        for path in paths
        if path.startswith(_BONE_PATH)
    ]
    known = [bpy.utils.unescape_identifier(name) in armature.pose.bones for name in names if name]
    return 2 * sum(known) > len(known)


def poses_bones(action: bpy.types.Action) -> bool:
    curves = (curve for slot in action.slots for curve in curves_of(action, slot))
    return any(curve.data_path.startswith(_BONE_PATH) for curve in curves)


def actions_of(armature: bpy.types.Object) -> list[bpy.types.Action]:
    return [action for action in bpy.data.actions if slot_for(armature, action)]


def assigned(owner: Any) -> tuple[Any, Any]:
    """What holds the action that plays on an object, itself or its shape keys; and that action."""
    for holder in (owner, getattr(owner.data, "shape_keys", None)):
        if holder and holder.animation_data and holder.animation_data.action:
            return holder, holder.animation_data.action
    return owner, None


def holders_of(scene: bpy.types.Scene) -> list[Any]:
    """The scene's objects and shape keys that have an action assigned."""
    keys = {getattr(each.data, "shape_keys", None) for each in scene.objects}
    return [
        h for h in (*scene.objects, *keys) if h and h.animation_data and h.animation_data.action
    ]


def fingerprint(action: bpy.types.Action) -> int:
    """Changes when a key or a handle does."""
    curves = [curve for slot in action.slots for curve in curves_of(action, slot)]
    return zlib.crc32(key_points(curves).astype(float).tobytes())


def new_action(owner: bpy.types.ID, name: str) -> tuple[bpy.types.Action, Any]:
    """An action that is saved even when unused, and the channelbag of its one slot."""
    action = bpy.data.actions.new(name)
    action.use_fake_user = True
    slot = action.slots.new(owner.id_type, owner.name)
    return action, ensure_channelbag(action, slot)


def assign(owner: Any, action: bpy.types.Action, slot: bpy.types.ActionSlot | None) -> None:
    """Make the action the one that plays, in full. The action that it replaces is kept."""
    animation = owner.animation_data or owner.animation_data_create()
    animation.use_tweak_mode = False
    if animation.action and animation.action.users == 1:
        animation.action.use_fake_user = True
    animation.action, animation.action_slot = action, slot
    animation.action_blend_type, animation.action_influence = "REPLACE", 1.0
    if any(track.is_solo for track in animation.nla_tracks):  # it would hide the action
        animation.use_nla = False


def set_frame(frame: float, scene: bpy.types.Scene | None = None) -> None:
    (scene or bpy.context.scene).frame_set(int(frame // 1), subframe=frame % 1)


def retime(action: bpy.types.Action, factor: float, start: float) -> None:
    """Stretch an imported action, and move its first key to the whole frame nearest `start`."""
    first = action.curve_frame_range[0]
    if abs(factor - 1) + abs(first - round(start)) < 1e-6:
        return
    bags = (channelbag(action, slot) for slot in action.slots)
    move_keys(
        [curve for bag in bags if bag for curve in bag.fcurves],
        lambda frames: (round(start) + (frames - first) * factor).round(3),
    )


def fit_scene(action: bpy.types.Action) -> None:
    """Set the scene's range to the action's, and go to its start."""
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = (round(frame) for frame in action.frame_range)
    scene.frame_set(scene.frame_start)
