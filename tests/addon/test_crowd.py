import bpy
import numpy as np
import posewright
import pytest
from evaluated import vertices
from posewright.addon.crowds import watch
from posewright.addon.crowds.crowd import attribute
from posewright.addon.crowds.viewing import camera_matrix, read_view
from posewright.addon.jobs import crowd as jobs
from posewright.addon.scene.rig import gather
from posewright.core.lod.settings import CrowdSettings
from posewright.core.motion.arrays import length
from posewright.core.work import finish
from real_files import KNIGHT, real


def agents_at(frame):
    """Each agent's vertices in the world."""
    bpy.context.scene.frame_set(frame)
    found = []
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        if each.is_instance:
            matrix = np.array(each.matrix_world)
            found.append(
                gather(each.object.data.vertices, "co", 3) @ matrix[:3, :3].T + matrix[:3, 3]
            )
    return found


def made(sample, **settings):
    bpy.context.scene.frame_end = 40
    actions = [bpy.data.actions[name] for name in ("Run", "Wave")]
    outcome = finish(jobs.make_crowd([sample], CrowdSettings(**settings), actions))
    return bpy.data.objects[outcome.figures["object"]]


def test_far_agents_are_coarse_and_a_frame_is_the_same_however_it_is_reached(sample, tmp_path):
    crowd = made(sample, count=400, spacing=4, travel=True)
    first, other, again = agents_at(20), agents_at(3), agents_at(20)
    assert len(first) == 400 > 3 * len(crowd.posewright.crowd.slots.objects) / 2
    assert all(np.array_equal(a, b) for a, b in zip(first, again, strict=True))
    assert max(
        length(a.mean(0) - b.mean(0)) for a, b in zip(first, other, strict=True)
    ) == pytest.approx(2.6 * 17 / 30, abs=0.2)
    levels = watch.shown(crowd)[1]
    assert levels[-20:].min() > levels[:20].min()

    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "crowd.blend"))
    posewright.unregister()
    try:
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "crowd.blend"))
        assert all(np.allclose(a, b) for a, b in zip(first, agents_at(20), strict=True))
    finally:
        posewright.register()


def test_the_view_follows_a_camera_rig_and_cuts_by_markers(sample):
    scene, crowd = bpy.context.scene, made(sample, count=4)
    dolly, second = bpy.data.objects.new("Dolly", None), scene.camera.copy()
    for each in (dolly, second):
        scene.collection.objects.link(each)
    second.parent = crowd.posewright.crowd.focus = dolly
    for frame in (1, 30):
        dolly.location.x = frame
        dolly.keyframe_insert("location", frame=frame)
    for frame, camera in ((1, scene.camera), (10, second)):
        scene.timeline_markers.new("", frame=frame).camera = camera
    frames = np.array([2, 12, 25])
    view = finish(read_view(crowd, frames))
    assert (len(bpy.data.scenes), scene.frame_current) == (1, 1)
    for frame, matrix, look in zip(frames, view.matrices, view.focus, strict=True):
        scene.frame_set(frame)
        assert np.allclose(matrix, camera_matrix(bpy.context.evaluated_depsgraph_get()))
        assert np.allclose(look, dolly.location)
    assert scene.camera == second


def test_a_held_agent_is_exactly_what_it_becomes_when_made_real(sample):
    sample.location = (3, 1, 0)
    bpy.context.view_layer.update()
    crowd = made(sample, count=9, travel=True, budget=50)
    runner = int(attribute(crowd.data, "clip").argmin())
    finish(jobs.hold_agents(crowd, [runner], held=True))
    held = agents_at(33)[runner]
    (name,) = finish(jobs.make_real(crowd, [runner])).figures["objects"]
    assert len(agents_at(33)) == 8
    assert length(vertices([bpy.data.objects[name].children[0].name]) - held).max() < 0.005


@pytest.mark.parametrize("place", ["SURFACE", "POINTS", "COPIES"])
def test_agents_start_where_the_user_says(sample, place):
    bpy.ops.mesh.primitive_grid_add(
        x_subdivisions=2, y_subdivisions=2, size=60, rotation=(0.2, 0, 0)
    )
    setup = sample.posewright.crowd
    setup.place, setup.on, setup.copies = (
        place,
        bpy.context.object,
        bpy.data.collections.new("Copies"),
    )
    setup.copies.objects.link(bpy.context.object)
    crowd = made(sample, count=30, travel=place == "SURFACE")
    bpy.context.scene.frame_set(13)
    places = gather(crowd.data.vertices, "co", 3)
    assert len(places) == {"SURFACE": 30, "POINTS": 9, "COPIES": 1}[place]
    assert np.allclose(places[:, 2], np.tan(0.2) * places[:, 1], atol=1e-3)


def test_the_command_makes_levels_and_a_camera_and_refuses_too_many(command, tmp_path):
    flags = "crowd", real(KNIGHT), "--action", "Walking_A", "--output", tmp_path / "crowd.blend"
    assert "1 to 100000" in command(*flags, "--count", 10**7, fails=True)
    assert command(*flags, "--count", 50)["agents"] == 50
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "crowd.blend"))
    assert bpy.context.scene.camera
    assert len(agents_at(5)) == 50
