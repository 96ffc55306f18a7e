"""The built-in sample, as a button and as the demo."""

from pathlib import Path

import bpy

from ...core.formats.takes import write_take
from ...core.work import Work, stage
from ..sample.character import add_character
from ..sample.motions import sample_take
from ..scene.actions import fit_scene, set_scene_rate
from ..scene.exporting import save
from ..scene.importing import clear_scene, file_operation
from ..scene.strip import render_strip
from ..settings.stored import setup_of
from .outcome import Outcome
from .puppet import bake, load_performance

_STRIP_SECONDS = (0, 2.3, 4.3, 4.9, 5.5, 7.5, 8.2, 10)


def add_sample() -> Work[Outcome]:
    """Add the sample character, set to play the sample take."""
    armature = yield from add_character()
    setup_of(armature).puppet.source = "SAMPLE"
    return Outcome("Added the sample. Press Start", figures={"object": armature.name})


def demo(folder: Path) -> Work[Outcome]:
    """In an empty file, bake the sample take onto the sample; write a .blend and a picture."""
    take, blend, picture = (folder / name for name in ("take.csv", "demo.blend", "demo.png"))
    with file_operation(f"Cannot write to {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
        write_take(take, sample_take())
    clear_scene()
    set_scene_rate(30)
    yield from stage(add_sample(), 0, 0.3)
    armature = bpy.context.object
    outcome = yield from stage(bake(armature, load_performance(take)), 0.3, 0.7)
    fit_scene(armature.animation_data.action)
    save(blend, {armature: [armature.animation_data.action]})
    render_strip(picture, armature, [1 + 30 * second for second in _STRIP_SECONDS])
    outcome.summary += f". Wrote {blend}, {picture.name} and {take.name}"
    return outcome
