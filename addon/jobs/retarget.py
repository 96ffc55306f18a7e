"""Borrows clips from other humanoids' files."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np

from ...core.errors import RigError, SettingError
from ...core.motion.humanoid import Humanoid
from ...core.motion.model import Clip, Skeleton
from ...core.motion.retarget import retarget
from ...core.work import Work, finish, stage
from ..scene.actions import assign, scene_rate
from ..scene.bodies import find_body, read_clips
from ..scene.importing import check_readable, visiting
from ..scene.poser import Poser
from ..scene.rig import Rig
from ..settings.stored import action_setup, chosen_bones
from .character import ticked_actions
from .outcome import Outcome


class Borrowed:
    """Files of clips. `unit` is for those that are BVH."""

    def __init__(self, paths: Sequence[Path], unit: float | None = None) -> None:
        for path in paths:
            check_readable(path)
        self._paths, self._unit = paths, unit
        self.notes: list[str] = []

    def clips_for(self, body: Humanoid) -> Work[list[Clip]]:
        """Every ticked clip in the files, on the body's skeleton."""
        clips = []
        for done, path in enumerate(self._paths):
            try:
                clips += self._clips_in(path, body)
            except RigError as error:
                raise RigError(f"{path.name}: {error}") from error
            yield (done + 1) / len(self._paths)
        return clips

    def _clips_in(self, path: Path, body: Humanoid) -> list[Clip]:
        with visiting(path, self._unit) as (armature, actions, notes):
            rig = Rig(armature)
            clips = finish(read_clips(rig, [each for each in actions if action_setup(each).ticked]))
            if not clips:
                raise RigError("It has no clips")
            if len(clips) == 1:  # a lone clip has a name such as "Take 001"
                clips = [replace(clips[0], name=path.stem)]
            self.notes += notes
            if _same_rig(rig.skeleton, body.rig):  # then props and helpers keep their motion too
                return [body.adopt(clip) for clip in clips]
            source = find_body(rig, clips, chosen_bones(armature))
        return [retarget(source.adopt(clip), source, body) for clip in clips]


def _same_rig(a: Skeleton, b: Skeleton) -> bool:
    return a.names == b.names and np.allclose(a.rest.matrices(), b.rest.matrices(), atol=1e-4)


def add_clips(armature: bpy.types.Object, borrowed: Borrowed) -> Work[Outcome]:
    """Give the character the borrowed clips as new actions, and assign the first."""
    rig, rate = Rig(armature), scene_rate()
    own = yield from stage(read_clips(rig, ticked_actions(armature), most=100), 0, 0.05)
    body = find_body(rig, own, chosen_bones(armature))
    clips = yield from stage(borrowed.clips_for(body), 0.05, 1)
    if not clips:
        raise SettingError("Choose the files to borrow clips from")
    poser, actions = Poser(rig, body, [body.skeleton.rest, *clips]), []
    for clip in clips:
        played = body.release(clip.resampled(rate))
        actions.append(finish(poser.write(played, bpy.context.scene.frame_start)))
    assign(armature, actions[0], actions[0].slots[0])
    names = [action.name for action in actions]
    figures = {"object": armature.name, "action": names[0], "actions": names}
    return Outcome(f"Retargeted {len(actions)} clips", borrowed.notes, figures)
