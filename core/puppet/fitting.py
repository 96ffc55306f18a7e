"""Puts a predicted posture exactly on the trackers, with planted feet held still."""

import numpy as np

from ..motion import quaternions, transforms
from ..motion.arrays import UP, Complexes, Floats, apply, cross, dot, length, on_ground
from ..motion.foot_lock import FootLock
from ..motion.humanoid import Humanoid
from ..motion.ik import Limbs
from ..motion.posture import Posture
from .roles import BENDS, CHEST, ENDS, HEAD, WAIST

_SOFTNESS = 0.008
_STRAYS, _STEP_HEIGHT = (0.16, 0.45), 0.06  # of the leg's length
_LEAN = 0.1  # of the leg's length: how far the body follows a limb that cannot reach
_SHRUG = 0.45  # radians that a clavicle may add


def _blend(turns: Floats, wanted: Floats, trust: Floats) -> Floats:
    if (trust == 1).all():
        return wanted
    if not trust.any():
        return turns
    between = quaternions.slerp(
        quaternions.from_matrix(turns), quaternions.from_matrix(wanted), trust[..., None]
    )
    return quaternions.to_matrix(between)


def _small_turn(arm: Floats, shift: Floats, most: float) -> Floats:
    """The 3x3 turn that moves the end of `arm` towards `shift`, by no more than `most` radians."""
    vector = cross(arm, shift) / (dot(arm, arm) + 1e-9)
    return quaternions.to_matrix(
        quaternions.from_vector(vector / np.sqrt(1 + dot(vector, vector) / most**2))
    )


class Fitting:
    def __init__(self, body: Humanoid, style: float) -> None:
        """With more style, a planted foot holds on further from where the performer's may be."""
        stray = np.interp(style, (0, 0.3), _STRAYS) * body.leg_length
        self._body, self._lock = body, FootLock(float(stray), _STEP_HEIGHT * body.leg_length)
        self._limbs = Limbs(body, _SOFTNESS, wrist_twist=0)
        self._roots, self._ends = self._limbs.bones[:, 0], self._limbs.bones[:, 2]
        self._head, self._chest = body.bones["head"], body.bones["chest"]
        soles = body.soles
        self._soles, self._sole_heights = soles - soles[:, :1], soles[..., 2]
        self._spine = body.frame.lineage(self._chest)[1]
        in_legs = body.lineages[:, self._roots[2:]].any(axis=1)
        self._upper = np.flatnonzero(body.lineages[:, self._spine].astype(bool) & ~in_legs)
        self._clavicles = [
            body.bones[p] for p in ("left_clavicle", "right_clavicle") if p in body.bones
        ]

    def reset(self) -> None:
        self._lock.reset()

    def fit(
        self,
        posture: Posture,
        feet: Floats,
        contacts: Floats,
        tracked: tuple[Floats, Floats, Floats],
        steps: Floats,
    ) -> None:
        """`feet` and `contacts` are predicted. `tracked`: each role's position, turn and trust."""
        positions, turns, trust = tracked
        joints = self._fit_trunk(posture, positions, turns, trust)
        goals, end_turns = joints.take(self._ends, axis=1), posture.turns.take(self._ends, axis=1)
        held = trust[:, ENDS]
        if (held[:, 2:] < 1).any():
            centres = on_ground(joints[:, 0] + joints[:, self._head]) / 2
            goals[:, 2:], end_turns[:, 2:] = self._plant(
                feet, end_turns[:, 2:], contacts, centres, steps
            )
        else:
            self._lock.reset()
        goals += (positions[:, ENDS] - goals) * held[..., None]
        end_turns[:, :2] = _blend(end_turns[:, :2], turns[:, 1:3], held[:, :2])
        end_turns[:, 2:] = _blend(end_turns[:, 2:], turns[:, 4:6], held[:, 2:])

        joints = self._help_to_reach(posture, joints, goals)
        poles = None
        if trust[:, BENDS].any():
            bends = joints.take(self._limbs.bones[:, 1], axis=1)
            poles = bends + (positions[:, BENDS] - bends) * trust[:, BENDS, None]
            poles[trust[:, BENDS] == 0] = np.nan
        self._limbs.reach(posture, joints, goals, end_turns, poles)
        posture.turns[:, self._head] = turns[:, HEAD]

    def _fit_trunk(
        self, posture: Posture, positions: Floats, turns: Floats, trust: Floats
    ) -> Floats:
        """Hang the body from the head, or stand it on a tracked waist and lean it to the head."""
        if trust[:, CHEST].any():
            posture.turns[:, self._chest] = _blend(
                posture.turns[:, self._chest], turns[:, CHEST], trust[:, CHEST]
            )
        joints = self._body.joints(posture)
        to_head = positions[:, HEAD] - joints[:, self._head]
        shift = to_head + (positions[:, WAIST] - joints[:, 0] - to_head) * trust[:, WAIST, None]
        posture.offsets[:, 0] += shift
        if not trust[:, WAIST].any():
            return joints + shift[:, None]
        lean = _small_turn(joints[:, self._head] - joints[:, self._spine], to_head - shift, 1.0)
        posture.turns[:, self._upper] = lean[:, None] @ posture.turns.take(self._upper, axis=1)
        return self._body.joints(posture)

    def _plant(
        self, ankles: Floats, turns: Floats, contacts: Floats, centres: Complexes, steps: Floats
    ) -> tuple[Floats, Floats]:
        """Lock the balls of the feet, and keep ball and heel out of the floor."""
        soles = apply(turns[:, :, None], self._soles)
        balls = ankles + soles[:, :, 1]
        held = self._lock.hold(on_ground(balls), transforms.yaw_of(turns), contacts, centres, steps)
        clearance = (ankles[..., 2:] + soles[..., 2] - self._sole_heights).min(axis=2)
        balls[..., 2] -= np.minimum(clearance, clearance * held[..., 4])
        twist = transforms.yawed(held[..., 3])
        return balls + held[..., :3] - apply(twist, soles[:, :, 1]), twist @ turns

    def _shortfalls(self, joints: Floats, goals: Floats) -> Floats:
        at = joints.take(self._limbs.bones, axis=1)
        spans = length(at[:, :, 1:] - at[:, :, :2]).sum(axis=2, keepdims=True)
        way = goals - at[:, :, 0]
        past = np.sqrt(dot(way, way)) / spans - (1 - _SOFTNESS)
        return way * (past + np.sqrt(past * past + _SOFTNESS**2)) / (2 * past + 2)

    def _help_to_reach(self, posture: Posture, joints: Floats, goals: Floats) -> Floats:
        """Clavicles, then the whole body, give a little where a limb falls short."""
        short = self._shortfalls(joints, goals)
        if len(self._clavicles) == 2:
            arms = joints[:, self._roots[:2]] - joints[:, self._clavicles]
            shrug = _small_turn(arms, short[:, :2], _SHRUG)
            posture.turns[:, self._clavicles] = shrug @ posture.turns[:, self._clavicles]
            joints = self._body.joints(posture)
            short[:, :2] = self._shortfalls(joints, goals)[:, :2]
        shift = short[:, :2].sum(axis=1) * 0.7 + (short[:, 2:] * UP).sum(axis=1) * 0.8
        shift /= np.sqrt(1 + dot(shift, shift) / (_LEAN * self._body.leg_length) ** 2)
        posture.offsets[:, 0] += shift
        return joints + shift[:, None]
