"""One live source, and what it drives."""

import time
from dataclasses import dataclass
from typing import Any, Protocol

from ...core.devices.capture import Feed
from ...core.motion.arrays import Floats
from ...core.motion.model import Take


class Driver(Protocol):
    """One that `is_driving` can be recorded: it has `begin_take(path)`, which gives the roles to
    record, and `solve_take(path, frame)`, which makes the action."""

    @property
    def is_driving(self) -> bool: ...

    def drive(self, rows: Take) -> None: ...

    def markers(self) -> tuple[Floats, list[bool]]:
        """Points to draw in the scene, and whether each is tracked."""

    def show_again(self) -> None: ...

    def close(self) -> None:
        """Leave the scene as it was."""


@dataclass
class Link:
    feed: Feed
    driver: Any  # a `Driver`; each tool's panel knows its own
    tick_seconds: float = 0.0  # a running mean
    rate: float = 0.0  # rows a second, of late
    _counted: int = 0
    _since: float = 0.0

    def count(self, rows: int) -> None:
        now = time.monotonic()
        self._counted += rows
        if now - self._since >= 1:
            self.rate, self._counted, self._since = self._counted / (now - self._since), 0, now
