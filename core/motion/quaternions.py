"""Unit quaternions, w first, over any leading axes."""

import numpy as np

from .arrays import TINY, Floats, across, apply, bilinear, cross, dot, unit

_NUDGE = np.array(
    [1e-9, 2e-9, 3.5e-9]
)  # along no axis; gives opposed directions a plane to turn in
_CONJUGATE = np.array([1.0, -1, -1, -1])


def _product_table() -> Floats:
    table = np.zeros((4, 4, 4))
    table[0], table[:, 0] = np.eye(4), np.eye(4)
    table[1:, 1:, 0] = -np.eye(3)
    table[1:, 1:, 1:] = np.cross(np.eye(3)[:, None], np.eye(3))
    return table


_PRODUCT = _product_table()
# q v q*, as a quadratic form in q for each entry of the rotation matrix.
_MATRIX = np.einsum("ajc,cbi,b->abij", _PRODUCT, _PRODUCT, _CONJUGATE)[:, :, 1:, 1:]
_MATRIX = ((_MATRIX + _MATRIX.swapaxes(0, 1)) / 2).reshape(16, 9)
_PRODUCT = _PRODUCT.reshape(16, 4)
_ONES = np.eye(4).ravel()


def multiply(a: Floats, b: Floats) -> Floats:
    """The rotation b, then a."""
    return bilinear(a, b, _PRODUCT)


def inverse(q: Floats) -> Floats:
    return q * _CONJUGATE


def to_matrix(q: Floats) -> Floats:
    return bilinear(q, q, _MATRIX).reshape(*q.shape[:-1], 3, 3)


def from_matrix(matrices: Floats) -> Floats:
    """The entries of a rotation matrix are linear in 4 q q^T; its strongest row gives q."""
    outer = (matrices.reshape(-1, 9) @ _MATRIX.T + _ONES).reshape(-1, 4, 4)
    strongest = outer.diagonal(axis1=1, axis2=2).argmax(axis=1)
    return unit(outer[np.arange(len(outer)), strongest]).reshape(*matrices.shape[:-2], 4)


def rotate(q: Floats, vectors: Floats) -> Floats:
    return apply(to_matrix(q), vectors)


def from_vector(vectors: Floats) -> Floats:
    """The rotation about each vector by its length in radians."""
    angle = np.sqrt(dot(vectors, vectors) + TINY**2)
    return np.concatenate([np.cos(angle / 2), vectors * (np.sin(angle / 2) / angle)], axis=-1)


def to_vector(q: Floats) -> Floats:
    """Axis times angle, the short way round."""
    w, axis = q[..., :1], q[..., 1:]
    sine = np.sqrt(dot(axis, axis) + TINY**2)
    return axis * np.copysign(2 * np.arctan2(sine, np.abs(w)) / sine, w)


def about(axis: Floats, angles: Floats | float) -> Floats:
    """Rotations about a unit axis."""
    return from_vector(axis * np.asarray(angles)[..., None])


def between(a: Floats, b: Floats) -> Floats:
    """The least rotation that takes direction a to direction b; a half turn if they are opposed."""
    a = unit(a)
    halfway = unit(a + unit(b) + across(_NUDGE, a))
    return unit(np.concatenate([dot(a, halfway), cross(a, halfway)], axis=-1))


def nearest_sign(q: Floats, reference: Floats) -> Floats:
    """q or -q, whichever lies nearer the reference."""
    return q * np.copysign(1.0, dot(q, reference))


def slerp(a: Floats, b: Floats, share: Floats | float) -> Floats:
    """From a (share 0) to b (share 1) at an even pace. `share` broadcasts against (..., 1)."""
    cosine = dot(a, b)
    angle = np.arccos(np.minimum(np.abs(cosine), 1 - TINY))
    return unit(a * np.sin((1 - share) * angle) + b * np.copysign(np.sin(share * angle), cosine))


def continuous(q: Floats) -> Floats:
    """The same rotations, with no change of sign along the first axis."""
    signs = np.ones((*q.shape[:-1], 1))
    signs[1:] = np.copysign(1.0, dot(q[1:], q[:-1]))
    return q * signs.cumprod(axis=0)


def mean(q: Floats) -> Floats:
    """The average along the first axis, whatever the signs: the main axis of their spread."""
    return np.linalg.eigh(np.einsum("n...i,n...j->...ij", q, q))[1][..., -1]
