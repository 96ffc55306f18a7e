"""The ragdoll in MuJoCo. It is set up anew in each pose, so its joints read as bends from that."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..motion import quaternions
from ..motion.arrays import Floats, apply, length
from ..motion.model import Clip
from .anatomy import (
    CHEST,
    FIRST_LEG,
    HINGES,
    HIPS,
    LIMITS,
    MOST_BEND,
    PARTS,
    TAKEN,
    Anatomy,
    Shapes,
    folds,
)
from .settings import HitSettings

_LONGEST_STEP = 0.006  # seconds
_PACE, _DAMPING = 11.0, 0.55  # a muscle's natural frequency in radians a second, and damping ratio


@dataclass(frozen=True)
class Blow:
    part: int
    force: Floats  # (3,)
    frames: int  # for which it acts


def _numbers(values: Any) -> str:
    return " ".join(f"{each:.6g}" for each in np.ravel(values))


class Ragdoll:
    def __init__(
        self, anatomy: Anatomy, shapes: Shapes, settings: HitSettings, rate: float
    ) -> None:
        import mujoco

        self._mujoco, self._anatomy, self._rate = mujoco, anatomy, rate
        self._steps = int(np.ceil(1 / rate / _LONGEST_STEP))
        masses = shapes.masses / shapes.masses.sum() * settings.mass
        self._model = model = mujoco.MjModel.from_xml_string(
            f'<mujoco><compiler angle="radian"/><option timestep="{1 / rate / self._steps}" '
            'iterations="8" '
            'integrator="implicitfast"/><default><geom contype="1" conaffinity="0"/><joint '
            'armature="0.01"/></default>'
            '<worldbody><geom type="plane" size="0 0 1" contype="0" conaffinity="1"/>'
            f"{self._part(HIPS, shapes.radii, masses)}</worldbody></mujoco>"
        )
        self._data = mujoco.MjData(model)
        self._bodies = np.array([model.body(part).id for part in PARTS])
        self._joints = model.body_jntadr[self._bodies]
        self._hinges, self._hinge_axes = np.array(list(HINGES)), np.array(list(HINGES.values()))
        self._balls = np.setdiff1d(np.arange(1, len(PARTS)), self._hinges)
        places, speeds = model.jnt_qposadr[self._joints], model.jnt_dofadr[self._joints]
        self._ball_places, self._hinge_places = (
            places[self._balls, None] + np.arange(4),
            places[self._hinges],
        )
        self._ball_speeds, self._hinge_speeds = (
            speeds[self._balls, None] + np.arange(3),
            speeds[self._hinges],
        )

        # A muscle is as strong as what it moves; a leg's moves the body that stands on it.
        self._inertias = np.maximum.reduceat(model.dof_M0, model.jnt_dofadr)
        self._inertias[self._joints[FIRST_LEG:]] = 0.05 * settings.mass * anatomy.body.leg_length**2
        self._inertias[self._joints[HIPS]] = 0
        self._tone = settings.tone

    def _part(self, part: int, radii: Floats, masses: Floats) -> str:
        anatomy, radius = self._anatomy, radii[part]
        joint = f'<joint type="ball" range="0 {LIMITS[part]}"/>'
        if part in HINGES:
            joint = f'<joint axis="{_numbers(HINGES[part])}" range="0 {MOST_BEND}"/>'
        ends = np.array([0 * anatomy.spans[part], anatomy.spans[part]])
        if PARTS[part].endswith("foot"):  # its sole lies on the floor
            ends[:, 2] = radius - anatomy.joints[part, 2] + anatomy.body.hover
        elif PARTS[part].endswith("shin"):
            ends[1] *= max(1 - radius / length(ends[1]), 0.3)
        place = anatomy.joints[part] - anatomy.joints[max(anatomy.parents[part], 0)]
        below = (
            self._part(each, radii, masses)
            for each, above in enumerate(anatomy.parents)
            if above == part
        )
        return (
            f'<body name="{PARTS[part]}" '
            f'pos="{_numbers(place)}">{joint if part else "<freejoint/>"}'
            f'<geom type="capsule" fromto="{_numbers(ends)}" size="{radius}" '
            f'mass="{masses[part]}"/>'
            f"{''.join(below)}</body>"
        )

    def set_up(self, poses: Clip, *, limp: bool = False) -> None:
        """In the second of two poses that are a frame apart, moving as they do."""
        anatomy, model = self._anatomy, self._model
        posture, parents = anatomy.body.posture(poses), anatomy.parents[1:]
        turns, joints = (
            posture.turns[:, anatomy.bones],
            anatomy.body.joints(posture)[:, anatomy.bones],
        )
        local = turns.copy()
        local[:, 1:] = turns[:, parents].mT @ turns[:, 1:]
        rotations = quaternions.from_matrix(local)
        model.body_quat[self._bodies[1:]] = rotations[1, 1:]
        model.body_pos[self._bodies[1:]] = apply(
            turns[1, parents].mT, joints[1, 1:] - joints[1, parents]
        )
        folded = folds(joints[1])
        model.jnt_range[self._joints[self._hinges]] = np.column_stack(
            [-folded - 1e-3, np.maximum(MOST_BEND - folded, 1e-3)]
        )
        self._limp, pace = limp, _PACE * np.sqrt(self._tone)
        model.jnt_stiffness[:] = self._inertias * (pace * (0.15 if limp else 1)) ** 2
        model.dof_damping[:] = (2 * _DAMPING * pace * (0.3 if limp else 1) * self._inertias)[
            model.dof_jntid
        ]

        spins = quaternions.to_vector(
            quaternions.multiply(quaternions.inverse(rotations[0]), rotations[1])
        )
        self._places, self._speeds = model.qpos0.copy(), np.zeros(model.nv)
        self._places[:3], self._places[3:7] = joints[1, HIPS], rotations[1, HIPS]
        self._speeds[:3], self._speeds[3:6] = joints[1, HIPS] - joints[0, HIPS], spins[HIPS]
        self._speeds[self._ball_speeds] = spins[self._balls]
        self._speeds[self._hinge_speeds] = (spins[self._hinges] * self._hinge_axes).sum(axis=1)
        self._speeds = (self._speeds * self._rate).clip(-15, 15)

    def run(self, frames: int, blow: Blow | None) -> tuple[Floats, Floats]:
        """For the start and each frame after it: each part's bend as a quaternion, and the hips'
        way."""
        mujoco, model, data = self._mujoco, self._model, self._data
        mujoco.mj_resetData(model, data)
        data.qpos[:], data.qvel[:] = self._places, self._speeds
        if blow:
            data.xfrc_applied[self._bodies[blow.part], :3] = blow.force * TAKEN[blow.part]
            trunk = self._bodies[CHEST if blow.part < FIRST_LEG else HIPS]
            data.xfrc_applied[trunk, :3] += blow.force * (1 - TAKEN[blow.part])
            if self._limp:  # all of it above the waist would throw a somersault
                data.xfrc_applied[:] /= 2
                data.xfrc_applied[self._bodies[HIPS], :3] += blow.force / 2
        states = np.tile(self._places, (frames + 1, 1))
        for frame in range(1, frames + 1):
            mujoco.mj_step(model, data, self._steps)
            states[frame] = data.qpos
            if blow and frame == blow.frames:
                data.xfrc_applied[:] = 0
        bends = np.empty((len(states), len(PARTS), 4))
        bends[:, HIPS] = quaternions.multiply(quaternions.inverse(states[:1, 3:7]), states[:, 3:7])
        bends[:, self._balls] = states[:, self._ball_places]
        bends[:, self._hinges] = quaternions.about(self._hinge_axes, states[:, self._hinge_places])
        return bends, states[:, :3] - states[0, :3]

    def effect(self, frames: int, blow: Blow) -> tuple[Floats, Floats]:
        """What the blow adds to what the body would have done anyway: bends, and the hips' way."""
        (struck, pushed), (spared, way) = self.run(frames, blow), self.run(frames, None)
        return quaternions.to_vector(
            quaternions.multiply(quaternions.inverse(spared), struck)
        ), pushed - way
