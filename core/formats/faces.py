"""Face captures in files: C3D, TRC, and CSV of markers or coefficients."""

import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import FileError
from ..motion.arrays import Floats
from ..motion.face_take import COEFFICIENTS, FaceTake
from .table import Table, check_size, plain_name, read_table
from .takes import MOST_SECONDS

_METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
_MARKER = r"(.+?)_?([xyz])|([xyz])_?(\d+)"
_TIMECODE_RATES = (24, 25, 30, 50, 60, 120)
_MOST_MARKERS = 2000


def read_face(path: Path, rate: float) -> tuple[FaceTake, list[str]]:
    """The take and notes on it. `rate` serves a file that has no times."""
    notes: list[str] = []
    suffix = path.suffix.lower()
    take = _c3d(path, notes) if suffix == ".c3d" else _text(path, rate, notes, trc=suffix == ".trc")
    values = np.where(np.isfinite(take.values), take.values, np.nan)
    if take.has_markers:
        values[np.isnan(values).any(axis=2) | ~values.any(axis=2)] = (
            np.nan
        )  # gaps come as zeros too
    seen = np.flatnonzero(~np.isnan(values[..., 0]).all(axis=0))
    if len(seen) < 1 + 2 * take.has_markers or len(seen) > _MOST_MARKERS:
        raise FileError(
            f"{path.name} has {len(seen)} markers with data; it may have 3 to {_MOST_MARKERS}"
        )
    if take.times[-1] > MOST_SECONDS:
        raise FileError(
            f"{path.name} spans more than {MOST_SECONDS // 3600} hours. Check its times"
        )
    return FaceTake(
        tuple(take.names[each] for each in seen), take.times, values[:, seen], take.scales
    ), notes


def _distinct(names: list[str]) -> tuple[str, ...]:
    return tuple(
        name if name and name not in names[:at] else f"{name}_{at}" for at, name in enumerate(names)
    )


def _c3d(path: Path, notes: list[str]) -> FaceTake:
    import c3d

    check_size(path)
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            reader: Any = c3d.Reader(file)
            points = np.array([each for _, each, _ in reader.read_frames()], dtype=float)
            labels = [plain_name(each) for each in np.ravel(reader.point_labels)] + [
                ""
            ] * points.shape[1]
            stated = reader.get("POINT:UNITS")
            unit = stated.bytes.decode(errors="replace").lower().split()[:1] if stated else []
            times = np.arange(len(points)) / float(reader.point_rate)
            expected = reader.frame_count
    except Exception as error:  # the library lets all kinds of errors through
        raise FileError(f"Cannot read {path.name}: it is no whole C3D file ({error})") from error
    if not np.isfinite(times).all():
        raise FileError(f"{path.name} states no rate")
    if len(points) < expected:
        notes.append(f"{path.name} ends after {len(points)} of its {expected} frames")
    values = np.where(points[..., 3:4] < 0, np.nan, points[..., :3]) * _METRES.get(
        "".join(unit), 0.001
    )
    return FaceTake(_distinct(labels[: points.shape[1]]), times, values)


def _three_columns_each(header: list[str]) -> list[str]:
    return [
        "frame",
        "time",
        *(f"{name}_{axis}" for name in _distinct([n for n in header[2:] if n]) for axis in "xyz"),
    ]


def _text(path: Path, rate: float, notes: list[str], *, trc: bool) -> FaceTake:
    if trc:
        table = read_table(
            path, "frame#?", "Frame# and Time", mend=_three_columns_each, skip=r"\W*x\d"
        )
    else:
        telltale = r"\w+_x|x_?\d+|(eye|jaw|mouth|brow)\w+(left|right|open)"
        table = read_table(path, telltale, "marker columns such as chin_x, or Live Link Face's")
    notes += [f"{path.name} ends in the middle of a row, which was dropped"] * table.cut_short
    stated = dict(
        zip(
            *(
                re.split(r"[\s;|]+|,(?!0+\b)", line.lower().replace('"', ""))
                for line in ["", "", *table.titles][-2:]
            ),
            strict=False,
        )
    )
    times = _times(table, rate, notes)
    spellings = {column.replace("_", ""): column for column in table.header}
    known = [name for name in COEFFICIENTS if name.replace("_", "") in spellings]
    if any(len(name) > 4 for name in known):
        return FaceTake(
            tuple(known),
            times,
            table.numbers([spellings[name.replace("_", "")] for name in known])[..., None],
        )

    columns: dict[str, dict[str, str]] = {}
    for column in table.header:
        if found := re.fullmatch(_MARKER, column):
            columns.setdefault(found[4] or found[1], {})[found[3] or found[2]] = column
    columns = {name: axes for name, axes in columns.items() if len(axes) > 1}
    for name, axes in columns.items():
        if len(axes) < 3:
            raise FileError(
                f"{path.name}: the marker {name} has no {min(set('xyz') - set(axes))} column"
            )
    if not columns:
        raise FileError(f"{path.name} has no marker with x, y and z columns")
    values = table.numbers([axes[axis] for axes in columns.values() for axis in "xyz"]).reshape(
        len(times), -1, 3
    )
    if not trc and len(columns) in (468, 478):
        return FaceTake(tuple(columns), times, _from_mediapipe(values), scales=True)
    return FaceTake(tuple(columns), times, values * _METRES.get(stated.get("units", ""), 1.0))


def _from_mediapipe(values: Floats) -> Floats:
    """Its Y points down and its Z away. Beside pixels, Z is still in widths of the picture."""
    width, _, depth = np.nan_to_num(np.nanmedian(np.ptp(values, axis=1), axis=0))
    return values * (1, -1, -0.65 * width / depth if 0 < depth < 0.05 * width else -1)


def _times(table: Table, rate: float, notes: list[str]) -> Floats:
    name = table.path.name
    clock = next((each for each in ("time", "seconds", "timestamp") if each in table.header), None)
    if "timecode" in table.header:
        times = _timecodes(table)
    elif clock:
        times = table.numbers([clock])[:, 0]
        if len(times) > 1 and np.median(np.diff(times)) > 1.5:
            times = times / 1000
    else:
        notes.append(f"{name} has no times; it is played at {rate:g} rows a second (Rate)")
        times = (
            table.numbers(["frame"])[:, 0]
            if "frame" in table.header
            else np.arange(len(table.rows))
        ) / rate
    if len(faults := np.flatnonzero(~np.isfinite(times) | (np.diff(times, prepend=times[0]) < 0))):
        raise table.fault(int(faults[0]), "the time is missing, or runs backwards")
    times, even = times - times[0], np.linspace(0, times[-1] - times[0], len(times))
    # Times that were only rounded when they were written are even.
    return even if np.abs(times - even).max() < 0.2 * even[-1] / len(even) else times


def _timecodes(table: Table) -> Floats:
    """HH:MM:SS:FF.fff. The frames tell how many of them make a second, once one has passed."""
    parts = []
    for row, cell in enumerate(table.text("timecode")):
        if not (found := re.fullmatch(r"(\d+):(\d+):(\d+)[:;](\d+(?:[.,]\d+)?)", cell)):
            raise table.fault(row, f'"{cell[:30]}" is no timecode')
        parts.append([float(each.replace(",", ".")) for each in found.groups()])
    seconds, frames = np.array(parts)[:, :3] @ (3600, 60, 1), np.array(parts)[:, 3]
    counts = next((each for each in _TIMECODE_RATES if each > frames.max()), frames.max() + 1)
    return np.unwrap(seconds, period=86400) + frames / (
        counts if np.ptp(seconds) else max(counts, 60)
    )
