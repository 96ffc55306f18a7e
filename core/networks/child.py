"""What the training process runs. It loads nothing heavy until it knows that PyTorch is there."""

import importlib.util
import os
import sys
from pathlib import Path

from ..lines import Lines, line

_NEEDED = ("numpy", "torch", "onnx", "onnxscript")


def check(answers: int) -> None:
    missing = [name for name in _NEEDED if importlib.util.find_spec(name) is None]
    os.write(answers, line(["missing", missing, sys.executable]))


def train(answers: int, folder: str, output: str) -> None:
    from .training import Trainer

    parent, trainer = Lines(0), Trainer(Path(folder))
    for share in trainer.train():
        parent.read()
        if parent.ended:
            return
        os.write(answers, line(["progress", share]))
    trainer.export(Path(output))
    os.write(answers, line(["done", trainer.parameters, trainer.curve[0][1], trainer.curve[-1][1]]))
