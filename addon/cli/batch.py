"""Run commands over many files, in several processes or on a Dask cluster."""

import argparse
import os
from pathlib import Path

from ...core.errors import FileError, SettingError
from ...core.work import Work
from ..batch.tasks import Ledger, Task, read_jobs, tasks_of
from ..batch.workers import run_here, run_on_cluster
from ..jobs.outcome import Outcome

_MOST_WORKERS = 256


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("jobs", type=Path, metavar="JOBS.toml")
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--workers",
        type=int,
        default=min(os.process_cpu_count() or 1, 8),
        metavar="N",
        help="processes (default: one for each core, up to 8)",
    )
    where.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler")
    parser.set_defaults(output=None)


def _claim(tasks: list[Task], home: Path, taken: dict[str, str]) -> None:
    """Refuse outputs that would replace an input or each other, also where case does not count."""
    for task in tasks:
        for each in task.arguments[1:-2]:
            taken.setdefault(str((home / each).resolve()).casefold(), "an input")
    for task in tasks:
        if owner := taken.get(key := str(task.output.resolve()).casefold()):
            raise FileError(
                f"The output of {task.source.name}, {task.output}, is also {owner}. Change the "
                "job's output or suffix"
            )
        taken[key] = f"that of {task.source.name}"


def run(options: argparse.Namespace) -> Work[Outcome]:
    """Jobs run in order, so one can read what the one before has written."""
    if not 0 < options.workers <= _MOST_WORKERS:
        raise SettingError(f"--workers must be from 1 to {_MOST_WORKERS}")
    home, taken, failed = options.jobs.resolve().parent, dict[str, str](), dict[str, str]()
    done = skipped = 0
    for job in read_jobs(options.jobs, set(options.commands) - {"batch", "demo"}):
        ledger = Ledger((home / job["output"]).resolve())
        tasks = tasks_of(job, home, ledger)
        _claim(tasks, home, taken)
        left, ended = [task for task in tasks if not ledger.is_done(task)], 0
        skipped += len(tasks) - len(left)
        for ending in (
            run_on_cluster(left, home, options.scheduler)
            if options.scheduler
            else run_here(left, home, options.workers)
        ):
            if ending:
                (task, error), ended = ending, ended + 1
                print(
                    f"{job['command']} {ended}/{len(left)} {task.source.name}: {error or 'done'}",
                    flush=True,
                )
                if error:
                    failed[str(task.source)] = error
                else:
                    ledger.note(task)
                    done += 1
            yield ended / len(left)
    summary = f"{done} done, {skipped} up to date, {len(failed)} failed"
    return Outcome(
        summary,
        figures={"done": done, "up_to_date": skipped, "failed": failed},
        failures=[f"{name}: {why}" for name, why in failed.items()],
    )
