"""A pose as a list of 3-vectors, which a network can predict and a spring can blend."""

import numpy as np

from ..motion import transforms
from ..motion.arrays import Floats, length
from ..motion.bone_map import LIMBS
from ..motion.humanoid import Humanoid
from ..motion.posture import Posture

HIPS, FEET, POINTS = 0, slice(1, 3), slice(0, 3)


class Sketcher:
    """A sketch is the hips and both ankles, in leg lengths, then two axes of each bone's turn.

    The first axis runs along the bone, so a sketch's distance from another is that of their joints.
    """

    def __init__(self, body: Humanoid) -> None:
        self._body, count = body, len(body.frame)
        self._points = [0, *(body.bones[limb[2]] for limb in LIMBS[2:])]
        at = body.joints(body.rest)[0]
        carried = body.lineages - np.eye(count)
        along = carried.T @ at - carried.sum(axis=0)[:, None] * at
        along[length(along) < 1e-6] = (0, -1, 0)
        aside = np.where(
            np.abs(along[:, :1]) > 0.7 * length(along)[:, None], (0.0, 0, 1), (1.0, 0, 0)
        )
        self._axes = transforms.axes(along, aside)
        steps = length(body.rest.offsets[0]) / body.leg_length
        reaches = np.array(
            [steps[body.frame.children(bone)].max(initial=0) for bone in range(count)]
        )
        self.weights: Floats = np.concatenate(
            [[1, 1.5, 1.5], np.outer(reaches * 1.5 + 0.06, (1, 0.4)).ravel()]
        )

    def sketch(self, posture: Posture, joints: Floats) -> Floats:
        """(frames, vectors, 3)."""
        axes = (posture.turns @ self._axes[..., 1:]).mT.reshape(len(posture), -1, 3)
        return np.concatenate([joints[:, self._points] / self._body.leg_length, axes], axis=1)

    def turns(self, sketches: Floats) -> Floats:
        return transforms.axes(sketches[:, 3::2], sketches[:, 4::2]) @ self._axes.mT

    def heading(self, sketches: Floats) -> Floats:
        """The hips' turn about the vertical."""
        return transforms.yaw_of(transforms.axes(sketches[:, 3], sketches[:, 4]) @ self._axes[0].T)
