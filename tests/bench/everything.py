"""Runs every benchmark, each under its targets. It takes some hours; arguments pick benchmarks."""

import subprocess
import sys
from pathlib import Path

TARGETS = {
    "scene_bridge": "reading 3x as fast as frame_set, writing 20x as fast as keyframe_insert",
    "key_poses": "a third of Decimate's mean error, and 10x as fast",
    "puppet_accuracy": "7.0 and 1.5 cm at style 0, 8.5 and 3.5 by default; jitter 1.5x; slide 2 cm/s; style 90%; Vive 0.7x",
    "puppet_speed": "a tick within 5x the bare write; learning 1 s a minute; baking 20x real time",
    "puppet_studio": "flat memory and tick; nothing left behind; Rigify within 16.7 ms",
    "lod": "refit 0.33x as a mean and 0.5x at worst; held out 0.5x; engine 0.8x; 3x importing, 10x by joints; 2 GB",
    "crowd": "10x copies; 0.25x the pool's triangles and 0.5x its time; 2 px; nodes a tenth of a frame",
    "face_accuracy": "0.6x the paper's error, and 0.9x on a short take",
    "face_speed": "0.1 s, and 10x as fast as scipy",
    "hits": "95% within 45 degrees; pops 1.5x; slide 2 cm/s; sink 1 cm; an edit in 0.2 s; 100x real time",
    "networks": "compact: 0.5x ignoring, 0.8x the mean reaction, a step 5x as fast as fc1024's; 1.3x PyTorch",
    "batch": "1.7x on two workers",
    "commands": "enabling in 0.1 s",
    "buttons": "none, but mend the slowest",
    "every_file": "none wrong",
}

if __name__ == "__main__":
    failures = 0
    for name in sys.argv[1:] or TARGETS:
        print(f"\n== {name}. Targets: {TARGETS[name]}", flush=True)
        failures += subprocess.call([sys.executable, Path(__file__).with_stem(name)]) != 0
    sys.exit(failures)
