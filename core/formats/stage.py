"""Between OpenXR's stage space (Y up) and the core's (Z up)."""

import numpy as np

from ..motion import quaternions, transforms
from ..motion.arrays import LEFT, Floats, length
from ..motion.model import Take

_TIP_UP = quaternions.about(LEFT, np.pi / 2)
_AXES = quaternions.to_matrix(_TIP_UP).round()
FLIP_Z = np.array([1, 1, -1, -1, -1, 1, 1])  # of a pose, to or from left-handed axes like Unity's
_FARTHEST = 1000.0  # metres; beyond it a position is garbage


def from_stage(
    roles: tuple[str, ...], times: Floats, poses: Floats, controls: Floats | None = None
) -> Take:
    """From (rows, roles, 7) positions and xyzw quaternions. What is no pose becomes a gap."""
    poses = np.where(np.abs(poses) < _FARTHEST, poses, np.nan)
    sizes = length(poses[..., 3:])
    usable = (sizes > 0.5) & (sizes < 2) & np.isfinite(poses).all(axis=-1)
    poses[~usable] = np.nan
    rotations = poses[..., [6, 3, 4, 5]] / np.where(usable, sizes, 1)[..., None]
    return Take(
        roles,
        times,
        poses[..., :3] @ _AXES.T,
        quaternions.multiply(_TIP_UP, rotations),
        None if controls is None else np.nan_to_num(controls).clip(-1, 1),
    )


def frame_from_stage(pose: Floats) -> Floats:
    """The pose of one stage in another, as a 4x4 transform between the core's spaces."""
    return transforms.compose(_AXES @ pose[:3], np.append(pose[6], _AXES @ pose[3:6]))


def to_stage(take: Take) -> Floats:
    """The inverse of `from_stage`."""
    rotations = quaternions.multiply(quaternions.inverse(_TIP_UP), take.rotations)
    return np.concatenate([take.positions @ _AXES, rotations[..., [1, 2, 3, 0]]], axis=-1)
