"""The capture that a face set-up names, read once and kept."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.errors import FileError, SettingError
from ...core.face.expressions import Actor, Expressions, prepare
from ...core.formats.faces import read_face
from ...core.formats.table import plain_name
from ...core.motion.face_take import FaceTake
from ..scene.actions import scene_rate, set_frame


def actor_text(actor: Actor) -> str:
    return json.dumps({name: np.asarray(value).tolist() for name, value in vars(actor).items()})


@lru_cache(2)
def actor_of(text: str) -> Actor:
    try:
        data = json.loads(text)
        names, neutral = tuple(map(str, data["names"])), np.array(data["neutral"], dtype=float)
        layout, modes = (
            np.reshape(data["layout"], (len(names), 3)),
            np.reshape(data["modes"], (-1, len(neutral))),
        )
        return Actor(names, layout * 1.0, neutral, modes * 1.0, float(data["noise"]))
    except (ValueError, KeyError, TypeError) as error:
        raise SettingError("The face set-up is damaged: its actor cannot be read") from error


def scene_take(setup: Any) -> FaceTake:
    """Animated empties, or an armature's bones, over the scene's range."""
    objects = list(setup.marker_objects.all_objects) if setup.marker_objects else []
    bones = [(each, bone) for each in objects if each.pose for bone in each.pose.bones]
    objects = [each for each in objects if not each.pose]
    if len(objects) + len(bones) < 3:
        raise SettingError("Choose a collection with three or more empties, or an armature")
    scene, rows = bpy.context.scene, []
    now = scene.frame_current_final
    for frame in range(scene.frame_start, scene.frame_end + 1):
        set_frame(frame)
        rows.append(
            [each.matrix_world.translation[:] for each in objects]
            + [(o.matrix_world @ b.head)[:] for o, b in bones]
        )
    set_frame(now)
    names = tuple(plain_name(each.name) for each in (*objects, *(bone for _, bone in bones)))
    return FaceTake(
        names,
        np.arange(len(rows)) / scene_rate(),
        np.array(rows) * scene.unit_settings.scale_length,
    )


_taken: dict[Any, tuple[FaceTake, list[str]]] = {}
_prepared: dict[Any, Expressions] = {}


def forget() -> None:
    _taken.clear()
    _prepared.clear()


def source_of(setup: Any, path: Path | None = None) -> tuple[Any, ...]:
    """What tells one capture from another."""
    if path is None and setup.source == "SCENE":
        return "scene", setup.marker_objects and setup.marker_objects.name
    if path is None and not setup.capture:
        raise FileError("Choose a capture file first")
    path = path or Path(bpy.path.abspath(setup.capture))
    return path, path.exists() and path.stat().st_mtime, round(setup.capture_rate, 4)


def loaded(setup: Any) -> Expressions | None:
    """For drawing: the capture, if it has been read."""
    try:
        return _prepared.get(
            (source_of(setup), setup.neutral, setup.edition, setup.id_data.session_uid)
        )
    except FileError:
        return None


def load(setup: Any, path: Path | None = None) -> tuple[Expressions, list[str]]:
    """In the markers of the set-up's actor, once it has one."""
    source = source_of(setup, path)
    if source not in _taken:
        forget()
        _taken[source] = (
            (scene_take(setup), []) if source[0] == "scene" else read_face(source[0], source[2])
        )
    take, notes = _taken[source]
    if (key := (source, setup.neutral, setup.edition, setup.id_data.session_uid)) not in _prepared:
        _prepared.clear()
        _prepared[key] = prepare(
            take, setup.neutral, actor_of(setup.actor) if setup.actor else None
        )
    return _prepared[key], notes
