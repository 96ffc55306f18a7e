"""A face's examples in files: presets, and CSVs of posed rows."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.errors import FileError, SettingError
from ...core.face.settings import FaceSettings
from ...core.formats.table import plain_name, read_table
from ..faces import captures
from ..faces.controls import Control, candidates
from ..faces.face import Face
from ..rollback import unless_it_fails
from ..settings.derived import settings_from
from ..settings.lists import empty
from ..settings.presets import as_data, fill, filling, read_preset, write_preset
from ..settings.stored import setup_of
from .face import capture_name, open_capture
from .face_examples import remember
from .outcome import Outcome

_OF_THIS_FILE = ("source", "capture", "neutral", "port", "is_preview", "edition")
_LARGEST = 1e12


def save_preset(rig: Any, path: Path) -> Outcome:
    setup = setup_of(rig).face
    for entry in setup.controls:
        entry.owner_name = entry.owner.name if entry.owner else entry.owner_name
    write_preset(path, "face", {"face": as_data(setup, _OF_THIS_FILE)})
    return Outcome(f"Saved {path.name}")


def load_preset(rig: Any, path: Path) -> Outcome:
    setup, data = setup_of(rig).face, read_preset(path, "face", "face")["face"]
    with filling(path, setup):
        fill(setup, {name: data[name] for name in data if name not in _OF_THIS_FILE})
        _try_reading(rig)
    setup.edition += 1
    posable = candidates(rig, setup.objects, None)
    for entry in setup.controls:
        fitting = [
            each.owner
            for each in posable
            if (each.on_keys, each.path) == (entry.on_keys, entry.path)
        ]
        named = bpy.data.objects.get(entry.owner_name)
        entry.owner = named if named in fitting or not fitting else fitting[0]
        entry.owner = entry.owner or (None if entry.on_keys else rig)
    return Outcome(f"Loaded {len(setup.examples)} examples from {path.name}")


def _try_reading(rig: Any) -> None:
    try:
        face = Face(rig)
        examples, starts = face.examples(), face.starts()
    except SettingError as error:
        raise ValueError(error) from error
    numbers = examples.values, examples.expressions, starts, face.actor.neutral, face.actor.modes
    if not all((np.abs(each) < _LARGEST).all() for each in numbers):
        raise ValueError("a number is out of range")


def set_up(rig: Any, capture: Path, examples: Path | None, given: dict[str, Any]) -> FaceSettings:
    """For a capture file, with the examples of a CSV or a preset, or else the stored ones.

    The settings are those `given`, or else the preset's, or else the stored ones.
    """
    captures.forget()
    setup, is_preset = setup_of(rig).face, examples and examples.suffix.lower() == ".json"
    with unless_it_fails(setup):
        if examples and is_preset:
            load_preset(rig, examples)
        settings = settings_from(FaceSettings, setup, **given)
        setup.source, setup.capture = "FILE", str(capture.resolve())
        setup.neutral, setup.capture_rate = settings.neutral, settings.capture_rate
        if examples and not is_preset:
            _read_examples(rig, examples, capture.resolve())
    return settings


def _read_examples(rig: Any, path: Path, capture: Path) -> None:
    """A CSV of `frame`, the capture's row, and a column for each control. It replaces the
    examples."""
    table, setup = read_table(path, "frame", "a frame column"), setup_of(rig).face
    empty(setup.examples)
    take, name = open_capture(rig, capture, afresh=True)[0], capture_name(setup, capture)
    columns = [each for each in table.header if each and each != "frame"]
    numbers, targets = table.numbers(["frame", *columns]), _columns(rig, path, columns)
    for at, (row, *cells) in enumerate(numbers):
        if row not in range(len(take.rows)):
            raise table.fault(
                at,
                f"frame {row:g} is no row of {capture.name}, which has 0 to {len(take.rows) - 1}",
            )
        if not np.isfinite(cells).all():
            raise table.fault(at, f"{columns[int(np.isfinite(cells).argmin())]} is empty")
        posed = [(control, read(np.array(cells))) for control, read in targets]
        remember(
            rig, name, take.rows[int(row)], take.times[int(row)], posed
        ).name = f"frame {row:g}"


def _columns(rig: Any, path: Path, columns: list[str]) -> list[tuple[Control, Any]]:
    """Each control that the columns name, with what gets its value from a row of cells."""
    found, unknown = [], set(columns)
    for control in candidates(
        rig, setup_of(rig).face.objects, rig.animation_data and rig.animation_data.action
    ):
        real, rest = control.channels(control.at_rest()[None])
        spellings = {
            plain_name(each)
            for each in (
                real,
                control.name,
                f"{control.name.rpartition(' ')[0]} {real.rpartition('.')[2]}",
            )
        }
        cells = {
            index: columns.index(column)
            for index, axis in enumerate("wxyz"[4 - max(rest.shape[1], 3) :][: rest.shape[1]])
            for spelling in spellings
            for column in (
                [spelling] if rest.shape[1] == 1 else [f"{spelling}[{index}]", f"{spelling}_{axis}"]
            )
            if column in columns
        }
        if cells:
            unknown -= {columns[each] for each in cells.values()}
            found.append(
                (
                    control,
                    lambda row, c=control, r=rest[0], at=cells: c.from_channels(
                        np.array([row[at[i]] if i in at else v for i, v in enumerate(r)])
                    ),
                )
            )
    if unknown or not found:
        raise FileError(
            f'{path.name}: "{rig.name}" has no control "{min(unknown, default="")}". Was it '
            "renamed?"
        )
    return found
