"""A recorded take as a live source."""

import time
from collections.abc import Callable

import numpy as np

from ..motion.model import Take

_MOST_ROWS = 32  # a poll; after a longer stall the replay falls behind the clock instead


class Replay:
    """Hands out a take's rows as their times come."""

    def __init__(self, take: Take, name: str, clock: Callable[[], float] = time.monotonic) -> None:
        self.name = name
        self._take, self._clock = take, clock
        self._next = 0
        self._start: float | None = None

    def poll(self) -> Take | None:
        times = self._take.times
        if self._next == len(times):
            return None
        now = self._clock()
        if self._start is None:
            self._start = now - times[0]
        first = self._next
        self._next = max(int(np.searchsorted(times, now - self._start + 1e-6, side="right")), first)
        if self._next > first + _MOST_ROWS:
            self._next = first + _MOST_ROWS
            self._start = now - times[self._next - 1]
        return self._take[first : self._next]

    def pulse(self) -> None:
        """A recording has no one to tell."""

    def close(self) -> None:
        self._next = len(self._take)
