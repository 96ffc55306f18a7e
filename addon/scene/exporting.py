"""Writes the open file in the format that the output's suffix names.

For the command line, which owns the open file: an export removes the actions that were not chosen.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import bpy
from mathutils import Matrix

from ...core.drafts import drafted
from ...core.errors import FileError
from ..files import file_operation
from .actions import assigned, poses_bones, slot_for

SUFFIXES = (".blend", ".glb", ".gltf", ".fbx", ".bvh")
type Plays = Mapping[Any, Sequence[bpy.types.Action]]  # each object's chosen actions


def check_output(path: Path, inputs: Sequence[Path], suffixes: Sequence[str]) -> None:
    """Refuse before the work, not after it."""
    if path.suffix.lower() not in suffixes:
        raise FileError(
            f"Cannot write {path.name}: the output must be one of {', '.join(suffixes)}"
        )
    check_spares(path, inputs)
    if path.suffix.lower() == ".gltf" and path.with_suffix(".bin").exists() and not path.exists():
        raise FileError(f"{path.name} would replace {path.stem}.bin, which is another file's")


def check_spares(path: Path, inputs: Sequence[Path]) -> None:
    if path.is_dir():
        raise FileError(f"Cannot write {path}: it is a folder")
    if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
        raise FileError(f"{path.name} is also an input. Write to another file")


def keep_objects(objects: Sequence[bpy.types.Object]) -> None:
    """Remove all other objects, except those that these hang on."""
    kept = list(objects)
    for each in kept:
        kept += [each.parent] * bool(each.parent)
    bpy.data.batch_remove(list(set(bpy.data.objects) - set(kept)))
    for layer in bpy.context.view_layer.layer_collection.children:
        layer.hide_viewport = layer.collection.hide_render = False


def save(path: Path, plays: Plays, polish: Callable[[Path], None] | None = None) -> None:
    """The file appears whole or not at all. `polish` may rework an export before it does."""
    path, suffix = path.resolve(), path.suffix.lower()
    with file_operation(f"Cannot write {path}"):
        path.parent.mkdir(parents=True, exist_ok=True)
        if suffix == ".blend":  # Blender itself writes beside the file and then renames
            bpy.context.preferences.filepaths.file_preview_type = "NONE"
            bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
            return
        _keep_only(plays)
        with drafted(path) as draft:
            {".fbx": _fbx, ".bvh": _bvh}.get(suffix, _gltf)(draft, plays)
            if polish:
                polish(draft)


def _keep_only(plays: Plays) -> None:
    chosen = {action for actions in plays.values() for action in actions}
    bpy.data.batch_remove(list(set(bpy.data.actions) - chosen))
    for owner in plays:
        animation = owner.animation_data
        for track in list(animation.nla_tracks if animation and owner.pose else ()):
            animation.nla_tracks.remove(track)


def _stack(armature: Any, actions: Sequence[bpy.types.Action], prefix: str = "") -> None:
    """Exporters find an object's actions in its tracks."""
    playing = armature.animation_data.action_slot if actions and armature.animation_data else None
    for action in actions if armature.pose else ():
        # A level that plays its original's actions has few of their bones.
        slot = slot_for(armature, action) or (poses_bones(action) and playing and action.slots[0])
        if slot:
            track = armature.animation_data.nla_tracks.new()
            strip = track.strips.new(action.name, int(action.frame_range[0]), action)
            strip.action_slot, strip.name = slot, prefix + action.name


def _gltf(path: Path, plays: Plays) -> None:
    for armature, actions in plays.items():
        _stack(armature, [each for each in actions if each != assigned(armature)[1]])
    bpy.ops.export_scene.gltf(
        filepath=str(path),
        export_format="GLB" if path.suffix == ".glb" else "GLTF_SEPARATE",
        export_texture_dir=f"{path.stem}_textures",  # two characters may name theirs alike
        export_anim_slide_to_zero=True,
    )


def _fbx(path: Path, plays: Plays) -> None:
    # By itself the exporter gives a level all actions that fit it, and none of its original's.
    several = any(owner.pose and "posewright_refit" in owner.data for owner in plays)
    for armature, actions in plays.items() if several else ():
        _stack(armature, actions, f"{armature.name}|")
    bpy.ops.export_scene.fbx(
        filepath=str(path),
        object_types={"ARMATURE", "MESH", "EMPTY"},  # type: ignore[arg-type]
        add_leaf_bones=False,
        bake_anim_use_nla_strips=several,
        bake_anim_use_all_actions=not several,
        bake_anim_simplify_factor=0,
        path_mode="COPY",
        embed_textures=True,
    )


def _bvh(path: Path, plays: Plays) -> None:
    ((armature, actions),) = plays.items()
    if armature.type != "ARMATURE":
        raise FileError("A BVH needs an armature")
    if len(actions) != 1:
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
