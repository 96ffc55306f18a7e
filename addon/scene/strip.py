"""Renders a picture strip: one character at several frames, side by side."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.motion.arrays import Floats
from ..files import file_operation
from .actions import set_frame
from .rig import gather

_HEIGHT = 300  # pixels


def render_strip(path: Path, armature: Any, frames: Sequence[float], turn: float = 0.6) -> None:
    """A PNG, seen from `turn` radians to the character's right of its front. The scene is kept."""
    meshes = [
        each for each in armature.children_recursive if each.type == "MESH" and each.visible_get()
    ]
    now = bpy.context.scene.frame_current_final
    scene = bpy.data.scenes.new("Posewright strip")
    made: list[bpy.types.ID] = [scene]
    try:
        figures = [_freeze(scene, meshes, frame, turn, made) for frame in frames]
        height = max(points[:, 2].max() for _, points in figures) * 1.12
        for column, (parts, points) in enumerate(figures):
            middle = (points.min(axis=0) + points.max(axis=0)) / 2
            for part in parts:
                part.location = ((column + 0.5) * height * 0.8 - middle[0], -middle[1], 0)
        _stage(scene, len(frames) * height * 0.8, height, made)
        scene.render.filepath = str(path.resolve())
        with file_operation(f"Cannot write {path}"):
            bpy.ops.render.render(write_still=True, scene=scene.name)
    finally:
        bpy.data.batch_remove(made)
        set_frame(now)


def _add(scene: bpy.types.Scene, data: bpy.types.ID, made: list[bpy.types.ID]) -> Any:
    holder = bpy.data.objects.new(data.name, data)
    scene.collection.objects.link(holder)
    made += [holder, data]
    return holder


def _freeze(
    scene: bpy.types.Scene,
    meshes: list[Any],
    frame: float,
    turn: float,
    made: list[bpy.types.ID],
) -> tuple[list[bpy.types.Object], Floats]:
    """Still copies of the meshes at a frame, and their vertices."""
    set_frame(frame)
    parts = []
    for mesh in meshes:
        posed = mesh.evaluated_get(bpy.context.evaluated_depsgraph_get())
        still = bpy.data.meshes.new_from_object(posed)
        still.transform(Matrix.Rotation(turn, 4, "Z") @ posed.matrix_world)
        parts.append(_add(scene, still, made))
    return parts, np.concatenate([gather(part.data.vertices, "co", 3) for part in parts])


def _stage(scene: Any, width: float, height: float, made: list[bpy.types.ID]) -> None:
    """A level camera, a white sky, and a floor seen from its edge."""
    lens = bpy.data.cameras.new("Strip")
    lens.type, lens.ortho_scale, lens.sensor_fit, lens.clip_end = (
        "ORTHO",
        width,
        "HORIZONTAL",
        20 * height,
    )
    scene.camera = _add(scene, lens, made)
    scene.camera.location = (width / 2, -5 * height, height * 0.45)
    scene.camera.rotation_euler = (np.pi / 2, 0, 0)
    floor = bpy.data.meshes.new("Floor")
    edge = [(0, height, 0), (width, height, 0), (width, height, -height), (0, height, -height)]
    floor.from_pydata(edge, [], [range(4)])
    _add(scene, floor, made)
    scene.world = bpy.data.worlds.new("Strip")
    made.append(scene.world)
    sky = next(node for node in scene.world.node_tree.nodes if node.type == "BACKGROUND")
    sky.inputs[0].default_value = (0.9, 0.9, 0.9, 1)
    scene.render.engine = "CYCLES"  # the one engine that needs no graphics driver
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.max_bounces = 12, False, 1
    scene.view_settings.view_transform = "Standard"
    scene.render.resolution_x, scene.render.resolution_y = round(_HEIGHT * width / height), _HEIGHT
