"""One live source, and what it drives."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from ...core.devices.capture import Feed
from ...core.motion.arrays import Floats
from ...core.motion.model import Take
from ...core.work import Work


class Driver(Protocol):
    @property
    def is_driving(self) -> bool: ...

    def drive(self, rows: Take) -> None: ...

    def begin_take(self, path: Path) -> list[str]:
        """Get ready to record, and give the roles to record."""

    def solve_take(self, path: Path, start: int) -> Work[Any]:
        """A recorded take as a new action, from this frame on."""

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
