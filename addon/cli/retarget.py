"""Give a character the clips of other humanoids."""

import argparse
from pathlib import Path

import bpy

from ...core.work import Work
from ..jobs.outcome import Outcome
from ..jobs.retarget import Borrowed, add_clips
from ..scene.actions import fit_scene
from ..scene.exporting import save
from ..scene.importing import main_armature, open_file
from .flags import add_files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser, "CHARACTER")
    parser.add_argument(
        "--clips", type=Path, nargs="+", metavar="FILE", required=True, help="files of clips"
    )


def run(options: argparse.Namespace) -> Work[Outcome]:
    borrowed = Borrowed(options.clips, options.unit)
    notes = open_file(options.input, unit=options.unit)
    armature = main_armature(options.armature)
    outcome = yield from add_clips(armature, borrowed)
    fit_scene(armature.animation_data.action)
    save(
        options.output, {armature: [bpy.data.actions[name] for name in outcome.figures["actions"]]}
    )
    outcome.notes[:0] = notes
    return outcome
