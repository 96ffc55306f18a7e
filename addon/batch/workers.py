"""Worker processes that run one command after another, here or on a Dask cluster."""

import contextlib
import importlib
import io
import json
import os
import subprocess
import sys
import time
import traceback
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ...core.errors import SettingError
from ...core.lines import Lines, line
from ..children import launch
from .tasks import Task

type Ending = tuple[Task, str]  # with the error, or an empty text
_PAUSE = 0.01
_idle: list["Worker"] = []  # on a cluster's machine


def serve(answers: int) -> None:
    """The worker's end."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the other cores have workers of their own
    from ..cli import main

    for order in sys.stdin.buffer:
        home, *arguments = json.loads(order)
        os.chdir(home)
        with (
            contextlib.redirect_stdout(io.StringIO()),
            contextlib.redirect_stderr(io.StringIO()) as errors,
        ):
            try:
                failed = main(arguments)
            except Exception:
                failed = 1
                traceback.print_exc()
        last = ["", *errors.getvalue().strip().splitlines()][-1].removeprefix("posewright: ")
        os.write(answers, line(["ended", (last or "It failed") if failed else ""]))


class Worker:
    """A crash or a timeout costs one task. The next gets a new process."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, task: Task, home: Path) -> None:
        if self._process is None:
            self._process = launch(serve)
            self._lines = Lines(self._process.stdout.fileno())
        self.task, self._deadline = task, time.monotonic() + task.timeout
        with contextlib.suppress(OSError):  # `poll` says that it is gone
            os.write(self._process.stdin.fileno(), line([str(home), *task.arguments]))

    def poll(self) -> str | None:
        """The error or an empty text, once the task has ended."""
        for _, error in self._lines.read():
            return error
        if not self._lines.ended and time.monotonic() < self._deadline:
            return None
        self.close()
        return (
            "Its worker crashed" if self._lines.ended else f"It took over {self.task.timeout:g} s"
        )

    def close(self) -> None:
        if self._process:
            with self._process:
                self._process.kill()
        self._process = None


def run_here(tasks: Sequence[Task], home: Path, count: int) -> Iterator[Ending | None]:
    """Each task's ending, and None while there is none."""
    waiting, workers = list(tasks)[::-1], [Worker() for _ in range(count)]
    busy: list[Worker] = []
    try:
        while waiting or busy:
            for worker in [each for each in workers if each not in busy][: len(waiting)]:
                worker.start(waiting.pop(), home)
                busy.append(worker)
            time.sleep(_PAUSE)
            yield None
            for worker in list(busy):
                if (error := worker.poll()) is not None:
                    busy.remove(worker)
                    yield worker.task, error
    finally:
        for worker in workers:
            worker.close()


def _run_there(task: Task, home: Path) -> str:
    """Blender wants a main thread, so a cluster's worker has processes of its own too."""
    try:
        worker = _idle.pop()
    except IndexError:
        worker = Worker()
    worker.start(task, home)
    while (error := worker.poll()) is None:
        time.sleep(_PAUSE)
    _idle.append(worker)
    return error


def run_on_cluster(tasks: Sequence[Task], home: Path, address: str) -> Iterator[Ending | None]:
    """Its machines need Posewright, and the same paths to the files."""
    try:
        dask: Any = importlib.import_module("distributed")
        client = dask.Client(address, timeout=10)
    except ImportError as error:
        raise SettingError("A scheduler needs Dask. Run: pip install distributed") from error
    except (OSError, ValueError) as error:
        raise SettingError(f"No scheduler answers at {address}") from error
    with client:
        futures = {client.submit(_run_there, task, home, pure=False): task for task in tasks}
        for future in dask.as_completed(futures):
            yield (
                futures[future],
                future.result()
                if future.status == "finished"
                else f"Its worker was lost ({future.status})",
            )
