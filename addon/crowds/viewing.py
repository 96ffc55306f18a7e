"""What a crowd is seen through: the scene's camera along its path, or a viewport."""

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


def camera_matrix() -> Floats:
    graph = bpy.context.evaluated_depsgraph_get()
    camera: Any = bpy.context.scene.camera.evaluated_get(graph)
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


def read_view(crowd: Any, frames: Floats) -> Work[View]:
    """The crowd rests meanwhile, so that stepping through the frames is quick."""
    setup, scene = crowd.posewright.crowd, bpy.context.scene
    seen = viewport() if setup.follow_viewport else None
    if seen is None and scene.camera is None:
        raise SettingError("The scene has no camera. Add one, or turn on Follow Viewport")
    now, matrices, looks = scene.frame_current_final, [], []
    crowd.modifiers[0].show_viewport = False
    try:
        for frame in frames:
            if setup.focus or not seen:
                set_frame(frame)
            matrices.append(seen[0] if seen else camera_matrix())
            looks += [tuple(setup.focus.matrix_world.translation)] if setup.focus else []
            yield len(matrices) / len(frames)
    finally:
        set_frame(now)
        crowd.modifiers[0].show_viewport = True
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
