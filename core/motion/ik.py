"""Analytic two-bone IK for a humanoid's four limbs at once."""

import numpy as np

from . import quaternions, transforms
from .arrays import LEFT, UP, Floats, across, apply, cross, dot, length, unit
from .bone_map import LIMBS
from .humanoid import Humanoid
from .posture import Posture

# The sine of the bend below which a limb's own hinge, not its pose, says which way it folds.
_STRAIGHT = 0.3
_HINGES = np.array([-UP, UP, LEFT, LEFT])


def fold(spans: Floats, goal: Floats, normal: Floats, softness: float = 0.0) -> Floats:
    """Directions, (..., 2, 3), of two bones that end at `goal`, or point at it from afar.

    `spans` is their lengths and `goal` is from their root. `normal` is the unit hinge axis, at
    right angles to the goal. In the last `softness` of its length the limb eases into a line.
    """
    upper, lower = spans[..., :1], spans[..., 1:]
    distance = np.sqrt(dot(goal, goal) + 1e-18)
    aim, zone = goal / distance, (upper + lower) * softness + 1e-12
    past = np.maximum(distance - (upper + lower - zone), 0)
    distance = np.maximum(
        distance - past - zone * np.expm1(-past / zone), np.abs(upper - lower) + 1e-9
    )
    along = (upper**2 - lower**2 + distance**2) / (2 * distance)
    bones = np.empty((*spans.shape, 3))
    bones[..., 0, :] = aim * along + cross(aim, normal) * np.sqrt(
        np.maximum(upper**2 - along**2, 0)
    )
    bones[..., 1, :] = aim * distance - bones[..., 0, :]
    return unit(bones)


class Limbs:
    """Left arm, right arm, left leg, right leg. Extra bones within a limb keep their pose."""

    def __init__(self, body: Humanoid, softness: float = 0.0, wrist_twist: float = 0.5) -> None:
        """`wrist_twist` is the share of a hand's twist that the forearm takes."""
        self.bones = np.array([[body.bones[part] for part in limb] for limb in LIMBS])  # (4, 3)
        self._softness = softness
        # The bones in limbs, and which of the twelve upper, lower and end bones each moves with.
        depths = body.lineages[:, self.bones].sum(axis=2).astype(int)
        self._members, limbs = np.nonzero(depths)
        self._leaders = 3 * limbs + depths[self._members, limbs] - 1
        self._handless = np.array([limb[2] not in body.bone_map for limb in LIMBS])
        self._twist_shares = np.array([wrist_twist, wrist_twist, 0, 0])
        self._twists = bool(wrist_twist or self._handless.any())

    def reach(
        self,
        posture: Posture,
        joints: Floats,
        goals: Floats,
        turns: Floats,
        poles: Floats | None = None,
    ) -> None:
        """Turn the limbs of the posture, whose joints are given, so that they end on their goals.

        `goals` is (frames, 4, 3), and `turns` (frames, 4, 3, 3) is for the hands and feet. Elbows
        and knees keep their direction, or point at `poles`, where that is not NaN.
        """
        at, turned = joints.take(self.bones, axis=1), posture.turns.take(self.bones, axis=1)
        bones = at[:, :, 1:] - at[:, :, :2]
        spans = length(bones)
        directions, goal = bones / (spans[..., None] + 1e-12), goals - at[:, :, 0]
        reach, aim = unit(at[:, :, 2] - at[:, :, 0]), unit(goal)

        # Only bend that agrees with the hinge counts, so that no limb folds backwards.
        bend, hinge = (
            cross(directions[:, :, 0], directions[:, :, 1]),
            apply(turned[:, :, 0], _HINGES),
        )
        normal = across(bend + hinge * np.maximum(_STRAIGHT - dot(bend, hinge), 0), reach)
        # The least turn from the old reach to the new, as two reflections.
        halfway = reach + aim
        swung: Floats = normal - halfway * (
            2 * dot(normal, halfway) / (dot(halfway, halfway) + 1e-9)
        )
        if poles is not None:
            pointed = np.nan_to_num(cross(poles - at[:, :, 0], aim) / spans[..., :1])
            swung = 0.1 * unit(swung) + 4 * pointed * np.sqrt(dot(pointed, pointed))
        hinged = unit(across(swung, aim))
        folded = fold(spans, goal, hinged, self._softness)

        frames = transforms.axes(
            np.array([folded, directions]), np.array([hinged, normal])[..., None, :]
        )
        changes = np.empty(turned.shape)
        changes[:, :, :2], changes[:, :, 2] = frames[0] @ frames[1].mT, turns @ turned[:, :, 2].mT
        if self._twists:
            twist = self._twist(folded[:, :, 1], changes[:, :, 2] @ changes[:, :, 1].mT)
            changes[:, :, 1] = twist @ changes[:, :, 1]
        changes = changes.reshape(-1, 12, 3, 3).take(self._leaders, axis=1)
        posture.turns[:, self._members] = changes @ posture.turns.take(self._members, axis=1)

    def _twist(self, axis: Floats, at_wrist: Floats) -> Floats:
        """The forearm's part of a turn at the wrist: all of it, where there is no hand bone."""
        twist = quaternions.from_matrix(at_wrist)
        angle = 2 * np.arctan2(dot(twist[..., 1:], axis)[..., 0], twist[..., 0])
        angle = np.where(self._handless, angle, self._twist_shares * np.sin(angle))
        return quaternions.to_matrix(quaternions.about(axis, angle))
