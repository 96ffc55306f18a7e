"""Tracker takes in files."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import FileError
from ..motion import quaternions
from ..motion.arrays import Floats, dot
from ..motion.model import CONTROLS, Take
from ..settings import Settings, setting
from .stage import FLIP_Z, from_stage, to_stage
from .table import read_table
from .take_layouts import PARTS, TELLTALE, Recording, read_recording

MOST_SECONDS = 4 * 3600
_METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001}


@dataclass(frozen=True)
class TakeSettings(Settings):
    """What a file may leave unsaid."""

    take_rate: float = setting(
        90.0, "Rate", "Rows a second, for a take that has no time column", limits=(1, 1000)
    )
    take_unit: str = setting(
        "auto",
        "Unit",
        "The unit of the take's positions",
        choices={
            "auto": "Tell it from the head's height",
            **{"m": "Metres", "cm": "Centimetres", "mm": "Millimetres"},
        },
    )
    take_axes: str = setting(
        "auto",
        "Axes",
        "The handedness of the take's axes",
        choices={
            "auto": "Tell it from the layout, or from the hands being in front of the head",
            "right": "Right-handed, as in OpenXR",
            "left": "Left-handed, as in Unity",
        },
    )


def read_take(path: Path, settings: TakeSettings) -> tuple[Take, list[str]]:
    """The take, and notes for the user on what was assumed or left out."""
    table = read_table(path, TELLTALE, "tracker columns such as head_px")
    recording = read_recording(table)
    notes = [f"{path.name} ends in the middle of a row, which was dropped"] * recording.cut_short
    if recording.unknown:
        notes.append(f"{path.name}: {', '.join(recording.unknown)} has no role and was left out")
    times = _seconds(path, recording, settings, notes)
    poses = recording.poses.copy()
    poses[..., :3] *= _metres(path, recording, settings, notes)
    take = from_stage(recording.roles, times, poses, recording.controls)
    if _is_left_handed(path, recording, take, settings):
        notes.append(f"{path.name} was read as left-handed")
        take = from_stage(recording.roles, times, poses * FLIP_Z, recording.controls)
    return take[np.append(np.diff(times) > 0, True)], notes  # of rows with one time, the newest


def write_take(path: Path, take: Take) -> None:
    path.write_text(take_header(take) + take_lines(take), encoding="utf-8")


def take_header(take: Take) -> str:
    controls = () if take.controls is None else CONTROLS
    poses = (f"{role}_{part}" for role in take.roles for part in PARTS)
    return ",".join(["time", *controls, *poses]) + "\n"


def take_lines(take: Take) -> str:
    """Poses come last, so that a row that was cut short shows in its last quaternion."""
    controls = () if take.controls is None else [take.controls]
    rows = np.column_stack([take.times, *controls, to_stage(take).reshape(len(take), -1)])
    text = "".join(",".join(f"{cell:.6f}" for cell in row) + "\n" for row in rows.tolist())
    return text.replace("nan", "").replace(",0.000000,", ",0,")


def tpose_path(take: Path) -> Path:
    """Where a recorded take's calibration is kept."""
    return take.with_suffix(".tpose.csv")


def _seconds(path: Path, recording: Recording, settings: TakeSettings, notes: list[str]) -> Floats:
    if recording.times is None:
        rate = settings.take_rate
        notes.append(f"{path.name} has no times; it is played at {rate:g} rows a second (Rate)")
        times: Floats = np.arange(len(recording.poses)) / rate
    else:
        times = recording.times - recording.times[0]
        steps = np.diff(times)
        if steps.any() and np.median(steps[steps > 0]) > 1.5:
            notes.append(f"{path.name}: times were read as milliseconds")
            times = times / 1000
    if times[-1] > MOST_SECONDS:
        raise FileError(
            f"{path.name} spans more than {MOST_SECONDS // 3600} hours. Check its times"
        )
    return times


def _metres(path: Path, recording: Recording, settings: TakeSettings, notes: list[str]) -> float:
    if settings.take_unit != "auto":
        return _METRES[settings.take_unit]
    heights = recording.poses[:, recording.roles.index("head"), 1]
    heights = heights[np.isfinite(heights) & (heights != 0)]
    height = np.percentile(heights, 75) if len(heights) else 0.0
    unit = next((unit for unit, metres in _METRES.items() if 0.6 < height * metres < 3), None)
    if unit is None and (recording.axes == "auto" or height > 3):
        raise FileError(
            f"{path.name}: a head height of {height:g} does not tell the unit. "
            "Set Unit (--take-unit)"
        )
    if unit in ("cm", "mm"):
        notes.append(f"{path.name}: positions were read as {unit}")
    return _METRES[unit or "m"]


def _is_left_handed(path: Path, recording: Recording, take: Take, settings: TakeSettings) -> bool:
    """Hands spend their time in front of the face, which is the head's -Z only if right-handed."""
    for said in (settings.take_axes, recording.axes):
        if said != "auto":
            return said == "left"
    take = take.with_roles(("head", "left_hand", "right_hand"))
    take = take[np.flatnonzero(take.seen.all(axis=1))]
    back = quaternions.to_matrix(take.rotations[:, 0])[..., 2]
    behind = dot(take.positions[:, 1:].mean(axis=1) - take.positions[:, 0], back)
    if not len(take) or abs(behind.mean()) < 0.2:  # hanging hands can trail the eyes that far
        raise FileError(
            f"{path.name} does not tell whether its axes are right- or left-handed. "
            "Set Axes (--take-axes)"
        )
    return bool(behind.mean() > 0)
