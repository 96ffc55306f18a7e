"""The performer's T-pose: found in a take, or made up from the head's height."""

from dataclasses import dataclass

import numpy as np

from ..errors import TrackingError
from ..motion import quaternions, transforms
from ..motion.arrays import UP, Bools, Floats, length, off_ground, on_ground
from ..motion.model import TRACKER_ROLES, Take
from ..motion.mounts import EYES_ABOVE, GRIP_BEYOND, STANDARD_AXES, STANDARD_MOUNTS
from .roles import BENDS, CHEST, ELBOWS, FEET, HANDS, HEAD, KNEES, WAIST

# An average adult, in heights of the head joint.
HALF_SPAN, LEG = 0.435, 0.53
JOINT_HEIGHTS = np.array([1, 0.9, 0.9, 0.6, 0.05, 0.05, 0.8, 0.9, 0.9, 0.31, 0.31])

_LOWEST_HEAD = 1.35  # without a T-pose, a head that stays lower is taken to sit or crouch
_ROOM_SNAP = np.radians(4)  # less than hands can tell; people line up with their room


@dataclass(frozen=True)
class Performer:
    """Every tracker in a standing T-pose, turned to face -Y over a floor at 0. NaN if unused."""

    positions: Floats  # (roles, 3)
    rotations: Floats  # (roles, 4)
    from_room: Floats  # (4, 4), a turn about Z and a shift
    posed: bool  # a real T-pose was seen

    @property
    def tracked(self) -> Bools:
        return ~np.isnan(self.positions[:, 0])


def in_tpose(take: Take) -> Bools:
    """Which rows are T-poses. Only positions count, since a tracker can be mounted any way up."""
    head, left, right = take.with_roles(TRACKER_ROLES[:3]).positions.swapaxes(0, 1)
    span = length(left - right)
    middle = head - (left + right) / 2
    return (
        (span > 0.7 * head[:, 2])
        & (span > 0.8)
        & (np.abs(left - right)[:, 2] < 0.12 * span)
        & (length(middle[:, :2]) < 0.2 * span)
        & (middle[:, 2] > -0.03 * span)
        & (middle[:, 2] < 0.27 * span)
    )


def first_complete_row(take: Take) -> Take:
    """The first row in which as many trackers are seen as ever are at once."""
    take = take.with_roles(TRACKER_ROLES)
    counts = take.seen.sum(axis=1) * take.seen[:, :3].all(axis=1)
    if not counts.any():
        raise TrackingError("The head and both hands are never tracked at the same time")
    return take[counts.argmax(keepdims=True)]


def find_performer(take: Take) -> Performer:
    """From the first complete row if that is a T-pose, or else from the head's height."""
    row = first_complete_row(take)
    if in_tpose(row)[0]:
        return _posed(row)
    heights = take.with_roles(["head"]).positions[:, 0, 2]
    return _estimated(row, float(np.nanpercentile(heights, 90)))


def brought_to(tpose: Take, row: Take) -> Take:
    """An earlier T-pose, as if it were held where the head is in this row, facing its way."""
    then, now = (each.with_roles(["head"]) for each in (tpose, row))
    look = quaternions.multiply(now.rotations[0, 0], quaternions.inverse(then.rotations[0, 0]))
    turn = quaternions.about(UP, 2 * np.arctan2(look[3], look[0]))
    shift = now.positions[0, 0] - quaternions.rotate(turn, then.positions[0, 0])
    return tpose.moved(transforms.compose(shift * (1, 1, 0), turn))


def _facing_forward(
    row: Take, heading: float, place: Floats, floor: float
) -> tuple[Floats, Floats, Floats]:
    turn = quaternions.about(UP, -heading)
    from_room = transforms.compose(-quaternions.rotate(turn, np.append(place[:2], floor)), turn)
    positions = row.positions[0] @ from_room[:3, :3].T + from_room[:3, 3]
    return positions, quaternions.multiply(turn, row.rotations[0]), from_room


def _posed(row: Take) -> Performer:
    at = row.positions[0]
    left, right = at[HANDS]
    heading = float(np.angle(on_ground(left - right)))
    square = round(heading / (np.pi / 2)) * np.pi / 2
    heading = square if abs(heading - square) < _ROOM_SNAP else heading
    height = (length(left - right) / 2 - GRIP_BEYOND) / HALF_SPAN + EYES_ABOVE
    floor, feet = 0.0, at[FEET, 2].mean()
    if feet < -0.1 or feet > 0.35:  # the room's floor is set wrong
        floor = feet - 0.15
    elif at[HEAD, 2] < 0.6:
        floor = at[HEAD, 2] - height
    positions, rotations, from_room = _facing_forward(row, heading, (left + right) / 2, floor)
    if positions[HEAD, 2] < 0.85 * height:  # seated: work out how they would stand
        positions[[HEAD, *HANDS, WAIST, CHEST, *ELBOWS], 2] += height - positions[HEAD, 2]
        positions[FEET, 1] = 0
        positions[KNEES] = np.nan
    return Performer(positions, rotations, from_room, posed=True)


def _estimated(row: Take, eye_height: float) -> Performer:
    """Head and hands are standard devices; waist, chest and feet are taken to stand upright."""
    if eye_height < 0.3:
        raise TrackingError(
            f"The head is at a height of {eye_height:.2f} m, so the floor is not known. "
            "Run the runtime's room set-up, or calibrate in a T-pose"
        )
    look = quaternions.multiply(row.rotations[0, HEAD], quaternions.inverse(STANDARD_AXES[0]))
    heading = 2 * float(np.arctan2(look[3], look[0]))
    place = row.positions[0, HEAD] - quaternions.rotate(look, STANDARD_MOUNTS[0])
    positions, rotations, from_room = _facing_forward(row, heading, place, 0.0)
    height = max(eye_height, _LOWEST_HEAD) - EYES_ABOVE
    joints = off_ground(np.array([0, 1, -1]) * HALF_SPAN * height + 0j, JOINT_HEIGHTS[:3] * height)
    positions[:3], rotations[:3] = joints + STANDARD_MOUNTS, STANDARD_AXES
    positions[BENDS] = np.nan  # how they are mounted cannot be guessed
    return Performer(positions, rotations, from_room, posed=False)
