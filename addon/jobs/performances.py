"""Reads a take, and finds its performer."""

from dataclasses import dataclass, field
from pathlib import Path

import bpy

from ...core.errors import FileError, SettingError, TrackingError
from ...core.formats.takes import TakeSettings, read_take, tpose_path
from ...core.motion.model import TRACKER_ROLES, Take
from ...core.puppet.performer import Performer, find_performer, first_complete_row, in_tpose
from ..sample.motions import sample_take
from ..settings.derived import settings_from
from ..settings.stored import setup_of


@dataclass(frozen=True)
class Performance:
    """A take, ready to play."""

    name: str
    take: Take
    performer: Performer
    notes: list[str] = field(default_factory=list)
    tpose: Take | None = None


def load_performance(
    path: Path,
    calibration: Path | None = None,
    trackers: list[str] | None = None,
    settings: TakeSettings | None = None,
) -> Performance:
    """Read a take and find its performer. `trackers` keeps only those roles."""
    settings = settings or TakeSettings()
    take, notes = read_take(path, settings)
    if trackers is not None:
        take = take.with_roles(_roles(trackers))
    performer, row = find_performer(take), first_complete_row(take)
    if calibration is None and tpose_path(path).exists():
        calibration = tpose_path(path)
    if calibration:
        posed, more = read_take(calibration, settings)
        row = first_complete_row(posed.with_roles(take.roles))
        if not in_tpose(row)[0]:
            raise TrackingError(f"{calibration.name} does not start with a T-pose")
        performer, notes = find_performer(row), notes + more
    elif not performer.posed:
        notes.append(
            f"{path.name} starts with no T-pose, so head height and standard grips were used"
        )
    seen = take.with_roles(TRACKER_ROLES).seen.any(axis=0)
    if unused := [
        role for role, each in zip(TRACKER_ROLES, seen & ~performer.tracked, strict=True) if each
    ]:
        notes.append(f"Not used, for want of a standing T-pose with them: {', '.join(unused)}")
    return Performance(
        path.stem, take, performer, list(dict.fromkeys(notes)), row if performer.posed else None
    )


def _roles(trackers: list[str]) -> list[str]:
    if unknown := [role for role in trackers if role not in TRACKER_ROLES]:
        raise SettingError(f'"{unknown[0]}" is no tracker. Choose from {", ".join(TRACKER_ROLES)}')
    return [role for role in TRACKER_ROLES if role in trackers or role in TRACKER_ROLES[:3]]


def stored_roles(armature: bpy.types.Object) -> list[str]:
    return _roles(list(setup_of(armature).puppet.trackers))


def stored_performance(armature: bpy.types.Object) -> Performance:
    """The take that the armature's set-up names."""
    setup, roles = setup_of(armature).puppet, stored_roles(armature)
    if setup.source == "SAMPLE":
        take = sample_take().with_roles(roles)
        return Performance("Sample Take", take, find_performer(take), tpose=take[:1])
    if not setup.take:
        raise FileError("Choose a take file first")
    calibration = Path(bpy.path.abspath(setup.calibration)) if setup.calibration else None
    settings = settings_from(TakeSettings, setup)
    return load_performance(Path(bpy.path.abspath(setup.take)), calibration, roles, settings)
