"""Runs every benchmark, which prints its figures beside their targets. Arguments pick some."""

import subprocess
import sys
from pathlib import Path

NAMES = """scene_bridge key_poses puppet_accuracy puppet_speed puppet_studio lod crowd face_accuracy
face_speed hits networks batch commands buttons every_file"""

if __name__ == "__main__":
    failures = 0
    for name in sys.argv[1:] or NAMES.split():
        print(f"\n== {name}", flush=True)
        failures += subprocess.call([sys.executable, Path(__file__).with_stem(name)]) != 0
    sys.exit(failures)
