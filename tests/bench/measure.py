"""What the benchmarks share. Each is a script: `uv run tests/bench/NAME.py`."""

import sys
import time
from pathlib import Path

import numpy as np
from posewright.addon.scene.importing import main_armature, open_file
from posewright.addon.scene.rig import Rig
from posewright.addon.settings import stored

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
KNIGHT = DATA / "characters/kaykit/Knight.glb"
QUATERNIUS = DATA / "characters/quaternius_ual/AnimationLibrary_Godot_Standard.gltf"
if not DATA.is_dir():
    print(f"Skipped: the benchmarks need {DATA}")
    sys.exit()
stored.register()


def seconds(call, repeats=3):
    """The best of a few runs."""
    return timings(lambda _: call(), range(repeats)).min()


def timings(call, arguments):
    spans = []
    for argument in arguments:
        start = time.perf_counter()
        call(argument)
        spans.append(time.perf_counter() - start)
    return np.array(spans)


def rig_of(path, rate=None, unit=None):
    open_file(path, rate, unit)
    return Rig(main_armature())


def aim(value, unit="", *, most=None, least=None):
    """A figure beside its target, if it has one."""
    if most is None and least is None:
        return f"{value:.3g}{unit}"
    word, target, met = (
        ("most", most, value <= most) if least is None else ("least", least, value >= least)
    )
    return f"{value:.3g}{unit} [at {word} {target:.3g}: {'met' if met else 'MISSED'}]"
