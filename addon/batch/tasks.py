"""A jobs file, and the tasks that each job stands for."""

import os
import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core.errors import FileError
from .ledger import Ledger

type Job = dict[str, Any]
_KINDS: dict[str, Any] = {
    "command": str,
    "inputs": str | list,
    "output": str,
    "suffix": str,
    "arguments": list,
    "timeout": int | float,
}
_INPUT = "{input}"
_MOST_BYTES = 1 << 20


@dataclass(frozen=True)
class Task:
    source: Path
    output: Path
    arguments: list[str]  # the whole command line, for the jobs file's folder
    timeout: float
    stamp: list[Any]  # changes when the task or any file that it names does


def read_jobs(path: Path, commands: set[str]) -> list[Job]:
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise FileError(f"{path.name} is larger than 1 MB")
        jobs = tomllib.loads(path.read_text(encoding="utf-8-sig")).get("job")
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}") from error
    except ValueError as error:
        raise FileError(f"{path.name} is not TOML in UTF-8: {error}") from error
    if not (isinstance(jobs, list) and all(isinstance(job, dict) for job in jobs)):
        raise FileError(f"{path.name} has no [[job]]")
    for number, job in enumerate(jobs, 1):
        for key in ("command", "inputs", "output", *job):
            if key not in _KINDS or not isinstance(job.get(key), _KINDS[key]):
                fault = (
                    "is missing or of the wrong kind"
                    if key in _KINDS
                    else f"is none of {', '.join(_KINDS)}"
                )
                raise FileError(f'{path.name}, job {number}: "{key}" {fault}')
        if not job.get("timeout", 1) > 0 or set(job.get("suffix", "")) & set("/\\"):
            raise FileError(
                f'{path.name}, job {number}: "timeout" must be above 0, and "suffix" like ".glb"'
            )
        job["command"] = job["command"].strip().lower()
        if job["command"] not in commands:
            known = ", ".join(sorted(commands))
            raise FileError(f'{path.name}, job {number}: "{job["command"]}" is none of {known}')
    return jobs


class Batch:
    """A job's tasks are worked out when its turn comes, so it can read what the last one wrote."""

    def __init__(self, path: Path, commands: set[str]) -> None:
        self.jobs, self.home = read_jobs(path, commands), path.resolve().parent
        self._ledgers = {folder: Ledger(folder) for folder in map(self._folder, self.jobs)}
        self._taken: dict[str, str] = {}  # by `_key`: what a file is, for a message
        made = {output for ledger in self._ledgers.values() for output in ledger.commands}
        for job in self.jobs:  # no job may replace what a later one is to read
            matches = (each for pattern in _patterns(job) for each in self._matches(pattern))
            self._spare({*matches, *self._named(job)} - made)

    def ledger_of(self, job: Job) -> Ledger:
        return self._ledgers[self._folder(job)]

    def tasks_of(self, job: Job) -> list[Task]:
        """Refuses outputs that would replace an input or each other."""
        ledger, named, tasks = self.ledger_of(job), self._named(job), dict[Path, Task]()
        marks = [_mark(each) for each in named]
        for pattern in _patterns(job):
            found = {
                source: _task(job, source, ledger.folder / below, marks)
                for source, below in self._matches(pattern).items()
                if ledger.commands.get(source) != job["command"] or _key(source) in self._taken
            }
            if not found:
                raise FileError(f'No file matches "{pattern}"')
            tasks |= found
        self._spare([*tasks, *named])
        for task in tasks.values():
            if owner := self._taken.get(key := _key(task.output)):
                raise FileError(
                    f"The output of {task.source.name}, {task.output}, is also {owner}. Change the "
                    "job's output or suffix"
                )
            self._taken[key] = f"that of {task.source.name}"
        return list(tasks.values())

    def _folder(self, job: Job) -> Path:
        return (self.home / job["output"]).resolve()

    def _spare(self, inputs: Iterable[Path]) -> None:
        for each in inputs:
            self._taken.setdefault(_key(each), "an input")

    def _named(self, job: Job) -> list[Path]:
        """The files among the arguments, also in `--flag=FILE`."""
        words = (re.sub(r"^--[\w-]+=", "", str(each)) for each in job.get("arguments", []))
        paths = (self.home / word for word in words)  # `is_file` raises on a very long word
        return [path.resolve() for path in paths if os.path.isfile(path)]  # noqa: PTH113

    def _matches(self, pattern: str) -> dict[Path, Path]:
        """Each file, and its path below the pattern's last plain folder. As in a shell, hidden
        ones are left out."""
        parts = Path(pattern).parts or ("*",)
        wild = next((at for at, part in enumerate(parts) if set(part) & set("*?[")), len(parts) - 1)
        root = self.home.joinpath(*parts[:wild]).resolve()
        found = sorted(root.glob("/".join(parts[wild:]), case_sensitive=False))
        below = {each: each.relative_to(root) for each in found if each.is_file()}
        return {each: path for each, path in below.items() if "/." not in f"/{path.as_posix()}"}


def _task(job: Job, source: Path, output: Path, marks: list[list[int]]) -> Task:
    """`output` has the source's suffix yet. `marks` are those of the files that the job names."""
    if suffix := job.get("suffix", "").strip(". "):
        output = output.with_name(f"{output.stem}.{suffix}")
    given = [str(each) for each in job.get("arguments", [])]
    given = [job["command"], *[_INPUT] * (_INPUT not in given), *given]
    return Task(
        source,
        output,
        [*(str(source) if each == _INPUT else each for each in given), "--output", str(output)],
        job.get("timeout", 3600),
        [given, [_mark(source), *marks]],
    )


def _mark(path: Path) -> list[int]:
    about = path.stat()
    return [about.st_size, about.st_mtime_ns]


def _patterns(job: Job) -> list[str]:
    return [job["inputs"]] if isinstance(job["inputs"], str) else list(map(str, job["inputs"]))


def _key(path: Path) -> str:
    """The same for two names of one file, also where case does not count."""
    return str(path.resolve()).casefold()
