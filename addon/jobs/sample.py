"""The built-in sample, set up for any tool; and the demo, which runs all five on it."""

from pathlib import Path
from typing import Any

import bpy

from ...core.formats.takes import write_take
from ...core.keyposes.settings import KeySettings
from ...core.lod.settings import CrowdSettings
from ...core.work import Work, finish, stage
from ..files import file_operation
from ..rollback import all_or_nothing
from ..sample.character import add_character
from ..sample.face import RATE, SHAPES, add_features, performance, write_capture
from ..sample.motions import sample_take
from ..scene.actions import fit_scene, scene_rate, set_scene_rate
from ..scene.exporting import save
from ..scene.importing import clear_scene
from ..scene.strip import render_strip
from ..settings.stored import setup_of
from ..settings.takes import user_folder
from . import face, face_examples
from .crowd import make_crowd
from .hits import add_hit
from .keys import make_keys
from .outcome import Outcome
from .performances import load_performance
from .puppet import bake

_STRIP_SECONDS = (0, 2.3, 4.3, 4.9, 5.5, 7.5, 8.2, 10)
_NEXT_STEPS = {
    "puppet": "Press Start",
    "keys": "Click Make Key Poses",
    "lod": "Click Make Levels",
    "crowd": "Click Make Crowd",
    "face": "Play it, or add an example",
    "hits": "Play it, and change the hit",
}


def add_sample(tool: str = "puppet", folder: Path | None = None) -> Work[Outcome]:
    """Add the sample character, ready for this tool. A face's capture is written to the folder."""
    with all_or_nothing():
        armature = yield from add_character("Walk" if tool == "keys" else "Idle")
        setup_of(armature).puppet.source = "SAMPLE"
        if tool == "face":
            _teach_face(armature, folder or user_folder("sample"))
        elif tool == "hits":
            bpy.context.scene.frame_set(12)
            finish(add_hit(armature, None))
    return Outcome(f"Added the sample. {_NEXT_STEPS[tool]}", figures={"object": armature.name})


def _teach_face(armature: Any, folder: Path) -> None:
    """Pose the suggested frames, as a user would."""
    path, scene, setup = folder / "face.csv", bpy.context.scene, setup_of(armature).face
    with file_operation(f"Cannot write {path}"):
        folder.mkdir(parents=True, exist_ok=True)
        write_capture(path)
    keys, setup.capture = add_features(armature).data.shape_keys.key_blocks, str(path.resolve())
    bpy.context.view_layer.update()
    face_examples.load_capture(armature)
    for row in face.suggest(armature, 6).figures["frames"]:
        scene.frame_set(scene.frame_start + round(row / RATE * scene_rate()))
        for name, weight in zip(SHAPES, performance()[row], strict=True):
            keys[name].value = weight
        face_examples.add_example(armature)


def _another(tool: str, x: float, y: float, folder: Path) -> Any:
    """A sample that has only its own actions ticked."""
    for action in bpy.data.actions:
        action.posewright.ticked = False  # type: ignore[attr-defined]
    bpy.context.scene.cursor.location = x, y, 0
    finish(add_sample(tool, folder))
    return bpy.context.object


def demo(folder: Path) -> Work[Outcome]:
    """In an empty file: a baked take as key poses, a face, a hit, and a crowd of levels."""
    take, blend, picture = (folder / name for name in ("take.csv", "demo.blend", "demo.png"))
    with file_operation(f"Cannot write to {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
        write_take(take, sample_take())
    clear_scene()
    set_scene_rate(30)
    bpy.context.scene.frame_end = 301
    _another("hits", 1.5, 0, folder)
    finish(face.bake(_another("face", -1.5, 0, folder)))
    extra = _another("crowd", 0, 3, folder)
    yield 0.2
    bpy.context.scene.cursor.location = 0, 14, 0
    bpy.ops.object.camera_add(location=(0, -7, 2.2), rotation=(1.45, 0, 0))
    bpy.context.scene.camera = bpy.context.object
    crowd = yield from stage(make_crowd([extra], CrowdSettings(count=100)), 0.2, 0.5)

    armature = _another("puppet", 0, 0, folder)
    outcome = yield from stage(bake(armature, load_performance(take)), 0.5, 0.8)
    dense = armature.animation_data.action
    keyed = yield from stage(make_keys(armature, [dense], KeySettings()), 0.8, 0.9)
    fit_scene(dense)
    save(blend, {})
    render_strip(picture, armature, [1 + 30 * second for second in _STRIP_SECONDS])
    outcome.notes += [keyed.summary, crowd.summary]
    outcome.figures["action"] = keyed.figures["action"]
    outcome.summary += f". Wrote {blend}, {picture.name}, {take.name} and face.csv"
    return outcome
