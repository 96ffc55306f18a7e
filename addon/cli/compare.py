"""Compare hit networks on unseen hits, as a page with a table and plots."""

import argparse
from pathlib import Path

from ...core.work import Work, stage
from ..jobs.networks import compare
from ..jobs.outcome import Outcome
from ..jobs.target import Target
from ..scene.importing import main_armature, open_file
from .flags import add_files

OUTPUTS = (".html",)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser, "CHARACTER", output=False, suffixes=OUTPUTS)
    parser.add_argument("models", type=Path, nargs="+", metavar="MODEL.onnx")
    parser.set_defaults(output=Path("comparison.html"))


def run(options: argparse.Namespace) -> Work[Outcome]:
    open_file(options.input, unit=options.unit)
    target = yield from stage(Target(main_armature(options.armature)).prepare(), 0, 0)
    return (yield from compare(target, options.models, options.output))
