"""Jobs on a face's examples and regions."""

import json
from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from ...core.errors import PosewrightError, SettingError
from ...core.motion.arrays import Floats
from ..faces import captures
from ..faces.controls import Control, candidates
from ..faces.face import Face, control_of, enrol
from ..faces.props import show_markers
from ..scene.actions import scene_rate
from ..settings.stored import setup_of
from .face import capture_name, hints, open_capture, solve
from .outcome import Outcome


def remember(
    rig: Any,
    name: str,
    expression: Floats,
    seconds: float,
    posed: list[tuple[Control, Floats]],
    example: Any = None,
) -> Any:
    setup = setup_of(rig).face
    entries = {control_of(entry).key: entry.number for entry in setup.controls if entry.owner}
    values = {}
    for control, value in posed:
        if control.key not in entries:
            entries[control.key] = enrol(setup, control).number
        values[entries[control.key]] = value.tolist()
    example = example or setup.examples.add()
    example.capture, example.seconds = name, seconds
    example.expression, example.values = json.dumps(expression.tolist()), json.dumps(values)
    return example


def _widen(setup: Any, name: str, take: Any) -> None:
    """An example from a new capture may show ways of moving that the actor's modes lack."""
    if name not in (known := json.loads(setup.widened_by or "[]")):
        setup.actor = captures.actor_text(captures.actor_of(setup.actor).widened(take.actor))
        setup.widened_by = json.dumps([*known, name])


def add_example(rig: Any, region: str = "") -> Outcome:
    """The rig as it is posed, for the current frame; for one region or all. It updates one that is
    there."""
    setup, scene = setup_of(rig).face, bpy.context.scene
    take, name = open_capture(rig)[0], capture_name(setup)
    row, rows = scene.frame_current - scene.frame_start, take.resampled(scene_rate()).rows
    if not 0 <= row < len(rows):
        raise SettingError(
            f"The capture lasts from frame {scene.frame_start} to "
            f"{scene.frame_start + len(rows) - 1}"
        )
    face = Face(rig)
    face.check_controls()
    head = (
        rig.pose
        and setup.head_bone in rig.pose.bones
        and rig.pose.bones[setup.head_bone].path_from_id()
    )
    new = [
        each
        for each in candidates(rig, setup.objects, setup.action)
        if each not in face.controls
        and each.path != f"{head}.rotation"
        and (
            each.path in ("location", "rotation", "scale")
            or not np.allclose(each.read(), each.at_rest(), atol=1e-5)
        )
    ]
    seconds = row / scene_rate()
    there = next(
        (
            e
            for e in setup.examples
            if e.capture == name and abs(e.seconds - seconds) < 0.4 / scene_rate()
        ),
        None,
    )
    skipped = json.loads(there.skipped or "[]") if there else list(face.regions)
    _widen(setup, name, take)
    example = remember(
        rig,
        name,
        rows[row],
        seconds,
        [(each, each.read()) for each in (*face.controls, *new)],
        there,
    )
    example.name, example.muted = example.name or f"{name} {row}", False
    example.skipped = json.dumps([each for each in skipped if region and each != region])
    setup.active_example = list(setup.examples).index(example)
    hints["seconds"] = [
        each for each in hints.get("seconds", ()) if abs(each - seconds) > 1 / scene_rate()
    ]
    return preview(rig)


def preview(rig: Any) -> Outcome:
    """Bring the curves up to date, if there is enough to solve."""
    try:
        return solve(rig, preview=True)
    except PosewrightError as error:
        hints.pop("doubts", None)
        return Outcome("There is no preview yet", [str(error)])


def assign_selected(rig: Any, region: Any, markers: Sequence[str], *, inside: bool) -> None:
    """Put markers in or out of a region, and with them the enrolled controls that are selected."""
    members = set(json.loads(region.markers))
    region.markers = json.dumps(
        sorted(members | set(markers) if inside else members - set(markers))
    )
    chosen = (
        [bone.path_from_id() for bone in rig.pose.bones if bone.select]
        if rig.mode == "POSE"
        else []
    )
    for entry in setup_of(rig).face.controls:
        is_object = (
            entry.owner and entry.owner != rig and not entry.on_keys and entry.owner.select_get()
        )
        if (is_object or entry.path.startswith(tuple(chosen))) and (
            inside or entry.region == region.name
        ):
            entry.region = region.name * inside


def load_capture(rig: Any) -> Outcome:
    """Read it anew, show its markers, and solve it with the examples that there are."""
    captures.forget()
    (take, notes), scene, setup = (
        open_capture(rig, afresh=True),
        bpy.context.scene,
        setup_of(rig).face,
    )
    show_markers(rig, captures.actor_of(setup.actor))
    scene.frame_end = max(scene.frame_end, scene.frame_start + round(take.times[-1] * scene_rate()))
    return preview(rig) if setup.controls else Outcome("Loaded the capture", notes)
