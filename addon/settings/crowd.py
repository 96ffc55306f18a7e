"""A crowd's stored set-up. On a character, it is what the next crowd is made with."""

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ...core.lod.settings import CrowdSettings
from .derived import with_settings


class StandIn(bpy.types.PropertyGroup):
    object: PointerProperty(type=bpy.types.Object)


class CastAction(bpy.types.PropertyGroup):
    action: PointerProperty(type=bpy.types.Action)


class CastMember(bpy.types.PropertyGroup):
    character: PointerProperty(type=bpy.types.Object)
    stand_ins: CollectionProperty(type=StandIn)  # from the original to the coarsest
    actions: CollectionProperty(type=CastAction)


@with_settings(CrowdSettings)
class CrowdSetup(bpy.types.PropertyGroup):
    place: EnumProperty(
        name="Place",
        description="Where the agents start",
        items=[
            ("GRID", "Grid", "In a grid around the 3D cursor"),
            ("SURFACE", "Surface", "Scattered on a mesh"),
            ("POINTS", "Points", "One on each vertex of a mesh"),
            ("COPIES", "Copies", "One in place of each object of a collection, facing its way"),
        ],
    )
    on: PointerProperty(
        type=bpy.types.Object,
        name="Mesh",
        description="What the agents stand on",
        poll=lambda _, each: each.type == "MESH",
    )
    copies: PointerProperty(
        type=bpy.types.Collection,
        name="Copies",
        description="The placed objects. They are hidden afterwards",
    )
    focus: PointerProperty(
        type=bpy.types.Object,
        name="Focus",
        description="What the viewer looks at, if not the centre",
    )
    follow_viewport: BoolProperty(
        name="Follow Viewport",
        description="Choose levels for the 3D view, not for the camera. Turn it off to render",
    )
    show_levels: BoolProperty(
        name="Colour by Level", description="From red for full detail to blue"
    )
    cast: CollectionProperty(type=CastMember)
    clips: StringProperty()  # JSON: what was measured of each clip of each character
    plan: PointerProperty(type=bpy.types.Object)
    slots: PointerProperty(type=bpy.types.Collection)
    bones: IntProperty()  # evaluated in all slots
    edition: IntProperty()  # of the plan


CLASSES = (StandIn, CastAction, CastMember, CrowdSetup)
