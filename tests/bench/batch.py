"""200 clips through Key Poses, on one worker and on two."""

import shutil
import tempfile
from itertools import cycle
from pathlib import Path

from measure import DATA, aim, seconds
from posewright.addon.cli import main

if __name__ == "__main__":
    clips = sorted((DATA / "mocap/cmu_60fps").glob("*.bvh"))
    with tempfile.TemporaryDirectory() as scratch:
        for number, clip in zip(range(200), cycle(clips)):
            shutil.copy(clip, Path(scratch, f"{number}.bvh"))
        spent = []
        for workers in ("1", "2"):
            jobs = Path(scratch, "jobs.toml")
            jobs.write_text(
                f'[[job]]\ncommand = "keys"\ninputs = "*.bvh"\noutput = "{workers}"\nsuffix = ".blend"'
            )
            spent.append(
                seconds(lambda flags=(str(jobs), "--workers", workers): main(["batch", *flags]), 1)
            )
    print(
        f"200 clips: {spent[0]:.0f} s on one worker; {aim(spent[0] / spent[1], 'x', least=1.7)} as fast on two"
    )
