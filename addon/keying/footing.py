"""Keeps planted feet planted, by bending the fitted legs a little."""

import numpy as np

from ...core.keyposes.spline import Fitter
from ...core.motion import quaternions, transforms
from ...core.motion.arrays import Bools, Floats, Ints, apply, cross
from ...core.motion.contacts import planted
from ...core.motion.kinematics import tails, to_world
from ...core.motion.model import Skeleton
from ..scene import rotation_modes
from ..scene.posing import Posing
from ..scene.rig import ROTATION, WIDTH

_FEET = 0.12  # of the body's size: bones that come this near the floor are feet
_PLANTED_WEIGHT = 20.0
_DAMPING = 0.03  # of the body's size; a straight knee cannot push, however far it turns
_BLOCK = 1024


def find_contacts(skeleton: Skeleton, tips: Floats, rate: float) -> Bools:
    """(frames, bones): which bones' tails, given as `tips`, rest on the floor."""
    size = float(np.median(np.ptp(tips, axis=1).max(axis=1)))
    lows = np.percentile(tips[..., 2], 5, axis=0)
    depths = np.array([len(skeleton.lineage(bone)) for bone in range(len(skeleton))])
    feet = np.flatnonzero((lows < lows.min() + _FEET * size) & (depths > 2))
    contacts = np.zeros(tips.shape[:2], dtype=bool)
    if len(feet):
        contacts[:, feet] = planted(tips[:, feet], rate, size)
    return contacts


class Footing:
    """One Gauss-Newton step on the legs' rotation channels.

    Each foot's miss is fitted with the same keys, leaning on the frames where it is planted. The
    legs then take that much back, which moves the error that must remain into the swing.
    """

    def __init__(self, posing: Posing, tips: Floats, contacts: Bools, fitted: Bools) -> None:
        """`fitted` says which of the posing's channels may change."""
        skeleton = posing.rig.skeleton
        self._posing, self._size = posing, float(np.ptp(tips[0], axis=0).max())
        self._feet = np.flatnonzero(contacts.any(axis=0))
        self._tips, self._contacts = tips[:, self._feet], contacts[:, self._feet]
        trunk = skeleton.lineage(int(tips[..., 2].mean(axis=0).argmax()))
        legs = np.setdiff1d(skeleton.carrying(self._feet), trunk)
        bones, parts = np.divmod(posing.columns, WIDTH)
        turning = (parts >= ROTATION.start) & (parts < ROTATION.stop)
        self.channels: Ints = np.flatnonzero(np.isin(bones, legs) & turning & fitted)
        self._bones, self._parts = bones[self.channels], parts[self.channels] - ROTATION.start
        self._moves = np.array(
            [np.isin(self._bones, skeleton.lineage(foot)) for foot in self._feet]
        )
        self._needed = skeleton.carrying(self._feet)
        self._legs = skeleton.subset(self._needed)

    def correction(self, fitter: Fitter, values: Floats) -> Floats:
        """For the posing's (frames, used) values: a change to each of `channels`."""
        blocks = [slice(start, start + _BLOCK) for start in range(0, len(values), _BLOCK)]
        world = np.concatenate(
            [to_world(self._legs, self._posing.clip(values[b])[:, self._needed]) for b in blocks]
        )
        tips = tails(self._legs, world)[:, np.searchsorted(self._needed, self._feet)]
        wanted = self._tips - tips
        for foot, contact in enumerate(self._contacts.T):
            leaning = fitter.leaning_on(contact, _PLANTED_WEIGHT)
            wanted[:, foot] = leaning.evaluate(leaning.fit(wanted[:, foot]))
        return np.concatenate([self._step(values[b], world[b], tips[b], wanted[b]) for b in blocks])

    def _step(self, values: Floats, world: Floats, tips: Floats, wanted: Floats) -> Floats:
        bones = world[:, np.searchsorted(self._needed, self._bones)]
        axes = apply(transforms.orientations(bones), self._axes(values))
        levers = tips[:, :, None] - transforms.positions(bones)[:, None]
        effects = (cross(axes[:, None], levers) * self._moves[..., None]).mT
        effects = effects.reshape(len(values), -1, len(self.channels))
        damped = effects.mT @ effects + np.eye(len(self.channels)) * (_DAMPING * self._size) ** 2
        return np.linalg.solve(damped, effects.mT @ wanted.reshape(len(values), -1, 1))[..., 0]

    def _axes(self, values: Floats) -> Floats:
        """(frames, channels, 3): how a unit of each channel turns its bone, in the bone's space."""
        rotations = self._posing.rows(values)[:, self._bones, ROTATION]
        nudged = rotations + 1e-5 * np.eye(4)[self._parts]
        modes, axes = np.array(self._posing.modes)[self._bones], np.empty((*rotations.shape[:2], 3))
        for mode in set(modes):
            before, after = (
                rotation_modes.to_quaternions(mode, each[:, modes == mode])
                for each in (rotations, nudged)
            )
            axes[:, modes == mode] = (
                quaternions.to_vector(quaternions.multiply(quaternions.inverse(before), after))
                / 1e-5
            )
        return axes
