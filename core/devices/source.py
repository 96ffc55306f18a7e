"""What the live session asks of a source of trackers."""

from typing import Protocol

import numpy as np

from ..motion.model import Take

NO_ROWS = Take((), np.empty(0), np.empty((0, 0, 3)), np.empty((0, 0, 4)))


class Source(Protocol):
    """Raises `DeviceError` when it cannot start or is lost.

    A device with no known role goes by `controller:SERIAL` or `tracker:SERIAL`.
    """

    name: str

    def poll(self) -> Take | None:
        """The rows that came since the last call, perhaps none. None when there will be no more."""

    def pulse(self) -> None:
        """Buzz the controllers, if there is a way to."""

    def close(self) -> None:
        """Let go of the device. May be called more than once."""
