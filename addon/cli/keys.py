"""Turn dense animation into a few editable poses."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.errors import SettingError
from ...core.keyposes.settings import AMOUNTS, KeySettings, decided_by
from ...core.work import Work
from ..jobs.keys import make_keys
from ..jobs.outcome import Outcome
from ..keying.sparse_gltf import TOLERANCE_SHARE, make_plain, restore_keys
from ..keying.study import Scope
from ..scene.actions import assigned, fit_scene, poses_bones, slot_for
from ..scene.exporting import save
from ..scene.importing import main_armature, open_file
from ..settings.derived import settings_from
from ..settings.stored import action_setup, setup_of
from .flags import add_files, add_settings, names


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser, "INPUT")
    add_settings(parser.add_mutually_exclusive_group(), KeySettings, AMOUNTS)
    add_settings(parser, KeySettings, ["method"])
    parser.add_argument(
        "--action", metavar="NAME", help="only this action (default: all that are ticked)"
    )
    parser.add_argument(
        "--frames", type=int, nargs=2, metavar=("START", "END"), help="only this range"
    )
    parser.add_argument("--bones", type=names, metavar="NAME,...", help="only these bones")


def run(options: argparse.Namespace) -> Work[Outcome]:
    notes = open_file(options.input, unit=options.unit)
    owner = _owner(options.armature)
    by = decided_by(vars(options))
    settings = settings_from(KeySettings, setup_of(owner).keying, by=by, **vars(options))
    actions = _actions(owner, options.action)
    for bone in options.bones or ():
        if not (owner.pose and bone in owner.pose.bones):
            raise SettingError(f'"{owner.name}" has no bone "{bone}"')
    suffix = options.output.suffix.lower()
    if suffix in (".glb", ".gltf"):
        make_plain(owner, actions)
        settings = replace(settings, tolerance=max(settings.tolerance * TOLERANCE_SHARE, 0.01))

    outcome = yield from make_keys(owner, actions, settings, Scope(options.frames, options.bones))
    made = outcome.figures["actions"]
    results = [
        bpy.data.actions[made[each.name]["action"]] if each.name in made else each
        for each in actions
    ]
    fit_scene(shown := bpy.data.actions[outcome.figures["action"]])
    if suffix != ".blend":  # the originals are left out, and an engine knows a clip by its name
        for name, figures in made.items():
            result = bpy.data.actions[figures["action"]]
            action_setup(result).source = None
            bpy.data.actions[name].user_remap(result)
            result.rename(name, mode="ALWAYS")
            figures["action"] = name
        outcome.figures["action"] = shown.name
    keys = {
        name: np.subtract(each["frames"], bpy.data.actions[name].frame_range[0])
        for name, each in made.items()
    }

    def polish(path: Path) -> None:
        restore_keys(path, keys)

    save(options.output, {owner: results}, polish if suffix in (".glb", ".gltf") else None)
    outcome.notes[:0] = notes
    return outcome


def _owner(name: str | None) -> Any:
    """The character; or, in a file with no armature, something that is animated."""
    objects = bpy.context.scene.objects
    animated = [each for each in objects if assigned(each)[1]]
    if name is None and animated and not any(each.type == "ARMATURE" for each in objects):
        return animated[0]
    return main_armature(name)


def _actions(owner: Any, name: str | None) -> list[bpy.types.Action]:
    if name is not None:
        if name not in bpy.data.actions:
            known = ", ".join(bpy.data.actions.keys()) or "none"
            raise SettingError(f'There is no action "{name}". There is: {known}')
        return [bpy.data.actions[name]]
    ticked = [each for each in bpy.data.actions if action_setup(each).ticked]
    # Shape keys and props have actions of their own; other armatures' actions are left out.
    return [
        each for each in ticked if (owner.pose and slot_for(owner, each)) or not poses_bones(each)
    ]
