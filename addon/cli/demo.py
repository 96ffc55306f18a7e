"""Drive the built-in character from a built-in take; write a .blend and a picture."""

import argparse
from pathlib import Path

from ...core.work import Work
from ..jobs.outcome import Outcome
from ..jobs.sample import demo


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--output",
        type=Path,
        metavar="DIR",
        default=Path("posewright-demo"),
        help="the folder to write to",
    )


def run(options: argparse.Namespace) -> Work[Outcome]:
    return demo(options.output)
