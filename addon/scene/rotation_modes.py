"""Between quaternions and the four numbers that Blender stores for each rotation mode."""

import numpy as np

from ...core.motion import quaternions
from ...core.motion.arrays import Floats, dot, length, unit

PROPERTIES = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
_AXES = np.eye(3)


def property_of(mode: str) -> tuple[str, int]:
    """The property that holds a rotation in this mode, and its size."""
    return (PROPERTIES[mode], 4) if mode in PROPERTIES else ("rotation_euler", 3)


def to_quaternions(mode: str, values: Floats) -> Floats:
    if mode == "QUATERNION":
        return np.where(dot(values, values) > 0, unit(values), _AXES[0] @ np.eye(3, 4, 1))
    if mode == "AXIS_ANGLE":
        return quaternions.from_vector(unit(values[..., 1:]) * values[..., :1])
    (i, j, k), sign = _order(mode)
    halves = np.moveaxis(values, -1, 0)[[i, j, k]] / 2
    (c1, c2, c3), (s1, s2, s3) = np.cos(halves), np.sin(halves)
    product = np.empty(values.shape)  # of the three turns, written out
    product[..., 0] = c1 * c2 * c3 + sign * s1 * s2 * s3
    product[..., i + 1] = s1 * c2 * c3 - sign * c1 * s2 * s3
    product[..., j + 1] = c1 * s2 * c3 + sign * s1 * c2 * s3
    product[..., k + 1] = c1 * c2 * s3 - sign * s1 * s2 * c3
    return product


def _order(mode: str) -> tuple[list[int], int]:
    """An Euler mode's axes, and whether they run forward (1) or backward (-1) through XYZ."""
    axes = ["XYZ".index(letter) for letter in mode]
    return axes, 1 if (axes[1] - axes[0]) % 3 == 1 else -1


def from_quaternions(mode: str, rotations: Floats) -> Floats:
    """(frames, bones, 4) values that make no jump from frame to frame."""
    if mode not in PROPERTIES:
        return _euler(mode, rotations)
    rotations = quaternions.continuous(rotations * np.copysign(1.0, rotations[:1, :, :1]))
    return rotations if mode == "QUATERNION" else _axis_angle(rotations)


def _axis_angle(rotations: Floats) -> Floats:
    vectors = rotations[..., 1:]
    axes = quaternions.continuous(
        np.where(length(vectors)[..., None] > 1e-9, unit(vectors), _AXES[1])
    )
    angles = 2 * np.unwrap(np.arctan2(dot(vectors, axes), rotations[..., :1]), axis=0)
    return np.concatenate([angles, axes], axis=-1)


def _euler(mode: str, rotations: Floats) -> Floats:
    (i, j, k), sign = _order(mode)
    m = quaternions.to_matrix(rotations)
    first = np.arctan2(m[..., k, j], m[..., k, k])
    second = np.arctan2(-m[..., k, i], np.hypot(m[..., i, i], m[..., j, i]))
    # From what the first angle leaves, so that the three agree at gimbal lock as well.
    sine, cosine = np.sin(first), np.cos(first)
    third = np.arctan2(
        sine * m[..., i, k] - cosine * m[..., i, j], cosine * m[..., j, j] - sine * m[..., j, k]
    )
    angles = np.stack([first, second, third], axis=-1) * sign
    values = np.zeros(rotations.shape)
    values[..., [i, j, k]] = angles
    return continuous(mode, values) if len(values) > 1 else values


def continuous(mode: str, values: Floats) -> Floats:
    """The same (frames, ..., 4) rotations, without flips of sign or jumps by whole turns."""
    if mode == "QUATERNION":
        return quaternions.continuous(values)
    if mode == "AXIS_ANGLE":
        return values
    # Each rotation has a second set of angles. Swap sets wherever that makes the smaller step.
    twins = values + (np.pi, np.pi, np.pi, 0)
    twins[..., "XYZ".index(mode[1])] = np.pi - values[..., "XYZ".index(mode[1])]
    swaps = np.cos(twins[1:] - values[:-1]).sum(-1) > np.cos(values[1:] - values[:-1]).sum(-1)
    swapped = np.concatenate(
        [values[:1], np.where(swaps.cumsum(axis=0)[..., None] % 2, twins[1:], values[1:])]
    )
    return np.unwrap(swapped, axis=0)
