"""The jobs of Hits."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import bpy
import numpy as np

from ...core.errors import PosewrightError, SettingError
from ...core.hits.anatomy import PARTS
from ...core.hits.reactor import RECOVERY
from ...core.hits.settings import Hit, HitSettings
from ...core.motion.loops import lengthened
from ...core.motion.model import Clip
from ...core.work import Work, finish, stage
from ..rollback import all_or_nothing
from ..scene.actions import assign, assigned, fingerprint, scene_rate
from ..scene.rig import Rig
from ..settings.derived import settings_from
from ..settings.lists import empty
from ..settings.stored import action_setup, setup_of
from .outcome import Outcome
from .target import Target

_MOST_IN_A_SET = 1000
_kept: dict[str, Any] = {}  # the last target and base clip, so that an edit is quick


def forget() -> None:
    _kept.clear()


def kept_target(armature: Any) -> Target | None:
    return _kept.get("target") if _kept.get("uid") == armature.session_uid else None


def read_target(armature: Any) -> Work[Target]:
    target = yield from Target(armature).prepare()
    forget()
    _kept.update(target=target, uid=armature.session_uid)
    return target


def write_result(target: Target, clip: Clip, base: Clip, start: float, name: str) -> Work[Any]:
    if _kept.get("poser", (None,))[0] is not base:
        _kept["poser"] = base, target.poser(base)
    action = yield from _kept["poser"][1].write(
        replace(target.body.release(clip), name=name), start
    )
    action_setup(action).ticked, action_setup(action).reaction.use = False, "NO"
    return action


def bake_hits(
    target: Target,
    base: Clip,
    start: float,
    hits: Sequence[Hit],
    settings: HitSettings,
    masked: Sequence[str] = (),
) -> Work[Outcome]:
    """A new action, which is assigned. `start` is the frame of the base's first pose."""
    reacted = target.reactor(settings).react(base, hits, [target.bone(name) for name in masked])
    action = yield from write_result(target, reacted.clip, base, start, f"{base.name} Hit")
    armature, scene = target.rig.armature, bpy.context.scene
    assign(armature, action, action.slots[0])
    scene.frame_end = max(scene.frame_end, round(start) + len(reacted.clip) - 1)
    played = [
        f"{name} ({hit.choice % count + 1} of {count})"
        for name, count, hit in zip(reacted.played, reacted.choices, hits, strict=True)
    ]
    figures = {
        "object": armature.name,
        "action": action.name,
        "frames": len(reacted.clip),
        "reactions": played,
    }
    return Outcome(f'Baked {len(hits)} hits into "{action.name}"', figures=figures)


def stored_hits(target: Target) -> tuple[Clip, float, list[Hit]]:
    setup = setup_of(target.rig.armature).hits
    if setup.base is None:
        raise SettingError("Choose the base action that the hits land on")
    key = setup.base.session_uid, fingerprint(setup.base), setup.base.frame_range[:], scene_rate()
    if _kept.get("base", (None,))[0] != key:
        _kept["base"] = key, target.clip(setup.base)
    start, part_of = setup.base.frame_range[0], target.anatomy.part_of
    hits = [
        Hit(
            max(each.frame - start, -0.5 * (each.frame < start - 1)) / scene_rate(),
            part_of(target.bone(each.bone)),
            each.direction,
            each.force,
            each.choice,
        )
        for each in setup.hits
    ]
    return _kept["base"][1], start, hits


def stored_mask(armature: Any) -> list[str]:
    return [each.name for each in setup_of(armature).hits.mask]


def update_hits(armature: Any, *, afresh: bool = True) -> Work[Outcome]:
    """Bake the stored hits. The last result is replaced, unless the user has edited it."""
    setup = setup_of(armature).hits
    target = kept_target(armature)
    if afresh or not (target and target.rig.is_like(Rig(armature))):
        target = yield from stage(read_target(armature), 0, 0.8)
    settings, masked = settings_from(HitSettings, setup), stored_mask(armature)
    outcome = yield from stage(bake_hits(target, *stored_hits(target), settings, masked), 0.8, 1)
    keep_result(setup, outcome)
    for hit, played in zip(setup.hits, outcome.figures["reactions"], strict=True):
        hit.played = played
    return outcome


def keep_result(setup: Any, outcome: Outcome) -> None:
    old, setup.result = setup.result, bpy.data.actions[outcome.figures["action"]]
    if old and old.is_editable and old != setup.base and setup.written == str(fingerprint(old)):
        name = old.name
        old.user_remap(setup.result)
        bpy.data.actions.remove(old)
        outcome.figures["action"] = setup.result.name = name
    setup.written = str(fingerprint(setup.result))


def follow_edit(armature: Any) -> None:
    """Bring the result up to date, while it is what plays."""
    setup = armature.posewright.hits
    if setup.result and assigned(armature)[1] == setup.result and not _kept.get("filling"):
        try:
            finish(update_hits(armature, afresh=False))
        except PosewrightError as error:
            for hit in setup.hits:
                hit.played = str(error)


def add_hit(armature: Any, bone: str | None) -> Work[Outcome]:
    """At the current frame, on the action that plays; by default on the chest."""
    setup, playing = setup_of(armature).hits, assigned(armature)[1]
    base = playing if playing and playing != setup.result else setup.base
    if base is None:
        raise SettingError("Assign the action that the hits land on")
    frame, (start, end) = bpy.context.scene.frame_current, base.frame_range
    if not start - 0.5 <= frame <= end + 0.5:
        raise SettingError(f'Go to a frame of "{base.name}", from {start:.0f} to {end:.0f}')
    target = yield from stage(read_target(armature), 0, 0.8)
    _kept["filling"] = True
    setup.base, hit = base, setup.hits.add()
    hit.frame, hit.bone = frame, bone or target.body.skeleton.names[target.body.bones["chest"]]
    setup.active_hit, _kept["filling"] = len(setup.hits) - 1, False
    return finish(update_hits(armature, afresh=False))


def fill_shapes(armature: Any) -> Work[Outcome]:
    """Store the shapes that the mesh gives, for the user to edit."""
    shapes, stored = (yield from read_target(armature)).own_shapes, setup_of(armature).hits.shapes
    empty(stored)
    _kept["filling"] = True
    for part, radius, mass in zip(PARTS, shapes.radii, shapes.masses, strict=True):
        shape = stored.add()
        shape.name, shape.radius, shape.mass = part, radius, mass
    setup_of(armature).hits.show_shapes, _kept["filling"] = True, False
    return Outcome("Measured the shapes")


def make_set(
    target: Target,
    base: Clip,
    settings: HitSettings,
    directions: int,
    forces: Sequence[float],
    bones: Sequence[str],
    masked: Sequence[str] = (),
) -> Work[Outcome]:
    """An action with root motion for each direction, force and part, hit on its second frame."""
    parts = list(dict.fromkeys(target.anatomy.part_of(target.bone(name)) for name in bones))
    if not 0 < directions * len(forces) * len(parts) <= _MOST_IN_A_SET:
        raise SettingError(f"A set may have 1 to {_MOST_IN_A_SET} actions")
    cases, reactor, names = (
        list(product(parts, range(directions), forces)),
        target.reactor(settings),
        [],
    )
    opening = lengthened(target.body, base, frames := round(RECOVERY * base.rate) + 3)[:frames]
    with all_or_nothing():
        for part, turn, force in cases:
            degrees = 360 * turn / directions
            hit = Hit(1 / base.rate, part, np.radians(degrees), force)
            clip = reactor.react(opening, [hit], [target.bone(name) for name in masked]).clip
            name = f"Hit_{PARTS[part]}_{degrees:03.0f}_{force:.0f}N"
            action = finish(
                write_result(
                    target,
                    target.body.with_root_motion(clip.copy()),
                    base,
                    bpy.context.scene.frame_start,
                    name,
                )
            )
            names.append(action.name)
            yield len(names) / len(cases)
    armature, first = target.rig.armature, bpy.data.actions[names[0]]
    assign(armature, first, first.slots[0])
    return Outcome(
        f"Made {len(names)} reactions",
        figures={"object": armature.name, "action": names[0], "actions": names},
    )
