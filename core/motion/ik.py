"""Analytic two-bone IK for a humanoid's four limbs at once."""

import numpy as np

from . import quaternions, transforms
from .arrays import LEFT, UP, Floats, across, apply, cross, dot, length, unit
from .bone_map import LIMBS
from .humanoid import Humanoid
from .model import Clip

# The sine of the bend below which a limb's own hinge, not its pose, says which way it folds.
_STRAIGHT = 0.2


def fold(upper: Floats, lower: Floats, goal: Floats, normal: Floats) -> tuple[Floats, Floats]:
    """Directions of two bones of these lengths that end at `goal`, or point at it from afar.

    `goal` is from the limb's root. `normal` is the unit hinge axis, at right angles to the goal.
    """
    aim = unit(goal)
    distance = np.clip(length(goal), np.abs(upper - lower) + 1e-6, upper + lower)
    along = ((upper**2 - lower**2 + distance**2) / (2 * distance + 1e-12))[..., None]
    out = np.sqrt(np.maximum(upper[..., None] ** 2 - along**2, 0))
    joint = aim * along + cross(aim, normal) * out
    return unit(joint), unit(aim * distance[..., None] - joint)


class Limbs:
    """Left arm, right arm, left leg, right leg. Extra bones within a limb keep their pose."""

    def __init__(self, body: Humanoid) -> None:
        self.bones = np.array([[body.bones[part] for part in limb] for limb in LIMBS]).T  # (3, 4)
        self._with_parents = np.concatenate([self.bones, body.frame.parents[self.bones]])
        rest = transforms.orientations(body.tpose[self.bones])
        self._end_rest = rest[2]
        self._hinges = apply(rest[0].mT, np.array([-UP, UP, LEFT, LEFT]))
        self._handless = np.array([limb[2] not in body.bone_map for limb in LIMBS])
        self._roll_share = np.array([0.5, 0.5, 0, 0])

    def reach(
        self,
        pose: Clip,
        world: Floats,
        goals: Floats,
        turns: Floats,
        weights: Floats,
        poles: Floats | None = None,
    ) -> None:
        """Change the rotations in `pose` so that hands and feet are on their goals.

        `world` is the pose's matrices. `goals` is (frames, 4, 3); `turns` is (frames, 4, 3, 3),
        each end's rotation since the T-pose. A limb of weight 0 is left as it is. Elbows and knees
        keep their direction, or point at `poles`, where that is not NaN.
        """
        chosen = world[:, self._with_parents]
        at, facing = transforms.positions(chosen), transforms.orientations(chosen)
        root = at[:, 0]
        bones = at[:, 1:3] - at[:, :2]
        spans, directions = length(bones), unit(bones)
        reach, goal = unit(at[:, 2] - root), goals - root

        bend = cross(directions[:, 0], directions[:, 1])
        hinge = apply(facing[:, 0], self._hinges)
        normal = bend + hinge * np.maximum(_STRAIGHT - length(bend)[..., None], 0) * 2
        swung = quaternions.rotate(quaternions.between(reach, goal), normal)
        if poles is not None:
            pointed = np.nan_to_num(cross(poles - root, unit(goal)) / spans[:, 0, :, None])
            swung = unit(swung) * _STRAIGHT / 2 + pointed * dot(pointed, pointed) ** 0.5 * 4
        swung = unit(across(swung, unit(goal)))
        folded = np.stack(fold(spans[:, 0], spans[:, 1], goal, swung), axis=1)
        changes = (
            transforms.axes(folded, swung[:, None])
            @ transforms.axes(directions, normal[:, None]).mT
        )

        ends = turns @ self._end_rest
        changes[:, 1] = self._roll(folded[:, 1], ends, changes[:, 1] @ facing[:, 2]) @ changes[:, 1]
        new, parents = facing[:, :3], facing[:, 3:]
        new[:, :2], new[:, 2] = changes @ new[:, :2], ends
        parents[:, 1:] = changes @ parents[:, 1:]
        solved = quaternions.from_matrix(parents.mT @ new)
        if (weights < 1).any():
            solved = quaternions.slerp(
                pose.rotations[:, self.bones], solved, weights[:, None, :, None]
            )
        pose.rotations[:, self.bones] = solved

    def _roll(self, axis: Floats, wanted: Floats, carried: Floats) -> Floats:
        """The forearm's part of the hand's twist: some, so the wrist's skin holds, or all of it."""
        twist = quaternions.from_matrix(wanted @ carried.mT)
        angle = 2 * np.arctan2(dot(twist[..., 1:], axis)[..., 0], twist[..., 0])
        angle = np.where(self._handless, angle, self._roll_share * np.sin(angle))
        return quaternions.to_matrix(quaternions.about(axis, angle))


def aim(body: Humanoid, pose: Clip, world: Floats, bone: int, turns: Floats) -> None:
    """Change one bone's rotation in `pose` so that it has turned by `turns` since the T-pose."""
    parent = body.frame.parents[bone]
    parents = transforms.orientations(world[:, parent]) if parent >= 0 else np.eye(3)
    pose.rotations[:, bone] = quaternions.from_matrix(parents.mT @ turns @ body.upright[bone].T)
