"""What a crowd is seen through: the scene's camera along its path, or a viewport."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ...core.errors import SettingError
from ...core.lod.control import View
from ...core.motion.arrays import Floats
from ...core.work import Work
from ..scene.actions import set_frame


def _picture() -> tuple[int, int]:
    render = bpy.context.scene.render
    scale = render.resolution_percentage / 100
    return round(render.resolution_x * scale), round(render.resolution_y * scale)


def camera_matrix(graph: Any) -> Floats:
    camera = graph.scene.camera.evaluated_get(graph)
    lens = camera.calc_matrix_camera(graph, x=_picture()[0], y=_picture()[1])
    return np.array(lens @ camera.matrix_world.normalized().inverted())


def viewport() -> tuple[Floats, tuple[int, int]] | None:
    """The largest 3D view's matrix and size."""
    windows = () if bpy.app.background else bpy.context.window_manager.windows
    areas: list[Any] = [a for window in windows for a in window.screen.areas if a.type == "VIEW_3D"]
    area = max(areas, key=lambda each: each.width * each.height, default=None)
    return area and (
        np.array(area.spaces[0].region_3d.perspective_matrix),
        (area.width, area.height),
    )


@contextmanager
def _bare_scene(objects: set[Any]) -> Iterator[Any]:
    """A copy of the scene that evaluates only these objects, and what they depend on."""
    scene: Any = bpy.context.scene.copy()
    try:
        for members in (scene.collection.objects, scene.collection.children):
            for each in list(members):
                members.unlink(each)
        for each in objects:
            scene.collection.objects.link(each)
        scene.view_layers[0].update()
        yield scene
    finally:
        bpy.data.scenes.remove(scene)


def read_view(crowd: Any, frames: Floats) -> Work[View]:
    setup, scene = crowd.posewright.crowd, bpy.context.scene
    seen = viewport() if setup.follow_viewport else None
    if seen is None and scene.camera is None:
        raise SettingError("The scene has no camera. Add one, or turn on Follow Viewport")
    watched = {scene.camera, setup.focus, *(marker.camera for marker in scene.timeline_markers)}
    matrices, looks = [], []
    with _bare_scene(watched - {None}) as bare:
        graph = bare.view_layers[0].depsgraph
        for frame in frames:
            set_frame(frame, bare)
            matrices.append(seen[0] if seen else camera_matrix(graph))
            if setup.focus:
                looks.append(tuple(setup.focus.evaluated_get(graph).matrix_world.translation))
            yield len(matrices) / len(frames)
    return View(
        np.array(matrices), seen[1] if seen else _picture(), np.array(looks) if looks else None
    )


def add_camera(places: Floats, height: float) -> None:
    """At the near edge of the crowd, looking over it."""
    low, high = places.min(axis=0), places.max(axis=0)
    middle, width = (low + high) / 2, high[0] - low[0]
    camera: Any = bpy.data.objects.new("Crowd Camera", bpy.data.cameras.new("Crowd Camera"))
    camera.location = (
        middle[0],
        low[1] - 4 * height - 0.3 * width,
        high[2] + 1.5 * height + 0.12 * width,
    )
    aim = Vector(middle) + Vector((0, -0.2 * width, height / 2)) - camera.location
    camera.rotation_euler = aim.to_track_quat("-Z", "Y").to_euler()
    camera.data.clip_start, camera.data.clip_end = height / 20, 20 * aim.length
    bpy.context.scene.collection.objects.link(camera)
    bpy.context.scene.camera = camera
