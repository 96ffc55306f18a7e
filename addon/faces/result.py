"""Writes a face's curves, and puts them where they play without hiding the animator's work."""

from typing import Any

import bpy
import numpy as np

from ...core.motion.arrays import Floats
from ..scene.actions import assign, channelbag, curves_of, ensure_channelbag
from ..scene.curves import set_linear_keys
from ..settings.stored import action_setup
from .controls import Control

_TRACK = "Posewright Face"


def write_result(
    setup: Any, posed: list[tuple[Control, Floats]], start: float, name: str, *, preview: bool
) -> Any:
    """A new action with a slot for each holder. A preview is written over the last preview."""
    old = setup.action
    action: Any = (
        old if old and old.is_editable and setup.is_preview else bpy.data.actions.new(name)
    )
    action.name, action.use_fake_user, action_setup(action).ticked = name, not preview, False
    slots, bags = {}, {}
    for holder in dict.fromkeys(control.holder for control, _ in posed):
        own = (
            s
            for s in action.slots
            if (s.target_id_type, s.name_display) == (holder.id_type, holder.name)
        )
        slots[holder] = next(own, None) or action.slots.new(holder.id_type, holder.name)
        bags[holder] = ensure_channelbag(action, slots[holder])
        bags[holder].fcurves.clear()
    for control, values in posed:
        path, numbers = control.channels(values)
        count, bag = len(numbers) if np.ptp(numbers, axis=0).any() else 1, bags[control.holder]
        group = "" if control.on_keys else control.name.rpartition(" ")[0]
        for index, column in enumerate(numbers[:count].T):
            set_linear_keys(
                bag.fcurves.new(path, index=index, group_name=group),
                start + np.arange(count),
                column,
            )
    setup.action, setup.is_preview = action, preview
    play(action, slots, old)
    return action


def play(action: Any, slots: dict[Any, Any], old: Any) -> None:
    """In place of the old result. Under an action that corrects it or moves other things."""
    for holder, slot in slots.items():
        animation = holder.animation_data or holder.animation_data_create()
        animation.use_tweak_mode = False
        strips = [
            s
            for track in animation.nla_tracks
            for s in track.strips
            if s.action and s.action == old
        ]
        if (
            not strips
            and animation.action not in (None, old)
            and _is_layer(animation, action, slot)
        ):
            track = animation.nla_tracks.new()
            track.name = _TRACK
            strips = [track.strips.new(action.name, int(action.frame_range[0]), action)]
        for strip in strips:
            strip.action, strip.action_slot = action, slot
            strip.action_frame_start, strip.action_frame_end = action.frame_range
        if not strips:
            assign(holder, action, slot)
    action.update_tag()


def _is_layer(animation: Any, action: Any, slot: Any) -> bool:
    theirs = {curve.data_path for curve in curves_of(animation.action, animation.action_slot)}
    mine = (curve.data_path for curve in channelbag(action, slot).fcurves)
    return animation.action_blend_type != "REPLACE" or theirs.isdisjoint(mine)
