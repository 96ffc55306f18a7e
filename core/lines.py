"""Messages between processes: one JSON list a line, which starts with a word."""

import json
import os
from contextlib import suppress
from typing import Any


def line(message: list[Any]) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode() + b"\n"


class Lines:
    """Reads a pipe without waiting."""

    def __init__(self, pipe: int) -> None:
        os.set_blocking(pipe, False)
        self._pipe, self._rest, self.ended = pipe, b"", False

    def read(self) -> list[Any]:
        with suppress(BlockingIOError):
            while not self.ended:
                chunk = os.read(self._pipe, 1 << 16)
                self._rest, self.ended = self._rest + chunk, not chunk
        *lines, self._rest = self._rest.split(b"\n")
        return [
            json.loads(each) for each in lines if each.startswith(b'["')
        ]  # not Blender's banner
