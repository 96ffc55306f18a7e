"""Bones that do not simply follow their parent: Inherit Rotation and Inherit Scale."""

from dataclasses import dataclass

import numpy as np

from ...core.motion.arrays import TINY, Floats, across, length, unit


@dataclass(frozen=True)
class Inheritance:
    """What one bone takes from its parent. All matrices are 3x3, in the armature's space."""

    rotation: bool
    scale: str
    parent_rest: Floats
    offset: Floats  # the bone's rest rotation in its parent

    def frame(self, parent: Floats) -> tuple[Floats, Floats]:
        """Given the posed parent: what acts after the bone's own channels, and a scale before."""
        sizes = length(parent.mT)
        volume = np.abs(np.linalg.det(parent))[:, None]
        unsheared_sizes = sizes * np.cbrt(volume / (sizes.prod(axis=1, keepdims=True) + TINY))
        own_scale = np.ones_like(sizes)
        if not self.rotation:
            kept = {"FULL": sizes, "FIX_SHEAR": unsheared_sizes}.get(self.scale, own_scale)
            base = self.parent_rest * kept[:, None]
            if self.scale == "ALIGNED":
                own_scale = unsheared_sizes
        elif self.scale in ("FULL", "FIX_SHEAR"):
            base = parent
        else:
            straight = parent if self.scale == "NONE_LEGACY" else _unsheared(parent)
            base = unit(straight.mT).mT
            if self.scale == "ALIGNED":
                own_scale = length(straight.mT)
        if self.scale == "AVERAGE":
            base = base * np.cbrt(volume)[:, None]
        frame = base @ self.offset
        return _unsheared(frame) if self.scale == "FIX_SHEAR" else frame, own_scale


def _unsheared(matrices: Floats) -> Floats:
    """Keep Y and the volume; X and Z part or close by equal angles until they are square."""
    y = matrices[..., 1]
    x, z = (across(matrices[..., axis], unit(y)) for axis in (0, 2))
    middle, apart = unit(unit(x) + unit(z)), unit(unit(x) - unit(z))
    shrink = np.sqrt(length(np.cross(unit(x), unit(z))) / 2)
    square_x = (middle + apart) * (length(x) * shrink)[..., None]
    square_z = (middle - apart) * (length(z) * shrink)[..., None]
    return np.stack([square_x, y, square_z], axis=-1)
