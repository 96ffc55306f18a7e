"""Train a network that reacts to hits as the character does, and write it as ONNX."""

import argparse

from ...core.networks.settings import TrainSettings
from ...core.work import Work
from ..jobs.outcome import Outcome
from ..jobs.target import Target
from ..jobs.training import train, training_base
from ..scene.importing import main_armature, open_file
from ..settings.derived import settings_from
from ..settings.stored import setup_of
from .flags import add_files, add_settings, named_actions

OUTPUTS = (".onnx",)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser, "CHARACTER", suffixes=OUTPUTS)
    parser.add_argument("--action", metavar="NAME", help="what the hits land on (default: an idle)")
    parser.add_argument(
        "--python",
        default="",
        metavar="FILE",
        help="a Python that has PyTorch, if this one does not",
    )
    add_settings(parser, TrainSettings)


def run(options: argparse.Namespace) -> Work[Outcome]:
    notes = open_file(options.input, unit=options.unit)
    armature = main_armature(options.armature)
    settings = settings_from(TrainSettings, setup_of(armature).hits, **vars(options))
    action = (
        named_actions(armature, [options.action])[0] if options.action else training_base(armature)
    )
    target = yield from Target(armature).prepare()
    outcome = yield from train(
        target, target.clip(action), settings, options.output, options.python
    )
    outcome.notes[:0] = notes
    return outcome
