import json

import bpy
import posewright
import pytest
from posewright.addon.cli import main
from posewright.addon.scene.importing import clear_scene
from posewright.addon.settings import takes
from rigify_human import generate_rigify


@pytest.fixture(autouse=True)
def addon(tmp_path, monkeypatch):
    monkeypatch.setattr(takes, "user_folder", lambda name: tmp_path / "user" / name)
    clear_scene()
    posewright.register()
    yield
    posewright.unregister()


@pytest.fixture
def sample():
    bpy.context.scene.render.fps = 30
    bpy.ops.posewright.add_sample()
    return bpy.context.object


@pytest.fixture
def command(tmp_path, capsys):
    """Runs the command line. Gives its report, or with `fails` its error message."""

    def run(*arguments, fails=False):
        report = tmp_path / "report.json"
        status = main([*map(str, arguments), "--report", str(report)])
        errors = capsys.readouterr().err
        assert status == fails, errors
        return errors if fails else json.loads(report.read_text())

    return run


@pytest.fixture(scope="session")
def rigify_file(tmp_path_factory):
    """A generated Rigify human, named rig."""
    path = tmp_path_factory.mktemp("rigify") / "human.blend"
    generate_rigify()
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return path
