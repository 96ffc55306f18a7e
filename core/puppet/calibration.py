"""From the performer's trackers to targets for the character's joints."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..motion import quaternions, transforms
from ..motion.arrays import Bools, Complexes, Floats, Ints, apply
from ..motion.humanoid import Humanoid
from ..motion.model import TRACKER_ROLES, Take
from ..motion.mounts import EYES_ABOVE, GRIP_BEYOND, STANDARD_MOUNTS
from .performer import JOINT_HEIGHTS, LEG, Performer
from .roles import CHEST, ELBOWS, FEET, HANDS, HEAD, WAIST, tracked_bones

# How far from its joint a tracker can sit, in metres.
_HAND_BEYOND, _HEAD_ABOVE, _HEAD_AHEAD = (-0.05, 0.14), (-0.06, 0.16), (-0.06, 0.14)
_AGREE = 0.05
_FLOOR_SLACK = 0.03  # at life size the performer's own feet keep above the floor


@dataclass(frozen=True)
class Targets:
    """Where the character's tracked joints should be, for every role. Never NaN."""

    times: Floats  # (rows,)
    positions: Floats  # (rows, roles, 3)
    turns: Floats  # (rows, roles, 3, 3), since the T-pose
    seen: Bools  # (rows, roles)
    glide: Complexes | None = None  # (rows,), the velocity that a stick adds
    favoured: Ints | None = None  # (rows,), the set of clips that a button favours

    @property
    def favours(self) -> Ints:
        return np.zeros(len(self.times), dtype=int) if self.favoured is None else self.favoured

    def __getitem__(self, rows: slice) -> "Targets":
        parts: list[Any] = [None if part is None else part[rows] for part in vars(self).values()]
        return Targets(*parts)


class Calibration:
    """Fits one performer to one character.

    A tracker's offset, which turns with it, leads to the performer's joint. A linear map of those
    joints then gives the character's: travel, hip drop and foot lift scale with the legs, the head
    over the waist with the torso, and hands from the head with the arms. A character that could be
    the performer's own size, given where trackers can sit, is driven at life size.
    """

    def __init__(self, body: Humanoid, performer: Performer) -> None:
        self.performer, self.tracked = performer, performer.tracked
        trackers = np.nan_to_num(performer.positions)
        joints = transforms.positions(body.tpose)[tracked_bones(body)]
        half_span, their_span = (np.ptp(each[HANDS, 0]) / 2 for each in (joints, trackers))
        heights = joints[:, 2]
        self.reach_scale = self.leg_scale = torso_scale = 1.0
        life_size = (
            performer.posed
            and _within(their_span - half_span, _HAND_BEYOND)
            and _within(trackers[HEAD, 2] - heights[HEAD], _HEAD_ABOVE)
        )
        if not life_size:
            heights = JOINT_HEIGHTS * (trackers[HEAD, 2] - EYES_ABOVE)
            heights[HANDS + ELBOWS] = trackers[HANDS, 2].mean()
            self.reach_scale = float(half_span / (their_span - GRIP_BEYOND))
            self.leg_scale = float(body.leg_length / (LEG * heights[HEAD]))
            torso_scale = (joints[HEAD, 2] - joints[WAIST, 2]) / (heights[HEAD] - heights[WAIST])

        soles = body.soles
        self._soles = soles - soles[:, :1]
        self._lowest = soles[..., 2] + min(body.hover, 0) - _FLOOR_SLACK * life_size

        self._map = self._linear_map(torso_scale if self.tracked[WAIST] else self.leg_scale)
        theirs = np.column_stack([np.linalg.solve(self._map, joints[:, :2]), heights])
        self._lift = joints - self._map @ theirs
        shift = _stance(theirs - performer.positions) if performer.posed else np.zeros(3)
        self._from_room = performer.from_room.copy()
        self._from_room[:3, 3] += shift
        self._mounts = theirs - trackers - shift
        self._unmounted = quaternions.to_matrix(np.nan_to_num(performer.rotations)).mT
        self._held = np.concatenate(
            [np.tile(np.eye(3), (len(theirs), 1, 1)), theirs[..., None]], axis=-1
        )
        self._held[1:, :, 3] -= theirs[HEAD]

    def _linear_map(self, torso_scale: float) -> Floats:
        own = np.eye(len(TRACKER_ROLES))
        scaled = own * self.leg_scale
        scaled[[HEAD, CHEST]] = scaled[WAIST] + torso_scale * (own[[HEAD, CHEST]] - own[WAIST])
        scaled[HANDS + ELBOWS] = scaled[HEAD] + self.reach_scale * (own[HANDS + ELBOWS] - own[HEAD])
        return scaled

    def targets(self, rows: Take) -> Targets:
        """Targets for the next rows. A lost head stays put; the others stay put beside the head."""
        rows = rows.with_roles(TRACKER_ROLES)
        seen = rows.seen & self.tracked
        turn, shift = self._from_room[:3, :3], self._from_room[:3, 3]
        poses = np.empty((*seen.shape, 3, 4))
        turns, joints = poses[..., :3], poses[..., 3]
        turns[:] = turn @ quaternions.to_matrix(rows.rotations) @ self._unmounted
        joints[:] = rows.positions @ turn.T + shift + apply(turns, self._mounts)

        poses[:, :1] = _hold(poses[:, :1], seen[:, :1], self._held[:1])
        joints[:, 1:] -= joints[:, :1]
        poses[:, 1:] = _hold(poses[:, 1:], seen[:, 1:], self._held[1:])
        self._held = poses[-1].copy()
        joints[:, 1:] += joints[:, :1]
        positions = self._map @ joints + self._lift
        # A long foot on a short leg tips further down than the leg lifts it.
        lowest = (self._lowest - apply(self._soles, turns[:, FEET, 2])).max(axis=-1)
        positions[:, FEET, 2] = np.maximum(positions[:, FEET, 2], lowest)
        return Targets(rows.times, positions, turns, seen)


def _stance(gaps: Floats) -> Floats:
    """Where the body stands, from each tracker's way to its joint, or NaN.

    The hands tell; the headset and the middle of feet and waist are heard where they agree.
    """
    hands, head = gaps[HANDS].mean(axis=0), gaps[HEAD] + STANDARD_MOUNTS[HEAD]
    across_only = np.array([gaps[FEET[0]], gaps[FEET[1]], gaps[WAIST]]) * (1, np.nan, 1)
    across_only[:2] = across_only[:2].mean(axis=0)
    opinions = np.vstack([hands, hands, head, across_only])
    shift = np.nanmean(np.where(np.abs(opinions - hands) < _AGREE, opinions, np.nan), axis=0)
    ahead = gaps[HEAD, 1] - shift[1]  # arms held forward or back must not take the headset along
    return np.array([shift[0], shift[1] + ahead - np.clip(ahead, *_HEAD_AHEAD), 0])


def _within(value: np.floating, limits: tuple[float, float]) -> bool:
    return bool(limits[0] <= value <= limits[1])


def _hold(poses: Floats, seen: Bools, before: Floats) -> Floats:
    """Each gap filled with the last pose that was seen."""
    if seen.all():
        return poses
    latest = np.maximum.accumulate(seen * np.arange(1, len(seen) + 1)[:, None], axis=0)
    return np.concatenate([before[None], poses])[latest, np.arange(seen.shape[1])]
