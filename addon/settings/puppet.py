"""Puppet's stored set-up."""

import bpy
from bpy.props import (
    BoolProperty,
    EnumProperty,
    IntProperty,
    StringProperty,
)

from ...core.formats.takes import TakeSettings
from ...core.motion.bone_map import part_label
from ...core.motion.model import TRACKER_ROLES
from ...core.puppet.settings import PuppetSettings
from .derived import with_settings

_PATH = {"PATH_SUPPORTS_BLEND_RELATIVE"}


@with_settings(PuppetSettings, TakeSettings)
class PuppetSetup(bpy.types.PropertyGroup):
    source: EnumProperty(
        name="Source",
        description="Where the trackers come from",
        items=[
            ("OPENXR", "OpenXR", "Live, from the active OpenXR runtime"),
            ("TAKE", "Take", "From a recorded file"),
            ("SAMPLE", "Sample", "From a built-in take, for trying without a headset"),
            ("BLENDER_VR", "Blender VR", "Head and hands from Blender's own VR session"),
            ("VMC", "VMC", "Live, from a program that sends the Virtual Motion Capture protocol"),
        ],
    )
    sample_rate: IntProperty(
        name="Rate", description="Samples a second", default=90, min=10, max=500
    )
    port: IntProperty(
        name="Port", description="The UDP port to listen on", default=39539, min=1, max=65535
    )
    listen_everywhere: BoolProperty(
        name="Other Computers",
        description="Accept packets from the network, not only from this computer",
    )
    send: BoolProperty(name="Send VMC", description="Send the solved body to a streaming app")
    send_host: StringProperty(name="Address", description="Where the app runs", default="127.0.0.1")
    send_port: IntProperty(
        name="Port", description="The app's UDP port", default=39540, min=1, max=65535
    )
    limbs: EnumProperty(
        name="Limbs",
        description="Which of a Rigify rig's controls move its limbs. Both sets get keys",
        items=[("IK", "IK", "Hands, feet and poles"), ("FK", "FK", "A rotation for each bone")],
    )
    tpose: StringProperty(options={"HIDDEN"})  # JSON; see calibrations.py
    take: StringProperty(
        name="Take", description="A tracker file", subtype="FILE_PATH", options=_PATH
    )
    calibration: StringProperty(
        name="T-Pose",
        description="Another take of the same performer and trackers that starts with a T-pose",
        subtype="FILE_PATH",
        options=_PATH,
    )
    trackers: EnumProperty(
        name="Trackers",
        description="The body trackers to use, where the source has them",
        items=[(role, part_label(role), "Use this tracker") for role in TRACKER_ROLES[3:]],
        options={"ENUM_FLAG"},
        default=set(TRACKER_ROLES[3:]),
    )
