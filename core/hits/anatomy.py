"""The ragdoll's parts on a humanoid, with their shapes, masses and limits."""

from dataclasses import dataclass

import numpy as np

from ..motion import quaternions, transforms
from ..motion.arrays import FORWARD, LEFT, UP, Floats, Ints, across, length, unit
from ..motion.humanoid import Humanoid
from ..motion.model import Clip

# A part's share of the mass, its radius in leg lengths, the degrees by which it may leave the
# animation, and the share of a blow that it takes before its muscles pass the rest to the trunk.
_KINDS = {
    "hips": (0.15, 0.15, 45, 1.0),
    "spine": (0.13, 0.14, 35, 1.0),
    "chest": (0.21, 0.16, 35, 1.0),
    "head": (0.08, 0.12, 50, 0.4),
    "upper_arm": (0.03, 0.06, 75, 0.3),
    "forearm": (0.018, 0.05, 75, 0.1),
    "hand": (0.007, 0.045, 45, 0.03),
    "thigh": (0.1, 0.09, 80, 0.6),
    "shin": (0.045, 0.065, 110, 0.3),
    "foot": (0.015, 0.05, 40, 0.1),
}
_LIMBS = (("upper_arm", "forearm", "hand"), ("thigh", "shin", "foot"))
PARTS = (
    "hips",
    "spine",
    "chest",
    "head",
    *(f"{side}_{kind}" for limb in _LIMBS for side in ("left", "right") for kind in limb),
)
HIPS, CHEST, HEAD, FIRST_LEG = 0, 2, 3, 10
TWINS = [0, 1, 2, 3, 7, 8, 9, 4, 5, 6, 13, 14, 15, 10, 11, 12]
HINGES = {5: -UP, 8: UP, 11: LEFT, 14: LEFT}  # elbows and knees fold about these
MOST_BEND = np.radians(150)
MASSES, _RADII, _DEGREES, TAKEN = np.array([_KINDS[p.partition("t_")[2] or p] for p in PARTS]).T
LIMITS = np.radians(_DEGREES)


@dataclass(frozen=True)
class Shapes:
    radii: Floats
    masses: Floats  # shares of the whole


class Anatomy:
    """A *bend* is a part's rotation vector away from some pose, in the part's T-pose axes."""

    def __init__(self, body: Humanoid) -> None:
        self.body, frame = body, body.frame
        spine = frame.lineage(body.bones["chest"])
        named = body.bones | {"spine": spine[max(len(spine) // 2 - (len(spine) > 4), 1)]}
        self.bones: Ints = np.array([named[part] for part in PARTS])
        self.has_spine = bool(self.bones[1] != self.bones[CHEST])
        self.parents = [
            -1,
            HIPS,
            1,
            *(self.part_of(int(frame.parents[b])) for b in self.bones[HEAD:]),
        ]
        self.axes = transforms.orientations(body.tpose[self.bones])
        at = transforms.positions(body.tpose)[self.bones]
        ends = at[[1, 2, 3, 3, 5, 6, 6, 8, 9, 9, 11, 12, 12, 14, 15, 15]]
        ends[[HEAD, 6, 9]] += np.array([UP, 0.6 * LEFT, -0.6 * LEFT]) * 0.2 * body.leg_length
        ends[[12, 15]] = body.toes + 0.03 * body.leg_length * FORWARD
        self.joints, self.spans = at, ends - at + 1e-3 * UP

    def part_of(self, bone: int) -> int:
        """The part that carries a bone of the body's skeleton; the hips for a loose one."""
        parts = {int(b): part for part, b in enumerate(self.bones)}
        return next((parts[b] for b in self.body.skeleton.lineage(bone)[::-1] if b in parts), HIPS)

    def shapes(self, vertices: Floats | None = None, bones: Ints | None = None) -> Shapes:
        """A person's; or those of a mesh in the T-pose, whose vertices follow these bones."""
        radii = plain = _RADII * self.body.leg_length
        if vertices is not None and bones is not None:
            parts, radii = (
                np.array([self.part_of(b) for b in range(len(self.body.skeleton))])[bones],
                plain.copy(),
            )
            for part in np.flatnonzero(np.bincount(parts) > 8):
                radii[part] = np.median(
                    length(
                        across(vertices[parts == part] - self.joints[part], unit(self.spans[part]))
                    )
                )
        masses = MASSES * np.clip(radii / plain / np.median(radii / plain), 0.5, 2)
        return Shapes(radii, masses / masses.sum())

    def bent(self, clip: Clip, bends: Floats) -> Clip:
        """A copy of the clip with (frames, parts, 3) bends."""
        result, own = clip.copy(), (bends[..., None, :] @ self.axes)[..., 0, :]
        if not self.has_spine:
            own[:, CHEST] += own[:, 1]
        result.rotations[:, self.bones] = quaternions.multiply(
            clip.rotations[:, self.bones], quaternions.from_vector(own)
        )
        return result

    def bends(self, start: Clip, clip: Clip) -> Floats:
        """The inverse of `bent`."""
        turns = quaternions.multiply(
            quaternions.inverse(start.rotations[:, self.bones]), clip.rotations[:, self.bones]
        )
        bends = (quaternions.to_vector(turns)[..., None, :] @ self.axes.mT)[..., 0, :]
        bends[:, 1] *= self.has_spine
        return bends


def folds(joints: Floats) -> Floats:
    """(..., 4): how far the elbows and knees are bent, from the parts' (..., parts, 3) joints."""
    middles = np.array(list(HINGES))
    upper, lower = (
        unit(joints[..., middles + step, :] - joints[..., middles + step - 1, :]) for step in (0, 1)
    )
    return np.arccos((upper * lower).sum(axis=-1).clip(-1, 1))
