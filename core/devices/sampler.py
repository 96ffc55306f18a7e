"""A `Capture` in a child process, which a slow viewport cannot hold up.

The two ends talk in lines of JSON over the child's standard input and output.
"""

import os
import subprocess
import time
from collections import deque
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import numpy as np

from ..errors import DeviceError
from ..lines import Lines, line
from ..motion.model import Take
from .capture import Capture, Status
from .source import NO_ROWS, Source

_BACKLOG = 64  # lines kept for a parent that does not read; the take file gets every row


class Sampler:
    """The parent's end. The child runs `serve`, and ends when this closes or its process dies."""

    def __init__(self, child: subprocess.Popen[bytes]) -> None:
        assert child.stdin and child.stdout
        self._child, self._orders, self._lines = child, child.stdin, Lines(child.stdout.fileno())
        self.status = Status()
        self._failure: DeviceError | None = None

    def poll(self) -> Take | None:
        if self._failure:
            raise self._failure
        takes = []
        for kind, body in self._lines.read():
            if kind == "rows":
                takes.append(Take(tuple(body[0]), *map(np.array, body[1:])))
            elif kind == "status":
                self.status = Status(**body)
            else:
                self._failure = DeviceError(*body)
        if self._lines.ended and not self._failure:
            self._failure = DeviceError("The process that reads the trackers has stopped")
        return Take.joined(takes) if takes else NO_ROWS

    def tell(self, order: str, *arguments: Any) -> None:
        with suppress(OSError):  # the next poll says why the child is gone
            os.write(self._orders.fileno(), line([order, *arguments]))

    def close(self) -> None:
        with self._child:
            self._orders.close()
            try:
                self._child.wait(2)
            except subprocess.TimeoutExpired:  # a runtime that hangs
                self._child.kill()


def serve(answers: int, kind: str, options: dict[str, Any]) -> None:
    """The child's end. `answers` is the pipe to the parent."""
    with suppress(BrokenPipeError):
        try:
            source, interval = _open(kind, options)
            capture = Capture(source)
            try:
                _relay(capture, interval, answers)
            finally:
                capture.close()
        except DeviceError as error:
            os.write(answers, line(["error", [str(error), error.offer]]))


def _open(kind: str, options: dict[str, Any]) -> tuple[Source, float]:
    """The source, and the seconds between polls."""
    if kind == "face":
        from .face_sources import FaceListener

        return FaceListener(options["host"], options["port"]), 0.002
    if kind == "vmc":
        from .vmc import VMCListener

        return VMCListener(options["host"], options["port"]), 0.002
    try:
        from .openxr import OpenXR
    except (ImportError, OSError, AttributeError) as error:  # PyOpenGL fails in each of these ways
        raise DeviceError(
            f"OpenXR cannot be loaded here; it needs Windows or Linux ({error})", offer="VMC"
        ) from error
    return OpenXR(), 1 / options["rate"]


def _relay(capture: Capture, interval: float, answers: int) -> None:
    orders, told, unsent = Lines(0), None, b""
    backlog: deque[bytes] = deque(maxlen=_BACKLOG)
    os.set_blocking(answers, False)
    due = time.monotonic()
    try:
        while not orders.ended:
            for order in orders.read():
                capture.tell(*order)
            if rows := capture.poll():
                parts = rows.times, rows.positions, rows.rotations, rows.pressed
                backlog.append(line(["rows", [rows.roles, *(p.round(6).tolist() for p in parts)]]))
            if told != (told := asdict(capture.status)):
                unsent += line(["status", told])
            with suppress(BlockingIOError):
                while unsent := unsent or (backlog.popleft() if backlog else b""):
                    unsent = unsent[os.write(answers, unsent) :]
            due = max(due + interval, time.monotonic() - interval)
            time.sleep(max(due - time.monotonic(), 0))
    except DeviceError:
        os.set_blocking(answers, True)
        os.write(answers, unsent)  # so that the error starts on a line of its own
        raise
