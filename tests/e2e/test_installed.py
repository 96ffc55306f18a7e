import json
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest
from real_files import KNIGHT, STORED, real, vive

HERE = Path(__file__).parent
COMMAND = ("--background", "--command", "posewright")


def test_start_moves_the_knight_through_openxr_and_every_stop_is_clean(blender):
    script = (
        "--enable-event-simulate",
        "--python-exit-code",
        1,
        "--python",
        HERE / "live_scenario.py",
    )
    output = blender(*script, "--", real(KNIGHT), vive("punching1"), window=True)
    assert "hands from their targets" in output
    assert "Traceback" not in output, output
    print(output)


def test_a_take_is_whole_with_a_slow_viewport_and_outlives_a_crash(blender):
    script = "--python-exit-code", 1, "--python", HERE / "studio_scenario.py", "--"
    output = blender(*script, "record", window=True, status=137)
    assert "Traceback" not in output, output
    print(output, blender(*script, "recover", window=True))


def test_blenders_own_vr_session_drives_the_sample(blender):
    output = blender("--python", HERE / "studio_scenario.py", "--", "vr", window=True)
    assert "Traceback" not in output, output


def test_the_command_bakes_a_vive_take(blender, tmp_path):
    outputs = "--output", tmp_path / "out.glb", "--report", tmp_path / "report.json"
    blender(*COMMAND, "puppet", real(KNIGHT), "--take", vive("kicks"), *outputs)
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["object"], report["calibration"]) == ("Rig", "t-pose")
    assert (tmp_path / "out.glb").read_bytes().startswith(b"glTF")


def test_every_tool_runs_from_the_zip(blender, tmp_path):
    blender(*COMMAND, "demo", "--output", tmp_path)
    model, demo = STORED / "model-1.onnx", tmp_path / "demo.blend"
    hit = "--action", "Idle", "--hit", "0.2,chest,0,600", "--network", model
    blender(*COMMAND, "hit", demo, *hit, "--output", tmp_path / "hit.glb")
    flags = "--capture", real("formats/c3d_org/pc_int.c3d"), "--suggest", 3
    assert "Pose the rows" in blender(
        *COMMAND, "face", real("face/ict_facekit/ict_head.glb"), *flags
    )
    (tmp_path / "jobs.toml").write_text(
        '[[job]]\ncommand = "keys"\ninputs = "*.glb"\noutput = "out"'
    )
    assert "1 done" in blender(*COMMAND, "batch", tmp_path / "jobs.toml")
    assert "pip install" in blender(
        *COMMAND, "train", demo, "--output", tmp_path / "m.onnx", status=1
    )


def test_every_button_undoes_and_redoes_and_panels_draw_quickly(blender):
    output = blender(
        "--enable-event-simulate", "--python", HERE / "buttons_scenario.py", window=True
    )
    assert "Traceback" not in output, output
    print(output)


@pytest.fixture
def python(blender, tmp_path):
    """A copy of this Python, since a Blender in a chroot sees little but /tmp and the checkout."""
    home, paths = tmp_path / "python", sysconfig.get_paths()
    unneeded = shutil.ignore_patterns("site-packages", "test", "config-*", "__pycache__")
    shutil.copytree(paths["stdlib"], home / "lib" / Path(paths["stdlib"]).name, ignore=unneeded)
    shutil.copy(sys.executable, home / "program")
    for library in Path(sys.base_prefix, "lib").glob("libpython3*.so.*"):
        shutil.copy(library, home / "lib")
    (script := home / "python").write_text(
        f"#!/bin/sh\nexport PYTHONHOME={home} LD_LIBRARY_PATH={home}/lib\n"
        f'PYTHONPATH={paths["purelib"]} exec {home}/program "$@"\n'
    )
    script.chmod(0o755)
    probe = f"import os; os.system('{script} -c \"import torch; print(6 * 7, torch)\"')"
    if "42 <module" not in blender("--background", "--python-expr", probe):
        pytest.skip("Blender cannot run this Python's PyTorch")
    return script


def test_the_train_button_runs_another_python_and_can_be_cancelled(blender, python, tmp_path):
    script = "--python", HERE / "training_scenario.py", "--", python
    output = blender(*script, tmp_path / "hero.onnx", window=True)
    assert "Traceback" not in output, output


def test_the_command_fails_with_a_message_and_a_status(blender, tmp_path):
    flags = "--take", "none.csv", "--output", tmp_path / "out.glb"
    assert "There is no file none.glb" in blender(*COMMAND, "puppet", "none.glb", *flags, status=1)
