"""Smoothing that hides a change of source, at any rate."""

import numpy as np

from .arrays import Floats


def eased(share: Floats) -> Floats:
    """From 0 to 1 and no further, starting and ending at rest."""
    share = np.clip(share, 0, 1)
    return share * share * (3 - 2 * share)


def decayed(gap: Floats, speed: Floats, lag: Floats | float, seconds: Floats | float) -> Floats:
    """What a critically damped spring leaves of a gap that changes at this speed:
    inertialisation."""
    return (gap + (speed + gap * (2 / lag)) * seconds) * np.exp(seconds * (-2 / lag))


class Follower:
    """Follows a vector as a critically damped spring does: no overshoot, and no jump in speed."""

    def __init__(self, lag: Floats | float) -> None:
        """`lag`: the seconds by which it trails a steady change, for all numbers or for each."""
        self._pace = 2 / np.asarray(lag)
        self._state: tuple[Floats, Floats] | None = None

    def reset(self) -> None:
        """Start on the next goal."""
        self._state = None

    def follow(self, goals: Floats, steps: Floats) -> Floats:
        """The vector at each of the next rows. `steps` are the seconds since the row before."""
        near, far = self._state or (goals[0], goals[0])
        result = np.empty_like(goals)
        for row, step in enumerate(steps.tolist()):
            elapsed = self._pace * step
            kept = np.exp(-elapsed)
            behind = near - goals[row]
            far = result[row] = goals[row] + kept * (far - goals[row] + elapsed * behind)
            near = goals[row] + kept * behind
        self._state = near, far
        return result
