"""Key Poses' jobs."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import bpy

from ...core.errors import PosewrightError
from ...core.keyposes.reduction import Reduced
from ...core.keyposes.settings import KeySettings
from ...core.work import Work, finish, stage
from ..keying.study import NoMotionError, Scope, Study
from ..scene.actions import assign, assigned, fingerprint, holders_of, slot_for
from ..settings.derived import settings_from
from ..settings.picks import original, picks_of, set_picks
from ..settings.stored import action_setup, setup_of
from .character import ticked_actions
from .outcome import Outcome


@dataclass
class Result:
    """The key poses last shown, kept so that the count can be dragged."""

    study: Study
    reduced: Reduced
    uid: int  # of the action
    seen: set[int]  # fingerprints of what was written to it; undo may bring any of them back

    @property
    def worst_frame(self) -> float:
        return float(self.study.frames[self.reduced.misses.worst.argmax()])


_latest: list[Result] = []


def result_on(owner: bpy.types.Object) -> Result | None:
    """The latest result, if it is what plays on this object."""
    action = assigned(owner)[1]
    return next((each for each in _latest if action and each.uid == action.session_uid), None)


def forget() -> None:
    _latest.clear()


def stored_keys(owner: bpy.types.Object) -> Work[Outcome]:
    """Key poses as the object's set-up asks."""
    setup = setup_of(owner).keying
    bones = None
    if setup.selected_only and owner.type == "ARMATURE":
        bones = [bone.name for bone in owner.pose.bones if bone.select]
    every = setup.all_ticked and owner.type == "ARMATURE"
    actions = ticked_actions(owner) if every else [original(a) for a in assigned(owner)[1:] if a]
    scope = Scope((setup.start, setup.end) if setup.use_range else None, bones)
    settings = settings_from(KeySettings, setup)
    outcome = yield from make_keys(owner, actions, settings, scope)
    if (result := result_on(owner)) and setup.by != "poses":
        setup.poses = len(result.reduced.keys)  # so that dragging starts from here
    return outcome


def make_keys(
    owner: bpy.types.Object,
    actions: Sequence[bpy.types.Action],
    settings: KeySettings,
    scope: Scope | None = None,
    *,
    show: bool = True,
) -> Work[Outcome]:
    """A new action of key poses for each action, which takes over where the original played."""
    if not actions:
        raise NoMotionError(f'"{owner.name}" has no action to make key poses from')
    made: dict[Any, Any] = {}
    notes, results = [], {}
    try:
        for done, action in enumerate(actions):
            try:
                work = _reduce(owner, action, settings, scope or Scope())
                made[action], result = yield from stage(
                    work, done / len(actions), (done + 1) / len(actions)
                )
            except NoMotionError as error:
                if not made and done == len(actions) - 1:
                    raise
                notes.append(f"{error}, and stays as it is")
                continue
            results[action.name] = _figures(made[action], result)
            playing = assigned(owner)[1]
            if len(made) == 1 or (playing and original(playing) == action):
                shown = action, result
    except BaseException:
        bpy.data.batch_remove(list(made.values()))
        raise
    if show:
        _show(owner, made, shown[0])
    _latest[:] = [shown[1]]
    figures = results[shown[0].name]
    summary = f"Made key poses for {len(made)} actions"
    if len(made) == 1:
        poses, worst = len(figures["frames"]), figures["worst_cm"]
        summary = f'"{figures["action"]}" has {poses} poses, at most {worst:.2f} cm off'
    return Outcome(summary, notes, {"object": owner.name, **figures, "actions": results})


def _reduce(
    owner: bpy.types.Object, action: Any, settings: KeySettings, scope: Scope
) -> Work[tuple[bpy.types.Action, Result]]:
    study = Study(owner, action, scope)
    yield from stage(study.prepare(), 0, 0.4)
    reduced = yield from stage(study.reducer.reduce(settings), 0.4, 1)
    copy = action.copy()
    copy.name, copy.use_fake_user = f"{action.name} Keys", True
    action_setup(copy).source, action_setup(copy).ticked = action, False
    study.write(copy, reduced)
    return copy, Result(study, reduced, copy.session_uid, {fingerprint(copy)})


def _figures(action: bpy.types.Action, result: Result) -> dict[str, Any]:
    misses = result.reduced.misses
    return {
        "action": action.name,
        "frames": result.reduced.spline.times.tolist(),
        "mean_cm": float(misses.mean.mean() * 100),
        "worst_cm": float(misses.worst.max() * 100),
        "worst_frame": result.worst_frame,
    }


def _show(owner: bpy.types.Object, made: dict[Any, Any], first: bpy.types.Action) -> None:
    """Copies keep their slots' handles, so each holder gets its own slot back."""
    for holder in holders_of(bpy.context.scene):
        animation = holder.animation_data
        source = animation.action if animation.action in made else original(animation.action)
        if source in made and (holder == owner or holder.id_type == "KEY" or len(source.slots) > 1):
            handle = animation.action_slot_handle
            assign(
                holder,
                made[source],
                next((s for s in made[source].slots if s.handle == handle), None),
            )
    if (
        owner.type == "ARMATURE"
        and assigned(owner)[1] not in made.values()
        and (slot := slot_for(owner, made[first]))
    ):
        assign(owner, made[first], slot)


def follow_count(owner: bpy.types.Object) -> None:
    """Redo the key poses that are playing with the count as it is now, unless they were edited."""
    result, setup, action = result_on(owner), setup_of(owner).keying, assigned(owner)[1]
    if result is None or setup.by != "poses" or result.study.action is None:
        return
    if fingerprint(action) not in result.seen:
        return
    with suppress(PosewrightError):  # the rig has changed; the button will say how
        result.reduced = finish(result.study.reducer.reduce(settings_from(KeySettings, setup)))
        result.study.write(action, result.reduced)
        result.seen.add(fingerprint(action))


def pin_result(owner: bpy.types.Object) -> Outcome:
    """Pin the frames of the key poses on their original, which puts them in Puppet's library."""
    result, action = result_on(owner), assigned(owner)[1]
    frames = [round(time) for time in result.reduced.spline.times]
    set_picks(action, picks_of(action) | dict.fromkeys(frames, False))
    return Outcome(f'Pinned {len(frames)} frames of "{original(action).name}"')
