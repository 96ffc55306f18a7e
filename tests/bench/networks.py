"""Trains every architecture for the same time, with and without LSGAN, and compares them.

Arguments: the minutes for each, and a folder that keeps the models and the page.
"""

import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import torch
from measure import QUATERNIUS, aim, rig_of, timings
from posewright.addon.jobs.networks import compare, open_model
from posewright.addon.jobs.target import Target
from posewright.addon.jobs.training import train, training_base
from posewright.core.networks.models import Stepper
from posewright.core.networks.settings import TrainSettings
from posewright.core.work import finish

MODELS = ("compact", "fc1024", "fc2048", "experts", "lstm", "transformer")


def step_times(player):
    """Milliseconds on one thread: onnxruntime's, and PyTorch's."""
    sizes = [torch.ones(len(player.about[name])) for name in ("middle", "control_middle")]
    stepper = Stepper(player.about["model"], sizes, sizes).eval()
    inputs = sizes[0][None], sizes[1][None], torch.zeros(1, stepper.model.state_size)
    torch.set_num_threads(1)
    with torch.inference_mode():
        return [
            np.median(timings(call, range(200))) * 1e3
            for call in (lambda _: player.step(), lambda _: stepper(*inputs))
        ]


def measure(minutes, folder):
    target = finish(Target(armature := rig_of(QUATERNIUS).armature).prepare())
    base, paths = target.clip(training_base(armature)), []
    for adversarial, model in product((False, True), MODELS):
        paths.append(Path(folder, f"{model}{' with LSGAN' * adversarial}.onnx"))
        if not paths[-1].exists():
            finish(train(target, base, TrainSettings(model, minutes, adversarial), paths[-1]))
    figures = finish(compare(target, paths, Path(folder, "comparison.html"))).figures
    print("Teacher:", {name: round(value, 2) for name, value in figures["teacher"].items()})
    steps = []
    for path, row in zip(paths, figures["models"], strict=True):
        ours, theirs = step_times(open_model(path, target, base))
        numbers = (
            f"{name} {row[name]:.2f}"
            for name in (
                "loss",
                "error",
                "foot_slide",
                "jitter",
                "penetration",
                "drift",
                "late_error",
            )
        )
        print(
            f"{row['name']}: {row['parameters'] / 1e6:.2f} M,",
            *numbers,
            f"step {ours:.3f} ms = {aim(ours / theirs, 'x', most=1.3)} PyTorch's",
        )
        steps.append(ours)
    error, teacher = figures["models"][0]["error"], figures["teacher"]
    print(
        f"compact: {aim(error / teacher['ignoring'], 'x', most=0.5)} the error of ignoring hits, "
        f"{aim(error / teacher['mean_reaction'], 'x', most=0.8)} that of the mean reaction; "
        f"a step {aim(steps[1] / steps[0], 'x', least=5)} as fast as fc1024's"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(float((sys.argv[1:] or [2])[0]), (sys.argv[2:] or [scratch])[0])
