import re
import runpy

import bpy
import posewright
import pytest
from hardships import HARDSHIPS, TOOLS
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
