"""A jobs file, and the tasks that each job stands for."""

import json
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core.errors import FileError

_KINDS: dict[str, Any] = {
    "command": str,
    "inputs": str | list,
    "output": str,
    "suffix": str,
    "arguments": list,
    "timeout": int | float,
}
_INPUT = "{input}"
_LEDGER = ".posewright-batch.json"
_MOST_BYTES = 1 << 20


@dataclass(frozen=True)
class Task:
    source: Path
    output: Path
    arguments: list[str]  # the whole command line, for the jobs file's folder
    timeout: float
    stamp: list[Any]  # changes when the task or any file that it names does


def read_jobs(path: Path, commands: set[str]) -> list[dict[str, Any]]:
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
        job["command"] = job["command"].strip().lower()
        if job["command"] not in commands:
            known = ", ".join(sorted(commands))
            raise FileError(f'{path.name}, job {number}: "{job["command"]}" is none of {known}')
    return jobs


class Ledger:
    """Which outputs in a folder are done, and from what."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / _LEDGER
        self._stamps: dict[str, Any] = {}
        for entry in self._path.read_bytes().splitlines() if self._path.exists() else ():
            try:
                self._stamps.update([json.loads(entry)])
            except (ValueError, TypeError):  # a line that a kill cut short
                continue

    def made(self, path: Path) -> bool:
        return str(path) in self._stamps

    def is_done(self, task: Task) -> bool:
        return task.output.exists() and self._stamps.get(str(task.output)) == task.stamp

    def note(self, task: Task) -> None:
        with self._path.open("a", encoding="utf-8") as file:
            file.write("\n" + json.dumps([str(task.output), task.stamp]))


def tasks_of(job: dict[str, Any], home: Path, ledger: Ledger) -> list[Task]:
    """Outputs mirror the folders below each pattern's last plain one."""
    tasks, folder = {}, (home / job["output"]).resolve()
    for pattern in map(str, [job["inputs"]] if isinstance(job["inputs"], str) else job["inputs"]):
        parts = Path(pattern).parts or ("*",)
        wild = next((at for at, part in enumerate(parts) if set(part) & set("*?[")), len(parts) - 1)
        root = home.joinpath(*parts[:wild]).resolve()
        found = (
            each
            for each in sorted(root.glob("/".join(parts[wild:]), case_sensitive=False))
            if each.is_file()
        )
        sources = [each for each in found if not ledger.made(each) and each.name != _LEDGER]
        if not sources:
            raise FileError(f'No file matches "{pattern}"')
        for source in sources:
            output = folder / source.relative_to(root)
            output = (
                output.with_suffix("." + job["suffix"].lstrip(".")) if job.get("suffix") else output
            )
            given = [str(each) for each in job.get("arguments", [])]
            given = [
                str(source) if each == _INPUT else each
                for each in (given if _INPUT in given else [_INPUT, *given])
            ]
            files = [(home / each).stat() for each in given if (home / each).is_file()]
            arguments = [job["command"], *given, "--output", str(output)]
            stamp = [arguments, [[each.st_size, each.st_mtime_ns] for each in files]]
            tasks[source] = Task(source, output, arguments, job.get("timeout", 3600), stamp)
    return list(tasks.values())
