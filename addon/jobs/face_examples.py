"""Jobs on a face's examples, regions and presets."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.errors import FileError, SettingError
from ...core.face.settings import FaceSettings
from ...core.formats.table import plain_name, read_table
from ...core.motion.arrays import Floats
from ..faces import captures
from ..faces.controls import Control, candidates
from ..faces.face import Face, control_of, enrol
from ..faces.props import show_markers
from ..scene.actions import scene_rate
from ..settings.presets import as_data, fill_all, read_preset, write_preset
from ..settings.stored import setup_of
from .face import capture_name, hints, open_capture, solve
from .outcome import Outcome

_OF_THIS_FILE = ("source", "capture", "neutral", "port", "is_preview", "edition")


def _remember(
    rig: Any,
    name: str,
    expression: Floats,
    seconds: float,
    posed: list[tuple[Control, Floats]],
    example: Any = None,
) -> Any:
    setup = setup_of(rig).face
    entries = {control_of(entry).key: entry.number for entry in setup.controls if entry.owner}
    values = {}
    for control, value in posed:
        if control.key not in entries:
            entries[control.key] = enrol(setup, control).number
        values[entries[control.key]] = value.tolist()
    example = example or setup.examples.add()
    example.capture, example.seconds = name, seconds
    example.expression, example.values = json.dumps(expression.tolist()), json.dumps(values)
    return example


def _widen(setup: Any, name: str, take: Any) -> None:
    """An example from a new capture may show ways of moving that the actor's modes lack."""
    if name not in (known := json.loads(setup.widened_by or "[]")):
        setup.actor = captures.actor_text(captures.actor_of(setup.actor).widened(take.actor))
        setup.widened_by = json.dumps([*known, name])


def add_example(rig: Any, region: str = "") -> Outcome:
    """The rig as it is posed, for the current frame; for one region or all. It updates one that is
    there."""
    setup, scene = setup_of(rig).face, bpy.context.scene
    take, name = open_capture(rig)[0], capture_name(setup)
    row, rows = scene.frame_current - scene.frame_start, take.resampled(scene_rate()).rows
    if not 0 <= row < len(rows):
        raise SettingError(
            f"The capture lasts from frame {scene.frame_start} to "
            f"{scene.frame_start + len(rows) - 1}"
        )
    face = Face(rig)
    face.check_controls()
    head = (
        rig.pose
        and setup.head_bone in rig.pose.bones
        and rig.pose.bones[setup.head_bone].path_from_id()
    )
    new = [
        each
        for each in candidates(rig, setup.objects, setup.action)
        if each not in face.controls
        and each.path != f"{head}.rotation"
        and (
            each.path in ("location", "rotation", "scale")
            or not np.allclose(each.read(), each.at_rest(), atol=1e-5)
        )
    ]
    seconds = row / scene_rate()
    there = next(
        (
            e
            for e in setup.examples
            if e.capture == name and abs(e.seconds - seconds) < 0.4 / scene_rate()
        ),
        None,
    )
    skipped = json.loads(there.skipped or "[]") if there else list(face.regions)
    _widen(setup, name, take)
    example = _remember(
        rig,
        name,
        rows[row],
        seconds,
        [(each, each.read()) for each in (*face.controls, *new)],
        there,
    )
    example.name, example.muted = example.name or f"{name} {row}", False
    example.skipped = json.dumps([each for each in skipped if region and each != region])
    setup.active_example = list(setup.examples).index(example)
    hints["seconds"] = [
        each for each in hints.get("seconds", ()) if abs(each - seconds) > 1 / scene_rate()
    ]
    return preview(rig)


def preview(rig: Any) -> Outcome:
    """Bring the curves up to date, if there is enough to solve."""
    try:
        return solve(rig, preview=True)
    except SettingError as error:
        hints.pop("doubts", None)
        return Outcome("There is no preview yet", [str(error)])


def assign_selected(rig: Any, region: Any, markers: Sequence[str], *, inside: bool) -> None:
    """Put markers in or out of a region, and with them the enrolled controls that are selected."""
    members = set(json.loads(region.markers))
    region.markers = json.dumps(
        sorted(members | set(markers) if inside else members - set(markers))
    )
    chosen = (
        [bone.path_from_id() for bone in rig.pose.bones if bone.select]
        if rig.mode == "POSE"
        else []
    )
    for entry in setup_of(rig).face.controls:
        is_object = (
            entry.owner and entry.owner != rig and not entry.on_keys and entry.owner.select_get()
        )
        if (is_object or entry.path.startswith(tuple(chosen))) and (
            inside or entry.region == region.name
        ):
            entry.region = region.name * inside


def save_preset(rig: Any, path: Path) -> Outcome:
    setup = setup_of(rig).face
    for entry in setup.controls:
        entry.owner_name = entry.owner.name if entry.owner else entry.owner_name
    write_preset(path, "face", {"face": as_data(setup, _OF_THIS_FILE)})
    return Outcome(f"Saved {path.name}")


def load_preset(rig: Any, path: Path) -> Outcome:
    setup, data = setup_of(rig).face, read_preset(path, "face", "face")["face"]
    owners = [entry.owner for entry in setup.controls]
    try:
        fill_all(
            path,
            [(setup, {name: value for name, value in data.items() if name not in _OF_THIS_FILE})],
        )
    except FileError:
        for entry, owner in zip(setup.controls, owners, strict=True):
            entry.owner = owner
        raise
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


def load_capture(rig: Any) -> Outcome:
    """Read it anew, show its markers, and solve it with the examples that there are."""
    captures.forget()
    (take, notes), scene, setup = (
        open_capture(rig, afresh=True),
        bpy.context.scene,
        setup_of(rig).face,
    )
    show_markers(rig, captures.actor_of(setup.actor))
    scene.frame_end = max(scene.frame_end, scene.frame_start + round(take.times[-1] * scene_rate()))
    return preview(rig) if setup.controls else Outcome("Loaded the capture", notes)


def set_up(rig: Any, capture: Path, examples: Path | None, settings: FaceSettings) -> None:
    """For a capture file, with the examples of a CSV or a preset, or else the stored ones."""
    captures.forget()
    setup, is_preset = setup_of(rig).face, examples and examples.suffix.lower() == ".json"
    if examples and is_preset:
        load_preset(rig, examples)
    setup.source, setup.capture = "FILE", str(capture.resolve())
    setup.neutral, setup.capture_rate = settings.neutral, settings.capture_rate
    if examples and not is_preset:
        _read_examples(rig, examples, capture.resolve())


def _read_examples(rig: Any, path: Path, capture: Path) -> None:
    """A CSV of `frame`, the capture's row, and a column for each control. It replaces the
    examples."""
    table, setup = read_table(path, "frame", "a frame column"), setup_of(rig).face
    setup.examples.clear()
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
        _remember(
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
