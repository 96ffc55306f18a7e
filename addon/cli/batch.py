"""Run commands over many files, in several processes or on a Dask cluster."""

import argparse
import os
from pathlib import Path

from ...core.drafts import discard_draft
from ...core.errors import SettingError
from ...core.work import Work
from ..batch.tasks import Batch
from ..batch.workers import run_here, run_on_cluster
from ..files import file_operation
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


def run(options: argparse.Namespace) -> Work[Outcome]:
    if not 0 < options.workers <= _MOST_WORKERS:
        raise SettingError(f"--workers must be from 1 to {_MOST_WORKERS}")
    batch = Batch(options.jobs, set(options.commands) - {"batch", "demo"})
    done, skipped, failed = 0, 0, dict[str, str]()
    for job in batch.jobs:
        tasks, ledger, ended = batch.tasks_of(job), batch.ledger_of(job), 0
        left = [t for t in tasks if not t.output.exists() or ledger.stamps.get(t.output) != t.stamp]
        skipped += len(tasks) - len(left)
        with file_operation(f"Cannot write to {ledger.folder}"):
            ledger.note({task.output: task.stamp[:1] for task in left})  # begun, but not done
        for ending in (
            run_on_cluster(left, batch.home, options.scheduler)
            if options.scheduler
            else run_here(left, batch.home, options.workers)
        ):
            if ending:
                (task, error), ended = ending, ended + 1
                print(
                    f"{job['command']} {ended}/{len(left)} {task.source.name}: {error or 'done'}",
                    flush=True,
                )
                if error:
                    discard_draft(task.output)
                    failed[str(task.source)] = error
                else:
                    ledger.note({task.output: task.stamp})
                    done += 1
            yield ended / len(left)
    summary = f"{done} done, {skipped} up to date, {len(failed)} failed"
    return Outcome(
        summary,
        figures={"done": done, "up_to_date": skipped, "failed": failed},
        failures=[f"{name}: {why}" for name, why in failed.items()],
    )
