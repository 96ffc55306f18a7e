"""Poses and hits as the vectors that a network reads and writes, at 30 Hz.

A pose is the root's step (6), each joint's rotation (6 each) and two foot contacts.
"""

import numpy as np

from ..hits.anatomy import Anatomy
from ..hits.footwork import ball_heights
from ..hits.settings import Hit
from ..motion import transforms
from ..motion.arrays import Floats, across, cross, off_ground, on_ground, unit
from ..motion.model import Clip
from ..motion.posture import Posture

RATE = 30.0
HELD = 10  # frames for which a hit stays in the control
ROOT, JOINTS, CONTACTS = slice(0, 6), slice(6, -2), slice(-2, None)
_CONTACT = 0.025  # of the leg's length


class Codec:
    """`still` is a pose that gives all that a network does not: fingers, props, sliding bones."""

    def __init__(self, anatomy: Anatomy, still: Clip) -> None:
        self.anatomy, self.body, self._still = anatomy, anatomy.body, still
        self.parents, self.offsets = self.body.frame.parents, self.body.posture(still).offsets[0]
        self.offsets[0] = 0
        self._floor = ball_heights(self.body, still).min()

    def poses(self, clip: Clip, yaws: Floats) -> Floats:
        """The root is on the floor under the hips, and turned by `yaws`."""
        posture = self.body.posture(clip)
        hips, turns = posture.offsets[:, 0], np.diff(yaws, prepend=yaws[0])
        steps = np.diff(hips, axis=0, prepend=hips[:1])
        along = on_ground(steps) * np.exp(-1j * (yaws - turns))
        local = posture.turns[:, self.parents].mT @ posture.turns
        local[:, 0] = transforms.yawed(-yaws) @ posture.turns[:, 0]
        contacts = ball_heights(self.body, clip) < self._floor + _CONTACT * self.body.leg_length
        root = along.real, along.imag, steps[:, 2], hips[:, 2], np.cos(turns), np.sin(turns)
        return np.column_stack([*root, local.mT[:, :, :2].reshape(len(clip), -1), contacts]).astype(
            np.float32
        )

    def posture(
        self, poses: Floats, place: complex = 0j, yaw: float = 0.0
    ) -> tuple[Posture, Floats]:
        """The inverse, from where the root was a frame earlier; and the root's yaws."""
        poses = poses.astype(float)
        turned = np.arctan2(poses[:, 5], poses[:, 4])
        yaws = yaw + turned.cumsum()
        places = place + (on_ground(poses) * np.exp(1j * (yaws - turned))).cumsum()
        columns = poses[:, JOINTS].reshape(len(poses), -1, 2, 3)
        x = unit(columns[:, :, 0])
        y = unit(across(columns[:, :, 1], x))
        turns = np.stack([x, y, cross(x, y)], axis=-1)
        turns[:, 0] = transforms.yawed(yaws) @ turns[:, 0]
        for bones, parents in self.body.frame.levels[1:]:
            turns[:, bones] = turns[:, parents] @ turns[:, bones]
        offsets = np.tile(self.offsets, (len(poses), 1, 1))
        offsets[:, 0] = off_ground(places, poses[:, 3])
        return Posture(turns, offsets), yaws

    def clip(self, posture: Posture) -> Clip:
        still = self._still[np.zeros(len(posture), dtype=int)]
        ways = on_ground(posture.offsets[:, 0] - still.translations[:, 0])
        clip = self.body.pose(posture, self.body.moved(still, ways, np.zeros(len(ways))))
        return Clip(*clip.parts, RATE)

    def calm(self, frames: int) -> Floats:
        """Controls with no hit."""
        return np.eye(1, 12 + len(self.parents), dtype=np.float32).repeat(frames, axis=0)

    def controls(self, hit: Hit, pose: Floats) -> Floats:
        """For the frames from the hit on, which lands on this pose."""
        posture = self.posture(pose[None])[0]
        bone, on_part = self.anatomy.bones[hit.part], self.anatomy.spans[hit.part] / 2
        point = (
            self.body.joints(posture)[0, bone]
            + posture.turns[0, bone] @ on_part
            - posture.offsets[0, 0] * (1, 1, 0)
        )
        controls = self.calm(HELD)
        controls[:, :12] = (
            0,
            1,
            0,
            hit.force,
            np.cos(hit.direction),
            np.sin(hit.direction),
            *point,
            *on_part,
        )
        controls[:, 2], controls[:, 12 + bone] = np.arange(HELD) / RATE, 1
        return controls
