"""Motion LoD's stored set-up."""

import json
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    IntVectorProperty,
    PointerProperty,
    StringProperty,
)

from ...core.lod.settings import LodSettings
from .derived import with_settings

MOST_LEVELS = 6


class Moment(bpy.types.PropertyGroup):
    """A frame that stands for a cluster."""

    action: PointerProperty(type=bpy.types.Action)
    frame: FloatProperty()
    share: FloatProperty()


class RankedBone(bpy.types.PropertyGroup):
    importance: FloatProperty()  # metres
    state: EnumProperty(
        name="Keep",
        description="Whether the motion decides when this bone goes",
        items=[
            ("AUTO", "Automatic", "The motion decides", "DOT", 0),
            ("LOCKED", "Locked", "It is in every level", "LOCKED", 1),
            ("OUT", "Forced Out", "It is in no level", "X", 2),
        ],
    )
    postures: CollectionProperty(type=Moment)


class Refitted(bpy.types.PropertyGroup):
    source: PointerProperty(type=bpy.types.Action)
    action: PointerProperty(type=bpy.types.Action)


class StoredLevel(bpy.types.PropertyGroup):
    armature: PointerProperty(type=bpy.types.Object)
    collection: PointerProperty(type=bpy.types.Collection)
    actions: CollectionProperty(type=Refitted)
    shares_actions: BoolProperty()
    bones: IntProperty()
    error: FloatProperty()  # metres
    vertices: IntProperty()
    removed: StringProperty()  # a JSON list of bone names


@with_settings(LodSettings)
class LodSetup(bpy.types.PropertyGroup):
    by: EnumProperty(
        name="By",
        description="What decides each level's bones",
        items=[
            ("ratio", "Ratio", "The share of the weighted bones that is kept"),
            ("bones", "Bones", "The number of weighted bones that are kept"),
            ("error", "Error", "The largest RMS error, in centimetres"),
        ],
    )
    count: IntProperty(
        name="Levels", description="How many levels to make", default=3, min=1, max=MOST_LEVELS
    )
    ratio: FloatVectorProperty(
        name="Ratio",
        description="The share of the weighted bones that this level keeps",
        size=MOST_LEVELS,
        default=(0.5, 0.25, 0.15, 0.1, 0.05, 0.02),
        min=0,
        max=1,
    )
    bones: IntVectorProperty(
        name="Bones",
        description="The weighted bones that this level keeps",
        size=MOST_LEVELS,
        default=(24, 12, 8, 6, 4, 2),
        min=1,
    )
    error: FloatVectorProperty(
        name="Centimetres",
        description="This level's largest RMS error",
        size=MOST_LEVELS,
        default=(0.3, 1, 3, 6, 10, 20),
        min=0,
    )
    ranking: CollectionProperty(type=RankedBone)
    active_bone: IntProperty(name="Bone", description="The highlighted bone")
    show_importance: BoolProperty(
        name="Colour Bones", description="From blue, the first to go, to red"
    )
    poses: CollectionProperty(type=Moment)
    active_pose: IntProperty(name="Pose", description="The highlighted pose")
    levels: CollectionProperty(type=StoredLevel)
    original: PointerProperty(type=bpy.types.Object)  # set on a level


def living_levels(armature: Any) -> list[Any]:
    """The levels whose objects the user has not deleted."""
    levels = armature.posewright.lod.levels
    return [
        each
        for each in levels
        if each.armature and each.armature.users_collection and each.collection
    ]


def removed_bones(armature: Any) -> dict[str, list[str]]:
    """The bones that each level lacks, by the level's name."""
    return {each.armature.name: json.loads(each.removed) for each in living_levels(armature)}


CLASSES = (Moment, RankedBone, Refitted, StoredLevel, LodSetup)
