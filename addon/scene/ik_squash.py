"""Rigify's IK shortens a limb by up to 4% as it bends, which moves a knee by centimetres."""

from collections.abc import Callable

import numpy as np

from ...core.motion import transforms
from ...core.motion.arrays import Floats, length, unit
from ...core.motion.bone_map import LIMBS
from ...core.motion.humanoid import Humanoid
from ...core.motion.kinematics import from_world, heads, to_world
from ...core.motion.model import Clip

# Of a limb's length. It stretches before it straightens, so the last reaches lie beyond it.
_REACHES = np.append(np.cos(np.linspace(1.45, 0.04, 24)), 1 + np.arange(1, 7) * 0.005)


class Squash:
    """Measured once on the rig, and made up for by scaling the limb's first IK control."""

    def __init__(self, body: Humanoid, shown: Callable[[Clip], Floats]) -> None:
        """`shown` gives the heads that Blender shows for a clip of `body.rig`."""
        self._skeleton = skeleton = body.rig
        self._limbs = limbs = np.array([[body.bone_map[part] for part in limb] for limb in LIMBS])
        world = to_world(skeleton, skeleton.rest).repeat(len(_REACHES), axis=0)
        at = transforms.positions(world)[:, limbs]
        spans = length(np.diff(at, axis=2)).sum(axis=2)
        reaches = _REACHES[:, None] * spans
        transforms.positions(world)[:, limbs[:, 2]] = (
            at[:, :, 0] + unit(at[:, :, 2] - at[:, :, 0]) * reaches[..., None]
        )
        self._scales = spans / length(
            np.diff(shown(from_world(skeleton, world))[:, limbs], axis=2)
        ).sum(axis=2)
        self._reaches = np.maximum.accumulate(reaches * self._scales)

    def scales(self, clip: Clip) -> Floats:
        """(frames, 4)."""
        at = heads(self._skeleton, clip)[:, self._limbs]
        limbs = zip(
            length(at[:, :, 2] - at[:, :, 0]).T, self._reaches.T, self._scales.T, strict=True
        )
        return np.column_stack([np.interp(*limb) for limb in limbs])
