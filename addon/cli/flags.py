"""Flags that several commands share, and flags made from the settings classes of the core."""

import argparse
import math
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from ...core.errors import SettingError
from ...core.settings import Settings
from ..scene.actions import actions_of
from ..scene.exporting import SUFFIXES


def positive(text: str) -> float:
    value = float(text)
    if not 0 < value < math.inf:
        raise argparse.ArgumentTypeError("must be above 0")
    return value


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def add_files(
    parser: argparse.ArgumentParser,
    name: str,
    *,
    output: bool = True,
    suffixes: Sequence[str] = SUFFIXES,
) -> None:
    """The input file with what it may leave unsaid, and the output file."""
    parser.add_argument(
        "input", type=Path, metavar=name, help=".blend, .glb, .gltf, .vrm, .fbx or .bvh"
    )
    parser.add_argument(
        "--output",
        type=Path,
        metavar="FILE",
        required=output,
        help=", ".join(suffixes),
    )
    parser.add_argument("--armature", metavar="NAME", help="which armature, if there are several")
    parser.add_argument(
        "--unit", type=positive, metavar="METRES", help="the length of one unit in a BVH"
    )


def add_settings(parser: Any, kind: type[Settings], only: Collection[str] | None = None) -> None:
    """A flag that is not given reads as None, so that a stored set-up can decide."""
    for name, default, about in kind.described():
        if only is not None and name not in only:
            continue
        how: dict[str, Any] = {"type": type(default), "metavar": "N"}
        if about.choices:
            how = {"choices": list(about.choices), "type": str.lower}
        elif isinstance(default, bool):
            how = {"action": argparse.BooleanOptionalAction}
        text = f"{about.help} (default: {default})".replace("%", "%%")
        parser.add_argument(f"--{name.replace('_', '-')}", help=text, **how)


def named_actions(armature: Any, wanted: list[str]) -> list[Any]:
    """The armature's actions of these names."""
    own = {action.name: action for action in actions_of(armature)}
    for name in wanted:
        if name not in own:
            raise SettingError(f'There is no action "{name}". There is: {", ".join(own) or "none"}')
    return [own[name] for name in dict.fromkeys(wanted)]
