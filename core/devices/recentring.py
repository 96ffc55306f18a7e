"""Keeps the room where it was when a runtime moves its origin, so that a calibration holds."""

import numpy as np

from ..motion import quaternions, transforms
from ..motion.arrays import UP, Floats
from ..motion.model import Take


class Recentring:
    def __init__(self) -> None:
        self._to_room: Floats | None = None
        self._change: tuple[float, Floats | None] | None = None
        self._head: Floats | None = None  # its last pose in the room

    def expect(self, time: float, new_origin: Floats | None) -> None:
        """From `time` on, the origin is at this 4x4 pose in the old space, or somewhere unknown."""
        self._change = time, new_origin

    def __call__(self, row: Take) -> Take:
        """One row, whose first device is the head, in the room as it first was."""
        to_room = np.eye(4) if self._to_room is None else self._to_room
        head = transforms.compose(row.positions[0, 0], row.rotations[0, 0])
        if self._change and row.times[0] >= self._change[0] and row.seen[0, 0]:
            origin, self._change = self._change[1], None
            if origin is not None:
                to_room = self._to_room = to_room @ origin
            elif self._head is not None:  # then the head is taken not to have moved
                turn = quaternions.about(UP, transforms.yaw_of(self._head[:3, :3] @ head[:3, :3].T))
                shift = self._head[:3, 3] - quaternions.rotate(turn, head[:3, 3])
                to_room = self._to_room = transforms.compose(shift, turn)
        if row.seen[0, 0]:
            self._head = to_room @ head
        return row if self._to_room is None else row.moved(to_room)
