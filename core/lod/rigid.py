"""The rigid step that brings weighted points nearest their goals."""

import numpy as np

from ..motion import quaternions
from ..motion.arrays import Floats, apply, dot

_TWIST = np.cross(np.eye(3)[None], np.eye(3)[:, None]).reshape(9, 3)


def torque(crossed: Floats) -> Floats:
    """From the sum of outer products of each point's pull and its place."""
    return crossed.reshape(*crossed.shape[:-2], 9) @ _TWIST


class Bodies:
    """Point sets, given by their (..., 4, 4) second moments at rest.

    The best rotation is the polar factor of the covariance of points and goals. Steps of `wanted`
    and `moved` lead there from a near start, at a tenth of the cost of a decomposition.
    """

    def __init__(self, moments: Floats) -> None:
        self._masses = moments[..., 3, 3:] + 1e-30
        self._centres = moments[..., 3] / self._masses
        spread = (moments - self._centres[..., None] * moments[..., None, 3, :])[..., :3, :3]
        size = np.trace(spread, axis1=-2, axis2=-1)[..., None, None]
        self._yielding = np.linalg.inv((1.01 * size + 1e-20) * np.eye(3) - spread)

    def wanted(self, moves: Floats, pulls: Floats) -> Floats:
        """(..., 2, 3): a turn about the centre, and a shift.

        `pulls` is the (..., 3, 4) sum of each point's way to its goal times its place at rest.
        """
        turns = moves[..., :3, :3]
        about_centre = pulls[..., :3] - pulls[..., 3:] * self._centres[..., None, :3]
        own = apply(turns.mT, torque(about_centre @ turns.mT))
        growth = np.einsum("...ij,...ij->...j", turns, turns).max(axis=-1, keepdims=True)
        turn = apply(turns, apply(self._yielding, own)) / (growth**2 + 1e-12)
        return np.stack(
            [turn / np.sqrt(1 + dot(turn, turn)), pulls[..., 3] / self._masses], axis=-2
        )

    def moved(self, moves: Floats, steps: Floats) -> Floats:
        result = moves.copy()
        turn = quaternions.to_matrix(quaternions.from_vector(steps[..., 0, :]))
        result[..., :3, :3] = turn @ moves[..., :3, :3]
        result[..., :3, 3] += steps[..., 1, :] + apply(
            (moves - result)[..., :3, :3], self._centres[..., :3]
        )
        return result
