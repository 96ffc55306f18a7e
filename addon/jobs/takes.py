"""Jobs on recorded takes."""

from typing import Any

import bpy

from ...core.errors import SettingError
from ...core.keyposes.settings import KeySettings
from ...core.puppet.settings import PuppetSettings
from ...core.work import Work
from ..faces.face import control_of
from ..faces.result import play
from ..scene.actions import assign, slot_for
from ..settings import takes
from ..settings.derived import settings_from
from ..settings.stored import setup_of, studio
from . import face
from .keys import make_keys
from .outcome import Outcome
from .performances import load_performance, stored_roles
from .puppet import bake


def solve_again(armature: bpy.types.Object, entry: Any) -> Work[Outcome]:
    """With the character's present clips and settings, looking ahead. The old action stays."""
    if entry.tool == "face":
        outcome = yield from face.bake(armature, path=takes.path_of(entry), start=entry.start)
    else:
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


def show_take(owner: Any, entry: Any) -> dict[Any, Any]:
    """Play the take's action, and give each holder's slot."""
    action = entry.action
    if entry.tool == "face":
        setup = setup_of(owner).face
        named = {
            (h.id_type, h.name): h
            for h in (control_of(e).holder for e in setup.controls if e.owner)
        }
        slots = {named.get((s.target_id_type, s.name_display), owner): s for s in action.slots}
        play(action, slots, setup.action)
        setup.action, setup.is_preview = action, False
        return slots
    if (slot := slot_for(owner, action)) is None:
        raise SettingError(f'"{entry.name}" was solved for another character. Solve it again')
    assign(owner, action, slot)
    return {owner: slot}


def push_to_nla(owner: Any, entry: Any) -> Outcome:
    playing = owner.animation_data and owner.animation_data.action
    for holder, slot in show_take(owner, entry).items():
        animation = holder.animation_data
        if animation.action == entry.action:
            track = animation.nla_tracks.new()
            strip = track.strips.new(entry.name, int(entry.action.frame_range[0]), entry.action)
            track.name, strip.action_slot = entry.name, slot
            animation.action, animation.use_nla = None, True
    gone = playing and playing not in (entry.action, owner.animation_data.action)
    notes = [f'"{playing.name}" was unassigned, since it would hide the strip'] if gone else []
    return Outcome(f'Pushed "{entry.name}" to the NLA', notes)


def key_take(owner: Any, entry: Any) -> Work[Outcome]:
    show_take(owner, entry)
    return make_keys(owner, [entry.action], settings_from(KeySettings, setup_of(owner).keying))


def delete_take(entry: Any) -> Outcome:
    """The entry and its action go. The raw file stays, so that undo brings everything back."""
    entries, path = studio().takes, takes.path_of(entry)
    if entry.action:
        bpy.data.actions.remove(entry.action)
    entries.remove(list(entries).index(entry))
    takes.settle([path])
    return Outcome(f"Deleted the take. Its raw file stays at {path}")
