"""Face's stored set-up. Arrays are JSON text, so that a preset is the same data."""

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

from ...core.face.settings import FaceSettings
from .derived import with_settings

FACS = {  # Append only: a .blend stores the bits.
    "Neutral": "",
    "Inner brows up": "1",
    "Outer brows up": "2",
    "Brows down": "4",
    "Eyes wide": "5",
    "Cheeks up": "6",
    "Lids tight": "7",
    "Nose wrinkled": "9",
    "Upper lip up": "10",
    "Smile": "12",
    "Dimples": "14",
    "Lip corners down": "15",
    "Lower lip down": "16",
    "Chin up": "17",
    "Pucker": "18",
    "Lips stretched": "20",
    "Funnel": "22",
    "Lips pressed": "24",
    "Jaw dropped": "26",
    "Lips sucked in": "28",
    "Jaw sideways": "30",
    "Cheeks puffed": "34",
    "Eyes closed": "43",
    "Wink": "46",
}


class FaceRegion(bpy.types.PropertyGroup):
    markers: StringProperty(default="[]")  # names


class FaceControl(bpy.types.PropertyGroup):
    owner: PointerProperty(type=bpy.types.Object, name="Object", description="What has the control")
    owner_name: StringProperty()  # for a preset
    on_keys: BoolProperty()
    path: StringProperty(
        name="Path", description="The control's data path. Correct it after renaming"
    )
    number: IntProperty()  # by which examples know it
    rest: StringProperty()
    start: StringProperty()  # what each coefficient adds before any example
    region: StringProperty(
        name="Region", description="The only markers that it follows. If empty, the examples tell"
    )
    found_region: StringProperty()


class FaceExample(bpy.types.PropertyGroup):
    muted: BoolProperty(name="Mute", description="Leave this example out")
    capture: StringProperty()  # the name of the one that it was posed for
    seconds: FloatProperty()  # in that capture
    expression: StringProperty()
    values: StringProperty()  # by control number
    skipped: StringProperty()  # the regions that it is no example of


@with_settings(FaceSettings)
class FaceSetup(bpy.types.PropertyGroup):
    source: EnumProperty(
        name="Source",
        description="Where the capture comes from",
        items=[
            ("FILE", "File", "C3D, TRC, or CSV of markers or of Live Link Face"),
            ("SCENE", "Scene", "Animated empties or bones"),
            ("LIVE", "Live", "Live Link Face or VMC"),
        ],
    )
    capture: StringProperty(
        name="Capture",
        description="A capture file",
        subtype="FILE_PATH",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"},
    )
    marker_objects: PointerProperty(
        type=bpy.types.Collection,
        name="Markers",
        description="Empties, or an armature whose bones are markers",
    )
    objects: PointerProperty(
        type=bpy.types.Collection, name="Objects", description="Objects that are controls too"
    )
    port: IntProperty(
        name="Port",
        description="11111 for Live Link Face, 39539 for VMC",
        default=11111,
        min=1,
        max=65535,
    )
    head_bone: StringProperty(name="Head Bone", description="Gets the head's motion")
    through_keys: BoolProperty(
        name="Key Poses", description="Pass the bake through Key Poses, with that panel's settings"
    )
    checklist: EnumProperty(
        name="Expressions",
        description="Tick those that are captured and posed",
        items=[
            (name, name, f"Action unit {unit}" if unit else "No action unit")
            for name, unit in FACS.items()
        ],
        options={"ENUM_FLAG"},
    )
    actor: StringProperty()
    widened_by: StringProperty()  # the captures that the actor's modes come from
    edition: IntProperty()  # of the actor
    regions: CollectionProperty(type=FaceRegion)
    active_region: IntProperty(name="Region", description="The highlighted region")
    controls: CollectionProperty(type=FaceControl)
    active_control: IntProperty(name="Control", description="The highlighted control")
    enrolled: IntProperty()
    examples: CollectionProperty(type=FaceExample)
    active_example: IntProperty(name="Example", description="The highlighted example")
    action: PointerProperty(type=bpy.types.Action)  # the latest result
    is_preview: BoolProperty()
    markers: PointerProperty(type=bpy.types.Object)
    reference: PointerProperty(type=bpy.types.Object)


CLASSES = (FaceRegion, FaceControl, FaceExample, FaceSetup)
