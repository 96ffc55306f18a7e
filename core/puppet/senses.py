"""What the guided solver is told: the trackers now and a moment ago, whichever way they face."""

import numpy as np

from ..motion import transforms
from ..motion.arrays import Floats, Ints, on_ground
from ..motion.humanoid import Humanoid
from .roles import WAIST

LAGS = np.array([0.0, 0.067, 0.167, 0.3, 0.5, 0.8])  # seconds
LAGS_BOTH_WAYS = np.append(LAGS, -LAGS[1:-1])
_TURN_WEIGHT = 0.15  # of a direction, beside a position in leg lengths


def readings(positions: Floats, turns: Floats) -> Floats:
    """(rows, trackers, 3, 3): each tracker's place, and where its left and its back point."""
    stacked = turns.mT[..., [0, 0, 1], :]
    stacked[..., 0, :] = positions
    return stacked


class Senses:
    """For one set of trackers: head and hands, then any others in the order of the roles."""

    def __init__(self, body: Humanoid, roles: Ints, lags: Floats = LAGS) -> None:
        self.roles, self.lags, self._arm = roles, lags, body.arm_length
        self._has_waist = WAIST in roles
        self._scales = np.array([1 / body.leg_length, _TURN_WEIGHT, _TURN_WEIGHT])[:, None]

    def __call__(self, past: Floats, trust: Floats) -> tuple[Floats, Floats, Floats]:
        """From (rows, lags, trackers, 3, 3) readings and (rows, trackers) trust in them, 0 to 1.

        Gives the features, and the origin and the 3x3 turn of the space that they are in.
        """
        now = past[:, 0]
        hands = on_ground(now[:, 1, 0] - now[:, 2, 0]) * (trust[:, 1] * trust[:, 2])
        left = on_ground(now[:, 0, 1]) + 0.7 * hands / (np.abs(hands) + 0.3 * self._arm)
        if self._has_waist:
            left += 5 * on_ground(now[:, 3, 1]) * trust[:, 3]
        facing, origin = transforms.yawed(np.angle(left)), now[:, 0, 0] * (1, 1, 0)

        local = past.copy()
        local[:, 1:] -= past[:, :1]  # what has changed says more than what was
        local[:, 0, 1:, 0] -= now[:, :1, 0] * (1, 1, 0.5)
        local[:, 0, 0, 0] -= origin
        local *= (trust[:, None, :, None, None] * self._scales).astype(local.dtype)
        features = local.reshape(len(past), -1, 3) @ facing.astype(local.dtype)
        return np.hstack([features.reshape(len(past), -1), trust], dtype=np.float32), origin, facing


def recalled(wanted: Floats, times: Floats, stored: Floats) -> Floats:
    """The stored readings at the wanted times. Beyond either end they stand still."""
    places = np.interp(wanted, times, np.arange(len(times), dtype=float))
    before = places.astype(int)
    earlier, later = stored[before], stored[np.minimum(before + 1, len(times) - 1)]
    return earlier + (later - earlier) * (places - before)[..., None, None, None]


class Memory:
    """The last second of readings. Before the first, the performer is taken to have stood still."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._times: Floats = np.empty(0)
        self._readings: Floats = np.empty(0)
        self._count = 0

    def recall(self, times: Floats, new: Floats) -> Floats:
        """Store the next rows, and give (rows, lags, ...) readings for them."""
        if self._count + len(new) > len(self._times):
            self._make_room(new)
        stored = slice(self._count, self._count + len(new))
        self._times[stored], self._readings[stored], self._count = times, new, stored.stop
        return recalled(times[:, None] - LAGS, self._times[: self._count], self._readings)

    def _make_room(self, new: Floats) -> None:
        times = self._times[: self._count]
        first = max(int(np.searchsorted(times, times[-1] - LAGS[-1])) - 1, 0) if len(times) else 0
        kept = self._readings[first : self._count].reshape(-1, *new.shape[1:])
        room = len(new) + 512
        self._times = np.append(times[first:], np.zeros(room))
        self._readings = np.concatenate([kept, np.zeros((room, *new.shape[1:]))])
        self._count = len(kept)
