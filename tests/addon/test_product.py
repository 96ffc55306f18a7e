import re
import runpy

import bpy
import posewright
import pytest
from hardships import HARDSHIPS, TOOLS
from posewright.addon import api
from posewright.addon.scene.importing import clear_scene
from posewright.addon.settings.presets import as_data
from real_files import ROOT

STORED = ROOT / "tests" / "stored"


@pytest.mark.parametrize("hardship", HARDSHIPS[1:])
def test_every_tool_bears_what_files_do_to_a_character(hardship, tmp_path):
    bpy.ops.posewright.add_sample(part="face")
    bpy.data.batch_remove(
        [
            each
            for each in bpy.data.actions
            if each.posewright.ticked and each.name not in ("Idle", "Wave")
        ]
    )
    armature = hardship(bpy.context.object, tmp_path)
    bpy.context.view_layer.objects.active = armature
    bpy.context.view_layer.update()
    for tool in TOOLS:
        tool(armature, tmp_path)


def test_the_manuals_scripts_run(command, tmp_path, monkeypatch):
    command("demo", "--output", tmp_path)
    monkeypatch.chdir(tmp_path)
    scripts = re.findall(r"```python\n(.*?)```", (ROOT / "docs/scripting.md").read_text(), re.S)
    assert len(scripts) == 2
    for script in scripts:
        clear_scene()
        (tmp_path / "script.py").write_text(script)
        runpy.run_path("script.py")


def test_disabling_leaves_nothing_behind():
    def traces():
        lists = (getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers))
        return (
            sum(len(each) for each in lists if isinstance(each, list)),
            [name for name in dir(bpy.types) if "POSEWRIGHT" in name],
            hasattr(bpy.types.Scene, "posewright"),
        )

    posewright.unregister()
    before = traces()
    posewright.register()
    bpy.ops.posewright.add_sample(part="hits")
    posewright.unregister()
    assert traces() == before == (before[0], [], False)
    posewright.register()


def test_a_set_up_survives_renaming_and_appending(tmp_path):
    bpy.ops.posewright.add_sample(part="face")
    bpy.context.scene.frame_set(5)
    bpy.ops.posewright.add_hit()
    bpy.context.object.name, bpy.data.objects["Sample Face"].name = "Hero", "Features"
    before = as_data(bpy.context.object.posewright)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "hero.blend"))
    clear_scene()
    with bpy.data.libraries.load(str(tmp_path / "hero.blend")) as (held, taken):
        taken.objects = held.objects
    for each in taken.objects:
        bpy.context.scene.collection.objects.link(each)
    bpy.context.view_layer.objects.active = hero = bpy.data.objects["Hero"]
    assert as_data(hero.posewright) == before
    assert bpy.ops.posewright.bake_face() == bpy.ops.posewright.update_hits() == {"FINISHED"}


def test_a_blend_of_format_1_opens_whole():
    bpy.ops.wm.open_mainfile(filepath=str(STORED / "setup-1.blend"))
    bpy.context.view_layer.objects.active = hero = bpy.data.objects["Sample"]
    setup = hero.posewright
    assert (
        setup.version,
        len(setup.face.examples),
        len(setup.hits.hits),
        len(setup.lod.levels),
    ) == (1, 6, 1, 1)
    assert (setup.bones.head, bpy.data.actions["Idle"].posewright.picks[0].frame) == ("head", 5)
    setup.face.capture = str(STORED / "face-1.csv")
    bpy.data.actions["Idle"].copy()
    for button in ("update_hits", "bake_face", "refit_levels"):
        assert getattr(bpy.ops.posewright, button)() == {"FINISHED"}
    bpy.context.view_layer.objects.active = bpy.data.objects["Crowd"]
    assert bpy.ops.posewright.update_crowd() == {"FINISHED"}


def test_presets_takes_and_models_of_format_1_open(tmp_path):
    bpy.ops.posewright.add_sample(part="face")
    hero = bpy.context.object
    hero.posewright.face.examples.clear()
    bpy.ops.posewright.load_preset(filepath=str(STORED / "character-1.json"))
    assert hero.posewright.bones.head == "head"
    assert api.face(hero, STORED / "face-1.csv", STORED / "face-1.json")["controls"] == 4
    assert len(api.puppet(hero, STORED / "take-1.csv", solver="nearest")["trackers"]) == 6
    hero.posewright.hits.base, hero.posewright.hits.network = (
        bpy.data.actions["Idle"],
        str(STORED / "model-1.onnx"),
    )
    assert bpy.ops.posewright.bake_network() == {"FINISHED"}
