"""Jobs on recorded takes."""

from typing import Any

import bpy

from ...core.errors import SettingError
from ...core.puppet.settings import PuppetSettings
from ...core.work import Work
from ..scene.actions import assign, assigned, slot_for
from ..settings import takes
from ..settings.derived import settings_from
from ..settings.stored import setup_of, studio
from .keys import stored_keys
from .outcome import Outcome
from .puppet import bake, load_performance, stored_roles


def solve_again(armature: bpy.types.Object, entry: Any) -> Work[Outcome]:
    """With the character's present clips and settings, looking ahead. The old action stays."""
    settings = settings_from(PuppetSettings, setup_of(armature).puppet, look_ahead=True)
    performance = load_performance(takes.path_of(entry), trackers=stored_roles(armature))
    outcome = yield from bake(armature, performance, settings, start=entry.start)
    entry.action = bpy.data.actions[outcome.figures["action"]]
    entry.action.name = entry.name
    outcome.figures["action"] = entry.action.name
    return outcome


def recover() -> Outcome:
    paths = takes.lost()
    for path in paths:
        takes.list_take(takes.tool_of(path), path, bpy.context.scene.frame_start)
    return Outcome(f"Takes recovered: {len(paths)}. Click Solve to make an action")


def show_take(armature: bpy.types.Object, entry: Any) -> Any:
    """Assign the take's action, and give its slot."""
    slot = slot_for(armature, entry.action)
    if slot is None:
        raise SettingError(f'"{entry.name}" was solved for another character. Solve it again')
    assign(armature, entry.action, slot)
    return slot


def push_to_nla(armature: bpy.types.Object, entry: Any) -> Outcome:
    playing = assigned(armature)[1]
    slot, animation = show_take(armature, entry), armature.animation_data
    track = animation.nla_tracks.new()
    track.name = entry.name
    strip = track.strips.new(entry.name, int(entry.action.frame_range[0]), entry.action)
    strip.action_slot, animation.action, animation.use_nla = slot, None, True
    hidden = (
        [f'"{playing.name}" was unassigned, since it would hide the strip']
        if playing and playing != entry.action
        else []
    )
    return Outcome(f'Pushed "{entry.name}" to the NLA', hidden)


def key_take(armature: bpy.types.Object, entry: Any) -> Work[Outcome]:
    show_take(armature, entry)
    return stored_keys(armature, whole=True)


def delete_take(entry: Any) -> Outcome:
    """The entry and its action go. The raw file stays, so that undo brings everything back."""
    entries, path = studio().takes, takes.path_of(entry)
    if entry.action:
        bpy.data.actions.remove(entry.action)
    entries.remove(list(entries).index(entry))
    takes.settle([path])
    return Outcome(f"Deleted the take. Its raw file stays at {path}")
