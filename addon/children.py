"""The one launcher of child processes. Run as a script, this file is the child.

A child calls one function of the package with its answer pipe and some plain arguments.
"""

import importlib
import importlib.util
import json
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

_ROOT = Path(__file__).resolve().parent.parent


def launch(
    function: Callable[..., None], *arguments: Any, python: str = ""
) -> subprocess.Popen[bytes]:
    """In this Blender or Python, with its libraries; or in another `python`, with its own."""
    bpy = sys.modules.get("bpy")  # a cluster's worker has none loaded
    module = function.__module__.removeprefix(__package__.removesuffix("addon"))
    call = json.dumps([module, function.__name__, *arguments])
    environment = dict(os.environ)
    command = [python or sys.executable, "-P", __file__]
    if bpy and bpy.app.binary_path and not python:
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))  # for the wheels
        # A factory start would otherwise clear the wheels of the user's extensions away.
        environment["BLENDER_USER_EXTENSIONS"] = str(Path(bpy.app.tempdir, "no_extensions"))
        command = [bpy.app.binary_path, "--background", "--factory-startup", "--quiet"]
        command += [
            "--python-use-system-env",
            "--python-exit-code",
            "1",
            "--python",
            __file__,
            "--",
        ]
    return subprocess.Popen(
        [*command, call],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=environment,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _be_the_child() -> None:
    answers = os.dup(1)
    os.dup2(2, 1)  # whatever libraries print stays off the pipe
    spec: Any = importlib.util.spec_from_file_location("posewright", _ROOT / "__init__.py")
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])
    module, function, *arguments = json.loads(sys.argv[-1])
    getattr(importlib.import_module(f"posewright.{module}"), function)(answers, *arguments)


if __name__ == "__main__":
    _be_the_child()
