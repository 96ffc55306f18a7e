"""Opens a character or clip file with Blender's own importers."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.errors import FileError, RigError
from ..files import file_operation
from . import bvh
from .actions import actions_of, curves_of, retime, scene_rate, set_scene_rate
from .bvh_import import import_bvh
from .rig import gather

SUFFIXES = (".blend", ".glb", ".gltf", ".vrm", ".fbx", ".bvh")
MOST_BYTES = 4 << 30


def check_readable(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise FileError(f"{path.name} is not one of {', '.join(SUFFIXES)}")
    if not path.is_file():
        raise FileError(f"There is no file {path}")
    if path.stat().st_size > MOST_BYTES:
        raise FileError(f"{path.name} is larger than {MOST_BYTES >> 30} GB")


def clear_scene() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def open_file(path: Path, rate: float | None = None, unit: float | None = None) -> list[str]:
    """Make the file the open one, and give notes.

    A .blend keeps its own rate. Other files get `rate`, or else the one that they state.
    """
    check_readable(path)
    if path.suffix.lower() == ".blend":
        with file_operation(f"Cannot open {path.name}"):
            bpy.ops.wm.open_mainfile(filepath=str(path.resolve()), use_scripts=False)
        if bpy.context.mode.startswith("EDIT"):
            bpy.ops.object.mode_set(mode="OBJECT")
        return []
    clear_scene()
    set_scene_rate(rate or 30)
    notes = import_file(path, unit, keep_rate=rate is not None)
    if rate is None and path.suffix.lower() not in (".bvh", ".fbx"):
        _adopt_key_rate()
    return notes


def _adopt_key_rate() -> None:
    """A glTF states no rate: take that of its densest keys, so that they land on frames."""
    curves = (c for action in bpy.data.actions for s in action.slots for c in curves_of(action, s))
    densest = max(curves, key=lambda curve: len(curve.keyframe_points), default=None)
    if densest is None or len(densest.keyframe_points) < 8:
        return
    stretch = 1 / np.percentile(np.diff(gather(densest.keyframe_points, "co", 2)[:, 0]), 25)
    if 20 <= (rate := round(scene_rate() * stretch)) <= 240:
        for action in bpy.data.actions:
            retime(action, rate / scene_rate(), action.curve_frame_range[0] * rate / scene_rate())
        set_scene_rate(rate)


def import_file(path: Path, unit: float | None, *, keep_rate: bool) -> list[str]:
    """Add what the file holds to the scene, and give notes."""
    suffix, name, render = path.suffix.lower(), str(path), bpy.context.scene.render
    rate, before = (render.fps, render.fps_base), set(bpy.data.actions)
    notes, done = list[str](), {"FINISHED"}
    with file_operation(f"Cannot read {path.name}"):
        if suffix == ".bvh":
            notes = import_bvh(path) + bvh.settle(bpy.context.object, unit)
        elif suffix == ".fbx":
            done = bpy.ops.wm.fbx_import(filepath=name)
        else:
            done = bpy.ops.import_scene.gltf(filepath=name, disable_bone_shape=True)
    if done != {"FINISHED"}:
        raise FileError(f"Cannot read {path.name}: it is not a {suffix} file that Blender knows")
    if keep_rate:
        stretch = (rate[0] / rate[1]) / (render.fps / render.fps_base)
        render.fps, render.fps_base = rate
        for action in set(bpy.data.actions) - before:
            retime(action, stretch, action.curve_frame_range[0])
    return [f"{path.name}: {note}" for note in notes]


@contextlib.contextmanager
def visiting(
    path: Path, unit: float | None
) -> Iterator[tuple[bpy.types.Object, list[bpy.types.Action], list[str]]]:
    """Another file's character, its actions and notes. Afterwards the open file is as it was."""
    context, scene = bpy.context, bpy.context.scene
    before, selected, active = set(bpy.data.user_map()), context.selected_objects, context.object
    mode, rate = active.mode if active else "OBJECT", (scene.render.fps, scene.render.fps_base)
    frames = scene.frame_start, scene.frame_end
    try:
        if mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        notes = (
            _append(path)
            if path.suffix.lower() == ".blend"
            else import_file(path, unit, keep_rate=False)
        )
        context.view_layer.update()
        armature = main_armature(among=[each for each in scene.objects if each not in before])
        yield armature, [each for each in actions_of(armature) if each not in before], notes
    finally:
        bpy.data.batch_remove([each for each in bpy.data.user_map() if each not in before])
        (scene.render.fps, scene.render.fps_base), (scene.frame_start, scene.frame_end) = (
            rate,
            frames,
        )
        context.view_layer.objects.active = active
        for each in selected:
            each.select_set(True)
        if mode != "OBJECT":
            bpy.ops.object.mode_set(mode=mode)


def _append(path: Path) -> list[str]:
    if path.resolve() == Path(bpy.data.filepath):
        raise FileError(f"{path.name} is the open file. Borrow from another")
    libraries: Any = bpy.data.libraries
    with (
        file_operation(f"Cannot read {path.name}"),
        libraries.load(str(path.resolve())) as (held, taken),
    ):
        taken.scenes, taken.actions = held.scenes[:1], held.actions
    for scene in taken.scenes:
        set_scene_rate(scene.render.fps / scene.render.fps_base)
        for each in scene.objects:
            bpy.context.scene.collection.objects.link(each)
    return []


def main_armature(
    name: str | None = None, among: list[bpy.types.Object] | None = None
) -> bpy.types.Object:
    """The armature of this name, or else the one that is most likely the character."""
    objects = bpy.context.scene.objects if among is None else among
    armatures: list[Any] = [each for each in objects if each.type == "ARMATURE"]
    if not armatures:
        raise RigError("There is no armature in the file")
    if name is not None:
        if name not in (names := [each.name for each in armatures]):
            raise RigError(f'There is no armature "{name}". There is: {", ".join(names)}')
        return bpy.context.scene.objects[name]
    skinned = {mesh.find_armature() for mesh in bpy.context.scene.objects if mesh.type == "MESH"}
    active = bpy.context.view_layer.objects.active
    return max(
        armatures,
        key=lambda a: (
            not a.posewright.lod.original,
            a in skinned,
            a == active,
            len(actions_of(a)),
            len(a.pose.bones),
        ),
    )
