"""Writes the open file in the format that the output's suffix names.

For the command line, which owns the open file: an export removes the actions that were not chosen.
"""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import bpy
from mathutils import Matrix

from ...core.errors import FileError
from .actions import slot_for
from .importing import file_operation

SUFFIXES = (".blend", ".glb", ".gltf", ".fbx", ".bvh")


def check_output(path: Path, inputs: Sequence[Path]) -> None:
    """Refuse before the work, not after it."""
    if path.suffix.lower() not in SUFFIXES:
        raise FileError(
            f"Cannot write {path.name}: the output must be one of {', '.join(SUFFIXES)}"
        )
    check_spares(path, inputs)


def check_spares(path: Path, inputs: Sequence[Path]) -> None:
    if path.is_dir():
        raise FileError(f"Cannot write {path}: it is a folder")
    if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
        raise FileError(f"{path.name} is also an input. Write to another file")


def save(
    path: Path,
    armature: bpy.types.Object,
    actions: Sequence[bpy.types.Action],
    polish: Callable[[Path], None] | None = None,
) -> None:
    """The file appears whole or not at all. `polish` may rework an export before it does."""
    path, suffix = path.resolve(), path.suffix.lower()
    with file_operation(f"Cannot write {path}"):
        path.parent.mkdir(parents=True, exist_ok=True)
        if suffix == ".blend":  # Blender itself writes beside the file and then renames
            bpy.context.preferences.filepaths.file_preview_type = "NONE"
            bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
            return
        _keep_only(armature, actions)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, path.stem + suffix)
            {".fbx": _fbx, ".bvh": _bvh}.get(suffix, _gltf)(draft, armature, actions)
            if polish:
                polish(draft)
            for beside in set(Path(folder).iterdir()) - {draft}:
                beside.replace(path.with_name(beside.name))
            draft.replace(path)


def _keep_only(armature: bpy.types.Object, actions: Sequence[bpy.types.Action]) -> None:
    bpy.data.batch_remove([action for action in bpy.data.actions if action not in actions])
    animation = armature.animation_data
    for track in list(animation.nla_tracks if animation and armature.pose else ()):
        animation.nla_tracks.remove(track)


def _gltf(path: Path, armature: bpy.types.Object, actions: Sequence[bpy.types.Action]) -> None:
    for action in actions:  # the exporter finds an object's actions in its tracks
        if (
            armature.pose
            and slot_for(armature, action)
            and action != armature.animation_data.action
        ):
            armature.animation_data.nla_tracks.new().strips.new(
                action.name, int(action.frame_range[0]), action
            )
    bpy.ops.export_scene.gltf(
        filepath=str(path),
        export_format="GLB" if path.suffix == ".glb" else "GLTF_SEPARATE",
        export_anim_slide_to_zero=True,
    )


def _fbx(path: Path, armature: bpy.types.Object, actions: Sequence[bpy.types.Action]) -> None:
    bpy.ops.export_scene.fbx(
        filepath=str(path),
        object_types={"ARMATURE", "MESH", "EMPTY"},  # type: ignore[arg-type]
        add_leaf_bones=False,
        bake_anim_use_nla_strips=False,
        bake_anim_simplify_factor=0,
        path_mode="COPY",
        embed_textures=True,
    )


def _bvh(path: Path, armature: Any, actions: Sequence[bpy.types.Action]) -> None:
    if armature.type != "ARMATURE":
        raise FileError("A BVH needs an armature")
    if len(actions) > 1:
        raise FileError(f"A BVH holds one action, not {len(actions)}. Name one with --action")
    # The exporter writes the armature's own axes, and readers expect Y up.
    y_up = (
        Matrix(((1, 0, 0), (0, 0, 1), (0, -1, 0)))
        @ armature.matrix_world.to_quaternion().to_matrix()
    )
    armature.data.transform(y_up.to_4x4())
    armature.data.update_tag()
    bpy.context.view_layer.objects.active = armature
    start, end = (round(frame) for frame in actions[0].frame_range)
    bpy.ops.export_anim.bvh(filepath=str(path), frame_start=start, frame_end=end)
