"""The stored set-up of Hits and their networks."""

import math
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ...core.hits.settings import MOST_FORCE, HitSettings
from ...core.networks.settings import TrainSettings
from .derived import with_settings

_FROM = "Where the blow comes from: 0 is in front, 90 the character's left"


def _edited(self: Any, context: bpy.types.Context) -> None:
    from ..jobs.hits import follow_edit  # it reads these settings

    follow_edit(self.id_data)


class StoredHit(bpy.types.PropertyGroup):
    frame: IntProperty(name="Frame", description="When the blow lands", update=_edited)
    bone: StringProperty(name="Bone", description="Where it lands", update=_edited)
    direction: FloatProperty(
        name="From", description=_FROM, subtype="ANGLE", step=500, update=_edited
    )
    force: FloatProperty(
        name="Newtons",
        description="How hard it is",
        default=600,
        min=0,
        max=MOST_FORCE,
        soft_max=2000,
        step=1000,
        precision=0,
        update=_edited,
    )
    choice: IntProperty(
        name="Alternative",
        description="0 is the best match, and the last is physics alone",
        min=0,
        update=_edited,
    )
    played: StringProperty()


class PartShape(bpy.types.PropertyGroup):
    radius: FloatProperty(
        name="Radius", description="In metres", min=0.001, step=0.5, update=_edited
    )
    mass: FloatProperty(
        name="Share", description="Of the whole mass", min=0.001, max=1, step=0.5, update=_edited
    )


class ReactionSetup(bpy.types.PropertyGroup):
    """On an action."""

    use: EnumProperty(
        name="Reaction",
        description="Whether this action is a reaction to a hit",
        items=[
            ("AUTO", "By Name", "If its name says so"),
            ("YES", "Yes", "It is one"),
            ("NO", "No", "It is none"),
        ],
    )
    corrected: BoolProperty(
        name="Correct", description="Use these values, not what the motion tells"
    )
    direction: FloatProperty(
        name="From", description=_FROM, subtype="ANGLE", min=-math.tau, max=math.tau, step=500
    )
    force: FloatProperty(
        name="Newtons",
        description="The blow that it answers",
        default=600,
        min=10,
        max=MOST_FORCE,
        step=1000,
        precision=0,
    )
    onset: FloatProperty(
        name="Onset", description="Seconds into the clip at which the blow lands", min=0
    )


class MaskedBone(bpy.types.PropertyGroup):
    """Its name is the bone's."""


@with_settings(
    HitSettings,
    TrainSettings,
    updates=dict.fromkeys(("impact", "mass", "tone", "knock_down"), _edited),
)
class HitsSetup(bpy.types.PropertyGroup):
    base: PointerProperty(
        type=bpy.types.Action, name="Base", description="The action that the hits land on"
    )
    result: PointerProperty(type=bpy.types.Action)
    written: StringProperty()  # the result's fingerprint, to tell if the user has edited it
    hits: CollectionProperty(type=StoredHit)
    active_hit: IntProperty(name="Hit", description="The highlighted hit")
    network: StringProperty(
        name="File",
        description="A network's .onnx file, to train or to play",
        subtype="FILE_PATH",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"},
    )
    mask: CollectionProperty(type=MaskedBone)
    shapes: CollectionProperty(type=PartShape)
    active_shape: IntProperty(name="Part", description="The highlighted part")
    show_shapes: BoolProperty(name="Show Shapes", description="Draw the ragdoll in the viewport")


CLASSES = (StoredHit, PartShape, ReactionSetup, MaskedBone, HitsSetup)
