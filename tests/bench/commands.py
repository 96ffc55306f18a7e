"""Every command on a small input and on one ten times the usual size, and enabling the add-on."""

import contextlib
import io
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from measure import DATA, KNIGHT, QUATERNIUS, aim, seconds
from posewright.addon.cli import main
from posewright.addon.sample.motions import sample_take
from posewright.core.formats.takes import write_take

ENABLING = "import bpy, numpy, time; t = time.perf_counter(); import posewright; posewright.register(); print(time.perf_counter() - t)"


def cases(folder):
    take = sample_take()
    rows = np.abs((np.arange(18_000) + len(take) - 1) % (2 * len(take) - 2) - len(take) + 1)
    write_take(folder / "short.csv", take)
    write_take(folder / "long.csv", replace(take[rows], times=np.arange(len(rows)) / 30))
    clips, head = (
        sorted((DATA / "mocap/cmu_60fps").glob("*.bvh")),
        DATA / "face/ict_facekit/ict_head.glb",
    )
    blows = [f"{0.1 * at:.1f},chest,{37 * at},500" for at in range(100)]
    return {
        "puppet, 10 s": ["puppet", KNIGHT, "--take", folder / "short.csv"],
        "puppet, 10 minutes": ["puppet", KNIGHT, "--take", folder / "long.csv"],
        "retarget, 1 clip": ["retarget", QUATERNIUS, "--clips", clips[0]],
        "retarget, 50 clips": ["retarget", QUATERNIUS, "--clips", *clips[:50]],
        "keys, 1 action": ["keys", QUATERNIUS, "--action", "Walk_Loop"],
        "keys, 76 actions": ["keys", KNIGHT],
        "lod, 1 action": ["lod", QUATERNIUS, "--action", "Walk_Loop"],
        "lod, 76 actions": ["lod", KNIGHT],
        "crowd, 100": ["crowd", QUATERNIUS, "--count", 100, "--action", "Walk_Loop"],
        "crowd, 10,000": ["crowd", QUATERNIUS, "--count", 10_000],
        "face, 5 s": ["face", head, "--capture", DATA / "face/livelinkface/MySlate_3.csv"],
        "face, 134 s": ["face", head, "--capture", DATA / "face/livelinkface/alex_rom_3.csv"],
        "hit, 1": ["hit", KNIGHT, "--action", "Idle", "--hit", blows[1]],
        "hit, 100": [
            "hit",
            DATA / "mocap/100style/angry.bvh",
            "--action",
            "angry",
            "--hit",
            *blows,
        ],
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        caching = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": scratch}
        first, *later = (
            float(
                subprocess.check_output([sys.executable, "-c", ENABLING], env=caching).split()[-1]
            )
            for _ in range(6)
        )
        print(
            f"Enabling, with numpy loaded: {aim(np.median(later), ' s', most=0.1)}; the first time {first:.2f} s"
        )
        for name, arguments in cases(Path(scratch)).items():
            line = [*map(str, arguments), "--output", f"{scratch}/out.blend"]
            with contextlib.redirect_stdout(io.StringIO()):
                spent = seconds(lambda line=line: main(line), 1)
            print(f"{name}: {spent:.1f} s")
