"""What the live session asks of a source of trackers."""

from typing import Protocol

from ..motion.model import Take


class Source(Protocol):
    """Raises `DeviceError` when it cannot start or is lost."""

    name: str

    def poll(self) -> Take | None:
        """The rows that came since the last call, perhaps none. None when there will be no more."""

    def close(self) -> None:
        """Let go of the device. May be called more than once."""
