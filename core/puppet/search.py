"""The library pose nearest the trackers, after the best turn and slide on the floor."""

import numpy as np

from ..motion.arrays import Bools, Complexes, Floats, Ints, on_ground


class PoseSearch:
    """Exact least squares over all poses at once.

    With the floor as the complex plane, a pose's joints a and centred targets t, the best turn is
    the angle of <a, t>, and what remains is |a|^2 - |sum a|^2 / k - 2 |<a, t>|, plus the squared
    differences in height. Terms that are the same for every pose are left until one is chosen.
    """

    def __init__(self, joints: Floats) -> None:
        """`joints` is (poses, roles, 3)."""
        self._places = np.ascontiguousarray(on_ground(joints).T)
        self._terms = np.concatenate(
            [(joints**2).sum(axis=-1), -2 * joints[..., 2]], axis=1
        ).T.copy()

    def __call__(
        self, targets: Floats, seen: Bools, barred: Bools | None = None
    ) -> tuple[Ints, Complexes, Floats, Floats]:
        """For (rows, roles, 3) targets: the pose, its slide, its turn before that, and its miss.

        `barred` is (rows, poses).
        """
        weights = seen.astype(float)
        count = weights.sum(axis=1, keepdims=True)
        places = on_ground(targets) * weights
        centres = places.sum(axis=1, keepdims=True) / count
        overlaps = (places - centres * weights).conj() @ self._places
        sums = weights @ self._places
        costs = np.concatenate([weights, weights * targets[..., 2]], axis=1) @ self._terms
        costs -= (sums.real**2 + sums.imag**2) / count + 2 * np.abs(overlaps)
        best = (costs if barred is None else costs + 1e6 * barred).argmin(axis=1)
        rows = np.arange(len(best))
        yaws = -np.angle(overlaps[rows, best])
        slides = centres[:, 0] - np.exp(1j * yaws) * sums[rows, best] / count[:, 0]
        own = (weights * (np.abs(places - centres) ** 2 + targets[..., 2] ** 2)).sum(axis=1)
        return best, slides, yaws, np.sqrt(np.abs(costs[rows, best] + own))
