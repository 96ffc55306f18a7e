"""Face's jobs: loading a capture, solving, and baking."""

import json
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.face.expressions import Actor, Expressions
from ...core.face.regions import propose
from ...core.face.settings import FaceSettings
from ...core.keyposes.settings import KeySettings
from ...core.motion.arrays import Floats
from ...core.work import Work, stage
from ..faces import captures
from ..faces.controls import candidates
from ..faces.face import Face, enrol
from ..faces.result import play, write_result
from ..faces.starts import start_for
from ..scene.actions import scene_rate
from ..settings.derived import settings_from
from ..settings.lists import check_own, empty
from ..settings.stored import setup_of
from .keys import make_keys
from .outcome import Outcome

hints: dict[str, Any] = {}  # for the panel: a rig's uid, its suggested frames and its doubts


def capture_name(setup: Any, path: Path | None = None) -> str:
    source = captures.source_of(setup, path)
    return source[1] if source[0] == "scene" else source[0].stem


def adopt_actor(rig: Any, actor: Actor, name: str) -> None:
    """Begin a set-up: propose regions, and enrol the controls whose names or rig give a start."""
    setup = setup_of(rig).face
    check_own(setup.regions)
    setup.actor, setup.widened_by = captures.actor_text(actor), json.dumps([name])
    setup.edition += 1
    propose_regions(rig)
    empty(setup.controls)
    if actor.width == 1:
        for control, moves in start_for(
            rig, candidates(rig, setup.objects, setup.action), actor.names
        ).values():
            enrol(setup, control, moves)


def propose_regions(rig: Any) -> None:
    setup = setup_of(rig).face
    actor = captures.actor_of(setup.actor)
    empty(setup.regions)
    for name, members in propose(actor).items():
        region = setup.regions.add()
        region.name, region.markers = name, json.dumps([actor.names[each] for each in members])


def open_capture(
    rig: Any, path: Path | None = None, *, afresh: bool = False
) -> tuple[Expressions, list[str]]:
    """With `afresh`, a set-up that has no examples yet starts over from this capture."""
    setup = setup_of(rig).face
    if afresh and not setup.examples:
        captures.source_of(setup, path)
        setup.actor = ""
        setup.edition += 1
    take, notes = captures.load(setup, path)
    if not setup.actor:
        adopt_actor(rig, take.actor, capture_name(setup, path))
        take = captures.load(setup, path)[0]
    for region in setup.regions:
        if missing := sorted(set(json.loads(region.markers)) & set(take.missing)):
            notes = [
                *notes,
                f'The region "{region.name}" lacks {", ".join(missing)} in this capture; the '
                "others stand in",
            ]
    return take, notes


def solve(
    rig: Any,
    settings: FaceSettings | None = None,
    path: Path | None = None,
    start: int | None = None,
    *,
    preview: bool,
) -> Outcome:
    """Curves for the whole capture, from the scene's first frame on."""
    setup, scene = setup_of(rig).face, bpy.context.scene
    take, notes = open_capture(rig, path)
    face, take = Face(rig), take.resampled(scene_rate())
    mapping = face.mapping(settings or settings_from(FaceSettings, setup))
    start = scene.frame_start if start is None else start
    name = f"{rig.name} Face Preview" if preview else capture_name(setup, path)
    action = write_result(
        setup, face.posed(mapping(take.rows), take.head), start, name, preview=preview
    )
    scene.frame_end = max(scene.frame_end, start + len(take.rows) - 1)
    hints.pop("doubts", None)
    figures = {
        "object": rig.name,
        "action": action.name,
        "frames": len(take.rows),
        "controls": len(face.controls),
    }
    return Outcome(
        f'Solved {len(take.rows)} frames into "{action.name}"', notes + mapping.notes, figures
    )


def bake(
    rig: Any,
    settings: FaceSettings | None = None,
    path: Path | None = None,
    start: int | None = None,
) -> Work[Outcome]:
    setup = setup_of(rig).face
    outcome = solve(rig, settings, path, start, preview=False)
    if setup.through_keys:
        dense = setup.action
        users = {holder: slot.handle for slot in dense.slots for holder in slot.users()}
        owner = next(each.owner for each in setup.controls)
        keyed = yield from stage(
            make_keys(owner, [dense], settings_from(KeySettings, setup_of(rig).keying), show=False),
            0.1,
            1,
        )
        setup.action = sparse = bpy.data.actions[keyed.figures["action"]]
        play(
            sparse,
            {h: next(s for s in sparse.slots if s.handle == at) for h, at in users.items()},
            dense,
        )
        outcome.figures["action"], outcome.summary = sparse.name, keyed.summary
    return outcome


def suggest(rig: Any, count: int, path: Path | None = None) -> Outcome:
    """The capture's rows that are most worth posing next."""
    take, notes = open_capture(rig, path)
    face = Face(rig)
    rows = face.patchwork.suggest(take.rows, face.examples().expressions, count)
    hints.update(uid=rig.session_uid, seconds=take.times[rows].tolist())
    return Outcome(
        f"Pose the rows {', '.join(map(str, rows))}", notes, {"object": rig.name, "frames": rows}
    )


def doubts(rig: Any) -> Floats | None:
    """For the timeline: how unsure each frame is, if the capture is at hand."""
    setup = rig.posewright.face
    if hints.get("doubts", (None,))[0] != rig.session_uid:
        if not (take := captures.loaded(setup)) or not (setup.examples and setup.regions):
            return None
        face, rows = Face(rig), take.resampled(scene_rate()).rows
        step = len(rows) // 2000 + 1
        known = face.examples().expressions
        found = (
            face.patchwork.doubts(rows[::step], known) if len(known) else np.ones(len(rows[::step]))
        )
        hints["doubts"] = rig.session_uid, found.repeat(step)[: len(rows)]
    return hints["doubts"][1]
