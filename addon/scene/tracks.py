"""The curves of an action that can be refitted, and how far each one moves things."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...core.motion.arrays import Floats, length
from .actions import curves_of
from .rig import gather

_PROPERTY_REACH = 0.1  # metres that the whole range of a custom property counts as


@dataclass(frozen=True)
class Track:
    """One curve, by what finds it again in a copy of the action."""

    slot: int  # the slot's handle
    path: str
    index: int
    free: bool  # may be refitted
    reach: float  # metres for one unit of its value; 0 where that is not known


def list_tracks(
    action: bpy.types.Action, owners: dict[int, Any], bones: Collection[str] | None
) -> tuple[list[Track], list[bpy.types.FCurve]]:
    """`owners` gives what each slot animates, by handle. `bones` frees only those bones' curves.

    Switches and whole numbers are never free, nor are curves with modifiers other than Cycles.
    """
    tracks, curves = [], []
    paths = tuple(f'pose.bones["{bpy.utils.escape_identifier(name)}"]' for name in bones or ())
    for slot in action.slots:
        owner = owners.get(slot.handle) or next(iter(slot.users()), None)
        for curve in curves_of(action, slot):
            path = curve.data_path
            free = (bones is None or path.startswith(paths)) and _is_smooth(owner, curve)
            tracks.append(Track(slot.handle, path, curve.array_index, free, _reach(owner, path)))
            curves.append(curve)
    return tracks, curves


def _is_smooth(owner: Any, curve: bpy.types.FCurve) -> bool:
    if any(modifier.type != "CYCLES" for modifier in curve.modifiers):
        return False
    try:
        value: Any = owner.path_resolve(curve.data_path) if owner else 0.0
    except ValueError:  # a curve for something that this owner lacks
        return True
    return isinstance(value[0] if hasattr(value, "__len__") and len(value) else value, float)


def _reach(owner: Any, path: str) -> float:
    metres = bpy.context.scene.unit_settings.scale_length
    if isinstance(owner, bpy.types.Key) and path.endswith("].value"):
        block = next(
            (each for each in owner.key_blocks if path.startswith(each.path_from_id())), None
        )
        wearer = next((each for each in bpy.data.objects if each.data == owner.user), None)
        if block and wearer and len(block.data):
            moves = gather(block.data, "co", 3) - gather(block.relative_key.data, "co", 3)
            return float(length(moves @ np.array(wearer.matrix_world)[:3, :3].T).max()) * metres
    if isinstance(owner, bpy.types.Object) and not path.startswith(("pose.", "[")):
        radius = max(owner.dimensions.length, 0.1 / metres) * metres
        if path.endswith("location"):
            return (max(owner.parent.matrix_world.to_scale()) if owner.parent else 1.0) * metres
        if path.endswith(("rotation_euler", "rotation_quaternion", "scale")):
            return radius * (2 if path.endswith("quaternion") else 1)
    return 0.0


def reaches(tracks: list[Track], values: Floats) -> Floats:
    """Metres for one unit of each track."""
    known = np.array([track.reach for track in tracks])
    return np.where(known > 0, known, _PROPERTY_REACH / np.maximum(np.ptp(values, axis=0), 1e-3))


def curves_in(action: bpy.types.Action, tracks: list[Track]) -> list[bpy.types.FCurve]:
    found = {
        (slot.handle, curve.data_path, curve.array_index): curve
        for slot in action.slots
        for curve in curves_of(action, slot)
    }
    return [found[track.slot, track.path, track.index] for track in tracks]
