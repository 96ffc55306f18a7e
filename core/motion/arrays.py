"""Array types, and vector operations over any leading axes.

The live loop calls these on a handful of vectors, where numpy's cost is per call. So products are
one outer product and one table lookup, not a line for each component.
"""

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating]
type Complexes = NDArray[np.complexfloating]
type Ints = NDArray[np.integer]
type Bools = NDArray[np.bool_]

TINY = 1e-12
LEFT, FORWARD, UP = np.array([[1.0, 0, 0], [0, -1, 0], [0, 0, 1]])  # of a body, as Blender has it

_CROSS = np.cross(np.eye(3)[:, None], np.eye(3)).reshape(9, 3)


def bilinear(a: Floats, b: Floats, table: Floats) -> Floats:
    """The sum over i and j of a[i] * b[j] * table[i * len(b) + j]."""
    outer = a[..., :, None] * b[..., None, :]
    return (outer.reshape(-1, len(table)) @ table).reshape(*outer.shape[:-2], table.shape[1])


def cross(a: Floats, b: Floats) -> Floats:
    return bilinear(a, b, _CROSS)


def dot(a: Floats, b: Floats) -> Floats:
    """Inner product that keeps the last axis, with size 1."""
    return np.einsum("...i,...i->...", a, b)[..., None]


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors)[..., 0])


def unit(vectors: Floats) -> Floats:
    """Vectors of length 1. Zero stays zero."""
    return vectors / np.sqrt(dot(vectors, vectors) + TINY**2)


def across(vectors: Floats, axis: Floats) -> Floats:
    """The part of each vector at right angles to a unit axis."""
    return vectors - axis * dot(vectors, axis)


def apply(matrices: Floats, vectors: Floats) -> Floats:
    return np.einsum("...ij,...j->...i", matrices, vectors)


def on_ground(points: Floats) -> Complexes:
    """X and Y as one complex number, so that a turn about Z is a product."""
    return points[..., 0] + 1j * points[..., 1]


def off_ground(places: Complexes, heights: Floats | float = 0.0) -> Floats:
    """The inverse of `on_ground`."""
    points = np.empty((*np.shape(places), 3))
    points[..., 0], points[..., 1], points[..., 2] = places.real, places.imag, heights
    return points
