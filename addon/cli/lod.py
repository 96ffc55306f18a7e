"""Make skeletons with fewer bones, with their meshes and actions."""

import argparse
from collections.abc import Callable

from ...core.errors import SettingError
from ...core.lod.settings import LodSettings
from ...core.work import Work
from ..files import write_json
from ..jobs.lod import make_levels
from ..jobs.outcome import Outcome
from ..scene.actions import assigned, fit_scene
from ..scene.exporting import keep_objects, save
from ..scene.importing import main_armature, open_file
from ..settings.derived import settings_from
from ..settings.lod import MOST_LEVELS, living_levels, removed_bones
from ..settings.stored import setup_of
from .flags import add_files, add_settings, named_actions, names, positive


def _amounts(kind: Callable[[str], float]) -> Callable[[str], list[float]]:
    def numbers(text: str) -> list[float]:
        amounts = [kind(each) for each in names(text) if positive(each)]
        if not 0 < len(amounts) <= MOST_LEVELS:
            raise argparse.ArgumentTypeError(f"give 1 to {MOST_LEVELS} numbers")
        return amounts

    return numbers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser, "INPUT")
    by = parser.add_mutually_exclusive_group()
    by.add_argument(
        "--bones", type=_amounts(int), metavar="N,...", help="each level's weighted bones"
    )
    by.add_argument("--ratio", type=_amounts(float), metavar="KEPT,...", help="or their share")
    by.add_argument(
        "--error", type=_amounts(float), metavar="CM,...", help="or its largest RMS error"
    )
    parser.add_argument(
        "--action",
        action="append",
        metavar="NAME",
        help="only this action; may be repeated (default: all that are ticked)",
    )
    parser.add_argument("--lock", type=names, default=[], metavar="BONE,...", help="keep these")
    parser.add_argument(
        "--remove", type=names, default=[], metavar="BONE,...", help="force these out"
    )
    add_settings(parser, LodSettings)


def run(options: argparse.Namespace) -> Work[Outcome]:
    notes = open_file(options.input, unit=options.unit)
    armature = main_armature(options.armature)
    setup = setup_of(armature).lod
    by = next((name for name in ("bones", "ratio", "error") if getattr(options, name)), setup.by)
    amounts = getattr(options, by) or getattr(setup, by)[: setup.count]
    if by == "ratio" and max(amounts) > 1:
        raise SettingError("--ratio is the share that is kept, from 0 to 1")
    suffix = options.output.suffix.lower()
    if suffix == ".bvh" and len(amounts) > 1:
        raise SettingError("A BVH holds one level. Give one number")
    settings = settings_from(LodSettings, setup, **vars(options))
    states = dict.fromkeys(options.lock, "LOCKED") | dict.fromkeys(options.remove, "OUT")
    actions = named_actions(armature, options.action) if options.action else None
    outcome = yield from make_levels(armature, by, amounts, settings, actions, states)

    levels, removed = living_levels(armature), removed_bones(armature)
    plays = {level.armature: [pair.action for pair in level.actions] for level in levels}
    if playing := assigned(levels[0].armature)[1]:
        fit_scene(playing)
    if suffix != ".blend":
        keep_objects([each for level in levels for each in level.collection.objects])
    save(options.output, plays)
    if settings.mode == "engine":
        write_json(options.output.with_suffix(".removed.json"), removed)
    outcome.notes[:0] = notes
    return outcome
