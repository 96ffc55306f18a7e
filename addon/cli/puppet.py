"""Bake a tracker take onto a character, in the style of its own clips."""

import argparse
from pathlib import Path

from ...core.errors import SettingError
from ...core.formats.takes import TakeSettings
from ...core.puppet.settings import PuppetSettings
from ...core.work import Work
from ..jobs.outcome import Outcome
from ..jobs.performances import load_performance, stored_roles
from ..jobs.puppet import bake
from ..jobs.retarget import Borrowed
from ..scene.actions import fit_scene, set_scene_rate
from ..scene.exporting import save
from ..scene.importing import check_readable, main_armature, open_file
from ..settings.derived import settings_from
from ..settings.stored import setup_of
from .flags import add_files, add_settings, names, positive

_FASTEST = 120


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser, "CHARACTER")
    parser.add_argument(
        "--clips",
        type=Path,
        nargs="+",
        metavar="FILE",
        help="the library, in place of the character's own clips",
    )
    parser.add_argument("--take", type=Path, metavar="FILE", required=True, help="the tracker file")
    parser.add_argument(
        "--calibration", type=Path, metavar="FILE", help="a take that starts with a T-pose"
    )
    parser.add_argument(
        "--trackers",
        type=lambda text: names(text.lower()),
        metavar="ROLE,...",
        help="use only these, besides head and hands",
    )
    parser.add_argument(
        "--fps",
        type=positive,
        metavar="N",
        help="the result's rate (default: a .blend's own, or else the take's)",
    )
    add_settings(parser, PuppetSettings)
    add_settings(parser, TakeSettings)


def run(options: argparse.Namespace) -> Work[Outcome]:
    check_readable(options.input)
    if options.fps and not 1 <= options.fps <= 1000:
        raise SettingError("--fps must be from 1 to 1000")
    borrowed = Borrowed(options.clips, options.unit) if options.clips else None
    has_setup = options.input.suffix.lower() == ".blend"
    notes = open_file(options.input) if has_setup else []
    trackers, stored = options.trackers, TakeSettings()
    if has_setup:
        armature = main_armature(options.armature)
        trackers, stored = trackers or stored_roles(armature), setup_of(armature).puppet
    reading = settings_from(TakeSettings, stored, **vars(options))
    performance = load_performance(options.take, options.calibration, trackers, reading)
    if not has_setup:  # the take decides the rate that the character's clips are imported at
        rate = options.fps or min(max(round(performance.take.rate), 1), _FASTEST)
        notes = open_file(options.input, rate, options.unit)
        armature = main_armature(options.armature)
    elif options.fps:
        set_scene_rate(options.fps)
    settings = settings_from(PuppetSettings, setup_of(armature).puppet, **vars(options))
    outcome = yield from bake(armature, performance, settings, borrowed)
    fit_scene(armature.animation_data.action)
    save(options.output, {armature: [armature.animation_data.action]})
    outcome.notes[:0] = notes
    return outcome
