"""The layouts of tracker files: which cells hold which device.

Ours has `left_hand_px`; Beat Saber's `left_px`; the Motion Learning Toolbox's
`left_controller_pos_x`; and that of OpenVR recorders a `tag` and `rawPosX`.
"""

from dataclasses import dataclass

import numpy as np

from ..errors import FileError
from ..motion.arrays import Floats
from ..motion.model import CONTROLS, TRACKER_ROLES
from .table import Table

TELLTALE = r"\w+_(px|pos_x)|rawposx"
PARTS = ("px", "py", "pz", "qx", "qy", "qz", "qw")
_LONG_PARTS = ("pos_x", "pos_y", "pos_z", "rot_x", "rot_y", "rot_z", "rot_w")
_RAW_PARTS = [f"raw{part.replace('_', '')}" for part in _LONG_PARTS]
_ROLES = {role: role for role in TRACKER_ROLES} | {
    **{"hmd": "head", "left": "left_hand", "right": "right_hand"},
    **{"left_controller": "left_hand", "right_controller": "right_hand"},
    **{"hip": "waist", "lhand": "left_hand", "rhand": "right_hand"},
    **{"lfoot": "left_foot", "rfoot": "right_foot", "lknee": "left_knee", "rknee": "right_knee"},
    **{"lforearm": "left_elbow", "rforearm": "right_elbow"},
}


@dataclass(frozen=True)
class Recording:
    """A file's numbers, in its own units and axes."""

    roles: tuple[str, ...]
    times: Floats | None
    poses: Floats  # (rows, roles, 7): position, then quaternion xyzw
    axes: str  # "right" or "left" handed, or "auto" where the layout leaves it open
    unknown: list[str]  # devices with no role
    cut_short: bool
    controls: Floats | None = None


def read_recording(table: Table) -> Recording:
    return _row_per_device(table) if "rawposx" in table.header else _row_per_frame(table)


def _row_per_frame(table: Table) -> Recording:
    parts = PARTS if any(cell.endswith("_px") for cell in table.header) else _LONG_PARTS
    named = (cell.removesuffix(f"_{part}") for cell in table.header for part in parts)
    devices = list(dict.fromkeys(name for name in named if name not in table.header))
    known = [device for device in devices if device in _ROLES]
    roles = _roles(table, known)
    poses = table.numbers([f"{device}_{part}" for device in known for part in parts])
    clock = next((cell for cell in table.header if cell in ("time", "timestamp")), None)
    if clock is None:
        raise FileError(f"{table.path.name}: the column time is missing")
    times, poses = table.numbers([clock])[:, 0], poses.reshape(len(poses), -1, 7)
    for rows, fault in (
        (np.flatnonzero(~np.isfinite(times)), "the time is missing"),
        (np.flatnonzero(times[1:] < times[:-1]) + 1, "the time runs backwards"),
    ):
        if len(rows):
            raise table.fault(rows[0], fault)
    cut = len(times) > 1 and table.open_ended and _ends_within_a_number(poses)
    kept = slice(-1 if cut else None)
    unknown = [device for device in devices if device not in known]
    axes = "auto" if parts == _LONG_PARTS else "left" if "left" in known else "right"
    controls = None
    if given := [name for name in CONTROLS if name in table.header]:
        controls = np.zeros((len(times), len(CONTROLS)))[kept]
        controls[:, [CONTROLS.index(name) for name in given]] = table.numbers(given)[kept]
    cut_short = table.cut_short or cut
    return Recording(roles, times[kept], poses[kept], axes, unknown, cut_short, controls)


def _ends_within_a_number(poses: Floats) -> bool:
    """A last cell that lost digits, or all of them, leaves its quaternion short."""
    before, last = np.linalg.norm(np.nan_to_num(poses[-2:, -1, 3:]), axis=-1)
    return bool(last > 0 and abs(last - 1) > 0.02 > abs(before - 1))


def _row_per_device(table: Table) -> Recording:
    if "tag" not in table.header:
        raise FileError(f"{table.path.name}: the column tag is missing")
    tags = [tag.lower() for tag in table.text("tag")]
    known = [tag for tag in dict.fromkeys(tags) if tag in _ROLES]
    roles = _roles(table, known)
    rows = [row for row, tag in enumerate(tags) if tag in _ROLES]
    devices = np.array([known.index(tags[row]) for row in rows])
    frames = np.append(0, np.cumsum(np.diff(devices) <= 0))  # the devices come round in order
    poses = np.full((frames[-1] + 1, len(known), 7), np.nan)
    poses[frames, devices] = table.numbers(_RAW_PARTS)[rows]
    cut = len(poses) > 1 and int(devices[-1]) < len(known) - 1
    unknown = sorted(set(tags) - set(known))
    return Recording(
        roles, None, poses[: -1 if cut else None], "right", unknown, table.cut_short or cut
    )


def _roles(table: Table, devices: list[str]) -> tuple[str, ...]:
    roles = tuple(_ROLES[device] for device in devices)
    if missing := [role for role in TRACKER_ROLES[:3] if role not in roles]:
        raise FileError(
            f"{table.path.name} has no {', '.join(missing)}. A take needs head and hands"
        )
    if twice := [role for role in roles if roles.count(role) > 1]:
        raise FileError(f"{table.path.name} has two devices for {twice[0]}")
    return roles
