"""Parses the arguments, runs one command, and turns its end into text and an exit status."""

import argparse
import sys
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from ...core.errors import PosewrightError
from ...core.work import Work, finish
from ..files import write_json
from ..scene.exporting import SUFFIXES, check_output, check_spares
from . import batch, compare, crowd, demo, face, hit, keys, lod, puppet, retarget, train

_COMMANDS = {
    "demo": demo,
    "puppet": puppet,
    "retarget": retarget,
    "keys": keys,
    "lod": lod,
    "face": face,
    "hit": hit,
    "train": train,
    "compare": compare,
    "batch": batch,
    "crowd": crowd,
}
_PROGRESS_SECONDS = 15


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "posewright", description="Get the most out of a character's own animation."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module in _COMMANDS.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.add_argument(
            "--report", type=Path, metavar="FILE.json", help="write the job's figures"
        )
        command.set_defaults(command=module, commands=tuple(_COMMANDS))
    return parser


def run(arguments: Sequence[str]) -> int:
    try:
        options = _parser().parse_args(arguments)
    except SystemExit as stop:  # Blender would print it as a crash
        return int(stop.code or 0)
    try:
        _check_outputs(options)
        outcome = finish(_with_progress(options.command.run(options)))
        if options.report:
            write_json(options.report, outcome.report)
    except PosewrightError as error:
        print(f"posewright: {error}", file=sys.stderr)
        return 1
    for note in outcome.notes:
        print(f"Note: {note}")
    for failure in outcome.failures:
        print(f"posewright: {failure}", file=sys.stderr)
    print(outcome.summary)
    return int(bool(outcome.failures))


def _with_progress[T](work: Work[T]) -> Work[T]:
    """A line now and then, for work that takes long."""
    due = time.monotonic() + _PROGRESS_SECONDS
    with closing(work):
        while True:
            try:
                share = next(work)
            except StopIteration as stop:
                return stop.value
            if time.monotonic() > due:
                due = time.monotonic() + _PROGRESS_SECONDS
                print(f"{share:.0%}", flush=True)
            yield share


def _check_outputs(options: argparse.Namespace) -> None:
    given = [value for name, value in vars(options).items() if name not in ("output", "report")]
    flat = (each for value in given for each in (value if isinstance(value, list) else [value]))
    inputs = [each for each in flat if isinstance(each, Path)]
    if inputs and options.output:
        check_output(options.output, inputs, getattr(options.command, "OUTPUTS", SUFFIXES))
    if options.report:
        check_spares(options.report, [*inputs, *filter(None, [options.output])])
