"""Jobs on the character itself, for every tool."""

from pathlib import Path

import bpy

from ...core.motion.bone_map import PARTS
from ...core.work import Work
from ..scene.actions import actions_of
from ..scene.bodies import find_body, read_clips
from ..scene.rig import Rig
from ..settings.presets import as_data, fill, filling, read_preset, write_preset
from ..settings.stored import action_setup, setup_of
from .outcome import Outcome

_OF_THIS_COMPUTER = ("take", "calibration", "listen_everywhere", "send", "send_host")


def ticked_actions(armature: bpy.types.Object) -> list[bpy.types.Action]:
    return [action for action in actions_of(armature) if action_setup(action).ticked]


def map_bones(armature: bpy.types.Object) -> Work[Outcome]:
    """Fill in the bone map, for the user to check and edit."""
    rig = Rig(armature)
    clips = yield from read_clips(rig, ticked_actions(armature), most=100)
    body = find_body(rig, clips)
    found = {part: body.rig.names[bone] for part, bone in body.bone_map.items()}
    for part in PARTS:
        setattr(setup_of(armature).bones, part, found.get(part, ""))
    return Outcome(f"Mapped {len(found)} bones", figures={"bones": found})


def save_preset(armature: bpy.types.Object, path: Path) -> Outcome:
    """The bone map, Puppet's settings and calibration, and the choices on each action."""
    setup = setup_of(armature)
    data = {
        "bones": as_data(setup.bones),
        "puppet": as_data(setup.puppet, _OF_THIS_COMPUTER),
        "actions": {
            each.name: as_data(action_setup(each), ["active_pick"]) for each in actions_of(armature)
        },
    }
    write_preset(path, "character", data)
    return Outcome(f"Saved {path.name}")


def load_preset(armature: bpy.types.Object, path: Path) -> Outcome:
    setup, data = setup_of(armature), read_preset(path, "character", "bones", "puppet", "actions")
    actions = {each.name: action_setup(each) for each in actions_of(armature) if each.is_editable}
    puppet = {
        name: value for name, value in data["puppet"].items() if name not in _OF_THIS_COMPUTER
    }
    fillings = [(setup.bones, data["bones"]), (setup.puppet, puppet)]
    fillings += [(actions[name], each) for name, each in data["actions"].items() if name in actions]
    with filling(path, *(group for group, _ in fillings)):
        for group, values in fillings:
            fill(group, values)
    missing = sorted(data["actions"].keys() - actions.keys())
    notes = [f"This character lacks the preset's actions {', '.join(missing)}"] * bool(missing)
    return Outcome(f"Loaded {path.name}", notes)
