"""The real files in ../shared/data. A test that needs one is skipped without it."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
STORED = ROOT / "tests" / "stored"  # a sample of each stored format
DATA = ROOT.parent / "shared" / "data"
KNIGHT = "characters/kaykit/Knight.glb"
QUATERNIUS = "characters/quaternius_ual/AnimationLibrary_Godot_Standard.gltf"
ROBOT = "characters/quaternius_robot/robot.glb"
VROID = "characters/vroid/vroid_plain.glb"
ROCKETBOX = "face/rocketbox/Male_Adult_08_facial.fbx"


def real(name):
    if not (DATA / name).exists():
        pytest.skip(f"needs shared/data/{name}")
    return DATA / name


def vive(name):
    return real(f"trackers/vive_10pt/{name}.csv")
