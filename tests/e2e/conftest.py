"""Real Blender and a real OpenXR runtime, found on PATH. The zip comes from tools/build_zips.py."""

import os
import shutil
import subprocess

import pytest
from real_files import ROOT


@pytest.fixture(scope="session")
def blender(tmp_path_factory):
    """Runs a Blender that has the add-on installed from its zip, and nothing else."""
    zips = sorted((ROOT / "dist").glob("posewright-*-linux-x64.zip"))
    if not (shutil.which("blender") and zips):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "needs blender on PATH and the Linux zip"
        )
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment["BLENDER_USER_RESOURCES"] = str(tmp_path_factory.mktemp("blender"))

    def run(*arguments, window=False, status=0):
        screen = ["xvfb-run", "-a", "-s", "-screen 0 800x600x24"] if window else []
        done = subprocess.run(
            [*screen, "blender", *map(str, arguments)],
            env=environment,
            capture_output=True,
            text=True,
            timeout=240,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    run("--command", "extension", "validate", zips[-1])
    run("--command", "extension", "install-file", "-r", "user_default", "-e", zips[-1])
    return run
