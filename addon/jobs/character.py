"""Jobs on the character itself, for every tool."""

import bpy

from ...core.motion.bone_map import PARTS
from ...core.work import Work
from ..scene.actions import actions_of
from ..scene.bodies import find_body, read_clips
from ..scene.rig import Rig
from ..settings.stored import action_setup, setup_of
from .outcome import Outcome


def ticked_actions(armature: bpy.types.Object) -> list[bpy.types.Action]:
    return [action for action in actions_of(armature) if action_setup(action).ticked]


def map_bones(armature: bpy.types.Object) -> Work[Outcome]:
    """Fill in the bone map, for the user to check and edit."""
    rig = Rig(armature)
    clips = yield from read_clips(rig, ticked_actions(armature), most=100)
    found = {
        part: rig.skeleton.names[bone] for part, bone in find_body(rig, clips).bone_map.items()
    }
    for part in PARTS:
        setattr(setup_of(armature).bones, part, found.get(part, ""))
    return Outcome(f"Mapped {len(found)} bones", figures={"bones": found})
