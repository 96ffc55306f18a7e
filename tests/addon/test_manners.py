"""Every button, in every state: it works, or says why not and leaves the file as it was."""

from contextlib import closing, suppress
from itertools import islice
from types import SimpleNamespace

import bpy
import pytest
from posewright import operators
from posewright.addon.live import session
from posewright.addon.settings.presets import as_data
from posewright.operators.job import JobButton
from posewright.operators.live import LiveButton


def file_as_it_is():
    scene, active = bpy.context.scene, bpy.context.object
    return {
        "data": sorted(repr(each) for each in bpy.data.all_ids),
        "scene": (scene.frame_start, scene.frame_current, scene.frame_end, scene.render.fps),
        "selection": (active, bpy.context.selected_objects, bpy.context.mode),
        "objects": [
            (
                as_data(each.posewright, ["version"]),
                each.visible_get(),
                getattr(each.animation_data, "action", 0),
            )
            for each in scene.objects
        ],
    }


def operator_of(button):
    return getattr(bpy.ops.posewright, button.bl_idname.partition(".")[2])


def usable(buttons, but):
    return (
        each for each in buttons if not each.bl_idname.endswith(but) and operator_of(each).poll()
    )


def nothing():
    pass


def a_cube():
    bpy.ops.mesh.primitive_cube_add()


def one_bone():
    bpy.ops.object.armature_add()


def no_actions():
    bpy.ops.posewright.add_sample()
    bpy.data.batch_remove(list(bpy.data.actions))


def set_up():
    bpy.ops.posewright.add_sample(part="face")
    bpy.data.batch_remove(
        [each for each in bpy.data.actions if each.posewright.ticked and each.name != "Idle"]
    )
    bpy.context.object.posewright.crowd.count, bpy.context.scene.frame_end = 4, 20
    bpy.ops.posewright.add_hit()


def bereft():
    """All that the set-up points to is gone."""
    set_up()
    bpy.ops.posewright.make_levels()
    kept = bpy.context.view_layer.objects.active = bpy.data.objects["Sample"]
    bpy.data.batch_remove([*bpy.data.actions, *(each for each in bpy.data.objects if each != kept)])


def saved(folder):
    """Gives a function that opens the file again as it is now."""
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "state.blend"))
    return lambda: bpy.ops.wm.open_mainfile(filepath=str(folder / "state.blend"))


@pytest.mark.parametrize("state", [nothing, a_cube, one_bone, no_actions, set_up, bereft])
def test_a_button_that_fails_says_why_and_changes_nothing(state, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    state()
    revert = saved(tmp_path)
    for button in usable(operators.CLASSES, but=("add_sample", "train")):
        before, error = file_as_it_is(), ""
        try:
            operator_of(button)()
        except RuntimeError as raised:
            error = str(raised)
        assert "Traceback" not in error, error
        assert not error or file_as_it_is() == before, button.bl_idname
        session.abandon()
        revert()


def test_every_button_undoes_and_redoes(tmp_path):
    set_up()
    for first in ("make_levels", "load_capture", "pick_frame"):
        getattr(bpy.ops.posewright, first)()
    revert, changing = saved(tmp_path), set()
    for button in usable(operators.CLASSES, but=("train", "save_preset", "save_face")):
        bpy.ops.ed.undo_push(message="Before")
        before = repr(file_as_it_is())
        with suppress(RuntimeError):
            operator_of(button)("EXEC_DEFAULT", True)
        session.abandon()
        if (after := repr(file_as_it_is())) != before:
            changing.add(button)
            bpy.ops.ed.undo()
            assert repr(file_as_it_is()) == before, button.bl_idname
            bpy.ops.ed.redo()
            assert repr(file_as_it_is()) == after, button.bl_idname
        revert()
    assert len(changing) >= 15


def test_a_cancelled_job_changes_nothing(tmp_path):
    set_up()
    revert, cancelled = saved(tmp_path), set()
    jobs = [
        each
        for each in operators.CLASSES
        if issubclass(each, JobButton) and not issubclass(each, LiveButton)
    ]
    for button in usable(jobs, but=("train", "borrow_clips", "bake_network")):
        properties = operator_of(button).get_rna_type().properties
        defaults = SimpleNamespace(**{p.identifier: getattr(p, "default", 0) for p in properties})
        steps = sum(1 for _ in button.job(defaults, bpy.context))
        revert()
        for stop in {steps // 2, steps} - {0}:
            before = file_as_it_is()
            with closing(button.job(defaults, bpy.context)) as work:
                taken = len(list(islice(work, stop)))
            if taken == stop:  # with what is cached, it may end sooner
                cancelled.add(button)
                assert file_as_it_is() == before, button.bl_idname
            revert()
    assert len(cancelled) >= 8
