"""Trains a hit network: the data is made here, and PyTorch runs in a child process."""

import json
import shutil
import sys
import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.errors import PosewrightError, SettingError
from ...core.hits.settings import HitSettings
from ...core.lines import Lines
from ...core.motion.model import Clip
from ...core.networks import child
from ...core.networks.encoding import RATE, Codec
from ...core.networks.lessons import generate
from ...core.networks.settings import TrainSettings
from ...core.work import Work, stage
from ..children import launch
from ..files import file_operation, write_json
from ..settings.derived import settings_from
from ..settings.preferences import preferences
from ..settings.stored import setup_of
from .character import ticked_actions
from .outcome import Outcome
from .target import Target

_FRAMES_A_MINUTE, _MOST_FRAMES = 9_000, 830_000
_EXPORT_SECONDS = 15.0


def training_base(armature: Any) -> Any:
    """The base of its hits, or else the action that is most plainly an idle."""
    idles = sorted(
        ticked_actions(armature), key=lambda each: ("idle" not in each.name.lower(), len(each.name))
    )
    if not (base := setup_of(armature).hits.base or next(iter(idles), None)):
        raise SettingError(f'"{armature.name}" has no action for the hits to land on')
    return base


def _messages(
    function: Callable[..., None], python: str, *arguments: Any
) -> Generator[list[Any] | None]:
    """The child's messages, and None while there is none. Closing this ends the child."""
    try:
        process = launch(function, *arguments, python=python)
    except OSError as error:
        raise SettingError(f"Cannot run the Python {python}: {error.strerror}") from error
    with process:
        try:
            lines = Lines(process.stdout.fileno())
            while not lines.ended:
                time.sleep(0.01)
                yield from lines.read() or [None]
        finally:
            process.kill()


def _usable_python(python: str) -> Work[str]:
    python = python or (preferences() and bpy.path.abspath(preferences().python))
    if not python and bpy.app.binary_path:
        raise SettingError(
            'Training needs a Python 3.13 with PyTorch. Run "python -m pip install torch onnx '
            "onnxscript\", and name that Python in Posewright's preferences or with --python"
        )
    with closing(_messages(child.check, python or sys.executable)) as messages:
        for message in messages:
            if message and message[1]:
                raise SettingError(
                    f'Training needs PyTorch. Run: "{message[2]}" -m pip install '
                    f"{' '.join(message[1])}"
                )
            if message:
                return python or sys.executable
            yield 0.0
    raise SettingError(f"{python} does not run. Training needs Python 3.13 or later")


def train(
    target: Target, base: Clip, settings: TrainSettings, output: Path, python: str = ""
) -> Work[Outcome]:
    """Work in progress lies in a folder beside the output, and the same job goes on from there."""
    began, armature, output = time.monotonic(), target.rig.armature, output.resolve()
    hitting = settings_from(HitSettings, setup_of(armature).hits)
    base, body, folder = (
        base.resampled(RATE),
        target.body,
        output.with_name(f"{output.name}.training"),
    )
    reactor, codec = target.reactor(hitting, RATE), Codec(target.anatomy, base[:1])
    job = asdict(settings) | {
        **{"character": armature.name, "base": base.name, "hits": asdict(hitting), "rate": RATE},
        **{
            "joints": list(body.frame.names),
            "parents": codec.parents.tolist(),
            "offsets": codec.offsets.round(5).tolist(),
        },
        "feet": [body.bones["left_foot"], body.bones["right_foot"]],
    }
    python = yield from _usable_python(python)
    with file_operation(f"Cannot write to {folder}"):
        stored = (
            json.loads((folder / "job.json").read_bytes()) if (folder / "job.json").exists() else {}
        )
    resumes = job.items() <= stored.items() if stored else False
    if not resumes:
        frames = min(round(_FRAMES_A_MINUTE * settings.minutes), _MOST_FRAMES)
        tables = yield from stage(generate(reactor, base, frames, seed=0), 0, 0.05)
        spare = settings.minutes * 60 - (time.monotonic() - began) - _EXPORT_SECONDS
        with file_operation(f"Cannot write to {folder}"):
            folder.mkdir(parents=True, exist_ok=True)
            for stale in ("job.json", "checkpoint.npz"):
                (folder / stale).unlink(missing_ok=True)
            for name, table in zip(("poses", "controls"), tables, strict=True):
                np.save(folder / f"{name}.npy", table)
        write_json(folder / "job.json", job | {"seconds": max(spare, settings.minutes * 30)})
        del tables

    share = 0.0
    with closing(_messages(child.train, python, str(folder), str(output))) as messages:
        for message in messages:
            match message:
                case "progress", float(share):
                    pass
                case "done", parameters, first, last:
                    shutil.rmtree(folder)
                    figures = {
                        "model": settings.model,
                        "parameters": parameters,
                        "first_loss": first,
                        "last_loss": last,
                    }
                    return Outcome(
                        f"Wrote {output.name}, with a loss of {last:.2f}",
                        ["It went on from a checkpoint"] * resumes,
                        figures,
                    )
            yield 0.05 + 0.95 * min(share, 1)
    raise PosewrightError(
        "Training has stopped; the console says why. Start it again to go on from its checkpoint"
    )
