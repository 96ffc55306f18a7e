"""Motion LoD's jobs."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...core.errors import SettingError
from ...core.lod.analysis import Analysis
from ...core.lod.levels import Level, level_within, make_level
from ...core.lod.settings import LodSettings
from ...core.motion.model import Clip
from ...core.work import Work, finish, stage
from ..levels.building import build_armature, dress
from ..levels.original import Original
from ..levels.ranking import store_ranking
from ..levels.showing import action_on, hide, show_level
from ..levels.thinning import thin
from ..levels.translators import store_translator, stored_translator
from ..rollback import all_or_nothing
from ..scene.actions import assign, assigned, slot_for
from ..scene.clips import write_values
from ..scene.rig import Rig
from ..settings.derived import settings_from
from ..settings.lists import check_own
from ..settings.lod import living_levels
from ..settings.stored import action_setup, setup_of
from .character import ticked_actions
from .outcome import Outcome


def _study(
    armature: Any, actions: Sequence[Any], settings: LodSettings, states: dict[str, str]
) -> Work[tuple[Original, Analysis]]:
    check_own(setup_of(armature).lod.ranking)  # levels always come with a ranking
    original = Original(armature)
    stored = {
        each.name: each.state for each in setup_of(armature).lod.ranking if each.state != "AUTO"
    }
    if unknown := states.keys() - original.skeleton.names:
        raise SettingError(f'"{armature.name}" has no deforming bone "{min(unknown)}"')
    return original, (yield from original.analyse(actions, settings, stored | states))


def rank_bones(armature: Any) -> Work[Outcome]:
    """Store the bones' importance and the clusters, for the user to browse."""
    setup, actions = setup_of(armature).lod, ticked_actions(armature)
    original, analysis = yield from _study(armature, actions, settings_from(LodSettings, setup), {})
    store_ranking(setup, analysis, actions)
    return Outcome(f"Ranked {analysis.most} weighted bones", original.notes)


def stored_levels(armature: Any) -> Work[Outcome]:
    setup = setup_of(armature).lod
    amounts = getattr(setup, setup.by)[: setup.count]
    return make_levels(armature, setup.by, amounts, settings_from(LodSettings, setup))


def make_levels(
    armature: Any,
    by: str,
    amounts: Sequence[float],
    settings: LodSettings,
    actions: Sequence[Any] | None = None,
    states: dict[str, str] | None = None,
) -> Work[Outcome]:
    """A level for each amount of `bones`, `ratio` or `error` in cm. Earlier levels stay in the
    scene, but leave the list."""
    actions = ticked_actions(armature) if actions is None else actions
    original, analysis = yield from stage(
        _study(armature, actions, settings, states or {}), 0, 0.15
    )
    if by == "bones":
        analysis.heirs(int(min(amounts)))  # refuse before the work
    levels = []
    for done, amount in enumerate(amounts):
        count = (
            int(amount) if by == "bones" else max(round(amount * analysis.most), analysis.fewest, 1)
        )
        work = (
            level_within(analysis, amount / 100) if by == "error" else make_level(analysis, count)
        )
        levels.append(
            (yield from stage(work, *(0.15 + 0.6 * np.array([done, done + 1]) / len(amounts))))
        )

    built: list[tuple[Any, Any, list[Any], dict[Any, Any]]] = []
    with all_or_nothing():
        for number, level in enumerate(levels, 1):
            ratio = level.count / analysis.most
            building = _build(
                original,
                analysis,
                level,
                actions,
                f"LOD{number}",
                ratio if settings.decimate else 1,
            )
            built.append(
                (
                    yield from stage(
                        building, *(0.75 + 0.25 * np.array([number - 1, number]) / len(levels))
                    )
                )
            )
    setup = setup_of(armature).lod
    store_ranking(setup, analysis, actions)
    for stale in living_levels(armature):
        hide(stale)
    setup.levels.clear()
    figures = [
        _list(armature, original, level, *each) for level, each in zip(levels, built, strict=True)
    ]
    show_level(armature, 1)
    first = figures[0]
    told = ", ".join(f"{each['bones']} bones at {each['error_cm']:.2f} cm" for each in figures)
    notes = original.notes + [f"It has only {analysis.most} weighted bones"] * (
        by == "bones" and max(amounts) > analysis.most
    )
    playing = assigned(bpy.data.objects[first["object"]])[1]
    return Outcome(
        f"Made levels of {told}",
        notes,
        {
            "object": first["object"],
            "action": playing and playing.name,
            "weighted_bones": analysis.most,
            "levels": figures,
        },
    )


def _build(
    original: Original,
    analysis: Analysis,
    level: Level,
    actions: Sequence[Any],
    suffix: str,
    ratio: float,
) -> Work[tuple[Any, Any, list[Any], dict[Any, Any]]]:
    source = original.rig.armature
    collection = bpy.data.collections.new(f"{source.name} {suffix}")
    bpy.context.scene.collection.children.link(collection)
    collection.hide_render = True
    shares = analysis.solver == "none" and original.is_plain
    armature = build_armature(
        original.rig, level.skeleton, collection.name, collection, as_it_was=shares
    )
    setup_of(armature).lod.original = source
    store_translator(armature, original.skeleton, level.skeleton, level.translator)
    worn = dress(original, analysis, level, armature, collection, suffix)
    meshes = [each for each in worn if each.type == "MESH"]
    for mesh in meshes if ratio < 1 else ():
        thin(mesh, ratio)
    made, rig = {action: action for action in actions}, Rig(armature)
    for done, (action, clip) in enumerate(
        zip(actions, level.clips, strict=False) if not shares else ()
    ):
        made[action] = _write(rig, level.skeleton.names, clip, action, suffix)
        yield done / len(actions)
    if made:
        shown = made.get(assigned(source)[1]) or next(iter(made.values()))
        assign(armature, shown, slot_for(source, shown) if shares else shown.slots[0])
    return armature, collection, meshes, made


def _write(rig: Rig, names: Sequence[str], clip: Clip, source: Any, suffix: str) -> Any:
    clip = replace(
        clip[:, np.array([names.index(name) for name in rig.skeleton.names])],
        name=f"{source.name} {suffix}",
    )
    action = finish(write_values(rig, rig.to_values(clip), clip, source.frame_range[0]))
    action_setup(action).ticked, action.use_cyclic = False, source.use_cyclic
    return action


def _list(
    source: Any,
    original: Original,
    level: Level,
    armature: Any,
    collection: Any,
    meshes: list[Any],
    made: dict[Any, Any],
) -> dict[str, Any]:
    entry = setup_of(source).lod.levels.add()
    entry.armature, entry.collection, entry.bones, entry.error = (
        armature,
        collection,
        level.count,
        level.error,
    )
    entry.vertices = sum(len(mesh.data.vertices) for mesh in meshes)
    entry.shares_actions = level.translator.solver == "none" and original.is_plain
    removed = [name for name in original.rig.skeleton.names if name not in level.skeleton.names]
    entry.removed = json.dumps(removed)
    for theirs, mine in made.items():
        pair = entry.actions.add()
        pair.source, pair.action = theirs, mine
    return {
        "object": armature.name,
        "meshes": [mesh.name for mesh in meshes],
        "actions": {theirs.name: mine.name for theirs, mine in made.items()},
        "bones": level.count,
        "error_cm": level.error * 100,
        "vertices": entry.vertices,
        "removed": removed,
    }


def refit_levels(armature: Any, actions: Sequence[Any] | None = None) -> Work[Outcome]:
    """Give every level the actions that it lacks: by default, of the ticked ones."""
    original, levels, made = Original(armature), living_levels(armature), []
    actions = ticked_actions(armature) if actions is None else actions
    with all_or_nothing():
        for action in actions:
            lacking = [
                (n, level) for n, level in enumerate(levels, 1) if not action_on(level, action)
            ]
            clip = (yield from original.read(action)) if lacking else None
            for number, level in lacking:
                translator, names, placement = stored_translator(level.armature, original.skeleton)
                rig = Rig(level.armature)
                skeleton = rig.skeleton.subset(
                    np.array([rig.skeleton.names.index(n) for n in names])
                )
                # Either may have been moved since; the fit holds where both stood then.
                both = (
                    replace(each, placement=placement) for each in (original.skeleton, skeleton)
                )
                fitted, _ = yield from translator.clip(next(both), next(both), clip)
                made.append((level, action, _write(rig, names, fitted, action, f"LOD{number}")))
    for level, source, action in made:
        pair = level.actions.add()
        pair.source, pair.action = source, action
    return Outcome(f"Refitted {len(made)} actions")
