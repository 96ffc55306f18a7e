import json
import re
import runpy

import bpy
import posewright
import pytest
from hardships import HARDSHIPS, TOOLS, overridden
from posewright.addon import api
from posewright.addon.levels.showing import show_level
from posewright.addon.scene.actions import fingerprint
from posewright.addon.scene.importing import clear_scene
from posewright.addon.settings.presets import as_data
from posewright.core.errors import FileError
from real_files import KNIGHT, ROOT, STORED, real


@pytest.mark.parametrize("hardship", HARDSHIPS[1:])
def test_every_tool_bears_what_files_do_to_a_character(hardship, tmp_path):
    bpy.ops.posewright.add_sample(part="face")
    for name in ("examples", "regions", "controls"):
        getattr(bpy.context.object.posewright.face, name).clear()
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


def test_a_set_up_from_a_library_goes_on_working_and_its_results_stay(tmp_path):
    bpy.ops.posewright.add_sample(part="hits")
    api.levels(bpy.context.object, [8])
    bpy.context.view_layer.objects.active = hero = overridden(bpy.context.object, tmp_path)
    linked = set(bpy.data.actions)
    bpy.context.scene.frame_set(20)
    assert bpy.ops.posewright.add_hit() == {"FINISHED"}
    assert hero.posewright.hits.result.is_editable
    hero.posewright.hits.active_hit = 0
    for button in (bpy.ops.posewright.remove_hit, bpy.ops.posewright.make_levels):
        with pytest.raises(RuntimeError, match=r"from library\.blend"):
            button()
    assert bpy.ops.posewright.refit_levels() == {"FINISHED"}
    assert api.crowd([hero], count=4)["agents"] == 4
    show_level(hero, 1)
    assert hero.posewright.lod.levels[0].armature.visible_get()
    assert linked < set(bpy.data.actions)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    setup = next(
        each for each in bpy.data.objects if each.override_library and each.pose
    ).posewright
    assert [hit.frame for hit in setup.hits.hits] == [12, 20]
    assert len(setup.lod.levels) == 1


def test_examples_that_cannot_be_read_leave_the_old_ones(tmp_path):
    bpy.ops.posewright.add_sample(part="face")
    setup = bpy.context.object.posewright.face
    before = as_data(setup)
    (tmp_path / "bad.csv").write_text("frame,Smile\n3,1\n9999,0\n")
    with pytest.raises(FileError, match="frame 9999"):
        api.face(bpy.context.object, setup.capture, tmp_path / "bad.csv")
    assert as_data(setup) == before
    assert bpy.ops.posewright.bake_face() == {"FINISHED"}


def test_a_face_presets_settings_apply_unless_a_flag_overrides_them(command, tmp_path):
    bpy.ops.posewright.add_sample(part="face")
    setup = bpy.context.object.posewright.face
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "hero.blend"))
    setup.solver = "paper"
    bpy.ops.posewright.save_face(filepath=str(tmp_path / "actor.json"))
    start = "face", tmp_path / "hero.blend", "--capture", setup.capture
    preset, found = ("--examples", tmp_path / "actor.json"), []
    for flags in (preset, ("--solver", "paper"), (*preset, "--solver", "local"), ()):
        report = command(*start, *flags, "--output", tmp_path / "out.blend")
        found.append(fingerprint(bpy.data.actions[report["action"]]))
    assert found[0] == found[1] != found[2] == found[3]


def test_the_manuals_scripts_run(command, tmp_path, monkeypatch):
    command("demo", "--output", tmp_path)
    monkeypatch.chdir(tmp_path)
    scripts = re.findall(r"```python\n(.*?)```", (ROOT / "docs/scripting.md").read_text(), re.S)
    assert len(scripts) == 2
    for script in scripts:
        clear_scene()
        (tmp_path / "script.py").write_text(script)
        runpy.run_path("script.py")


def test_two_gltf_outputs_in_a_folder_share_no_file(command, tmp_path):
    for name in ("a", "b"):
        command("keys", real(KNIGHT), "--action", "Idle", "--output", tmp_path / f"{name}.gltf")
    a, b = (
        {each["uri"] for each in (*tree["images"], *tree["buffers"])}
        for tree in (json.loads((tmp_path / f"{name}.gltf").read_bytes()) for name in "ab")
    )
    assert a.isdisjoint(b)
    assert all((tmp_path / each).is_file() for each in a | b)
    (tmp_path / "a.gltf").rename(tmp_path / "c.gltf")
    flags = "keys", tmp_path / "c.gltf", "--output", tmp_path / "a.gltf"
    assert "would replace a.bin" in command(*flags, fails=True)


def test_a_script_can_choose_trackers_and_a_network(sample):
    take = STORED / "take-1.csv"
    assert len(api.puppet(sample, take, trackers=["waist"], solver="nearest")["trackers"]) == 4
    with pytest.raises(api.PosewrightError, match="Unit must be"):
        api.puppet(sample, take, take_unit="ell")
    blows, model = [(0.2, "head", 0, 500)], STORED / "model-1.onnx"
    assert "model-1" in api.hit(sample, bpy.data.actions["Idle"], blows, network=model)["action"]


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
