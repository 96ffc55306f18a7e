"""The public interface for scripts. Each function does one tool's job, and gives its report.

`settings` are the command line's flags, with _ for -. Those left out are as stored on the object.
"""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy

from ..core.errors import PosewrightError, SettingError
from ..core.face.settings import FaceSettings
from ..core.hits.settings import Hit, HitSettings
from ..core.keyposes.settings import KeySettings
from ..core.lod.settings import CrowdSettings, LodSettings
from ..core.networks.settings import TrainSettings
from ..core.puppet.settings import PuppetSettings
from ..core.settings import Settings
from ..core.work import Work, finish
from .jobs import crowd as crowds
from .jobs import face as faces
from .jobs import face_files, hits, keys, lod, training
from .jobs import puppet as puppets
from .jobs import sample as samples
from .jobs.outcome import Outcome
from .jobs.retarget import Borrowed, add_clips
from .jobs.target import Target
from .settings import stored
from .settings.derived import settings_from

__all__ = [
    "PosewrightError",
    "add_sample",
    "crowd",
    "face",
    "hit",
    "key_poses",
    "levels",
    "puppet",
    "retarget",
    "train",
]
type File = str | Path
type Report = dict[str, Any]


def _settings[T: Settings](kind: type[T], owner: Any, tool: str, given: dict[str, Any]) -> T:
    stored.ensure_registered()
    known = [name for name, _, _ in kind.described()]
    if unknown := given.keys() - known:
        raise SettingError(f'"{min(unknown)}" is none of the settings {", ".join(known)}')
    return settings_from(kind, getattr(stored.setup_of(owner), tool), **given)


def _report(work: Work[Outcome]) -> Report:
    outcome = finish(work)
    return outcome.figures | {"notes": outcome.notes}


def add_sample() -> bpy.types.Object:
    stored.ensure_registered()
    return bpy.data.objects[_report(samples.add_sample())["object"]]


def puppet(armature: Any, take: File, **settings: Any) -> Report:
    chosen = _settings(PuppetSettings, armature, "puppet", settings)
    return _report(
        puppets.bake(
            armature,
            puppets.load_performance(Path(take), trackers=puppets.stored_roles(armature)),
            chosen,
        )
    )


def retarget(armature: Any, clips: Sequence[File]) -> Report:
    stored.ensure_registered()
    return _report(add_clips(armature, Borrowed([Path(each) for each in clips])))


def key_poses(owner: Any, action: Any, **settings: Any) -> Report:
    by = {"by": next((name for name in ("poses", "ratio", "tolerance") if name in settings), None)}
    return _report(
        keys.make_keys(owner, [action], _settings(KeySettings, owner, "keying", settings | by))
    )


def levels(armature: Any, bones: Sequence[int], **settings: Any) -> Report:
    return _report(
        lod.make_levels(armature, "bones", bones, _settings(LodSettings, armature, "lod", settings))
    )


def crowd(characters: Sequence[Any], **settings: Any) -> Report:
    return _report(
        crowds.make_crowd(characters, _settings(CrowdSettings, characters[0], "crowd", settings))
    )


def face(rig: Any, capture: File, examples: File | None = None, **settings: Any) -> Report:
    chosen = _settings(FaceSettings, rig, "face", settings)
    face_files.set_up(rig, Path(capture), Path(examples) if examples else None, chosen)
    return _report(faces.bake(rig, chosen))


def hit(
    armature: Any, action: Any, blows: Sequence[tuple[float, str, float, float]], **settings: Any
) -> Report:
    """A blow is seconds, bone, degrees and newtons."""
    chosen, target = (
        _settings(HitSettings, armature, "hits", settings),
        finish(Target(armature).prepare()),
    )
    made = [
        Hit(at, target.anatomy.part_of(target.bone(bone)), math.radians(degrees), force)
        for at, bone, degrees, force in blows
    ]
    return _report(hits.bake_hits(target, target.clip(action), action.frame_range[0], made, chosen))


def train(armature: Any, action: Any, output: File, **settings: Any) -> Report:
    chosen, target = (
        _settings(TrainSettings, armature, "hits", settings),
        finish(Target(armature).prepare()),
    )
    return _report(training.train(target, target.clip(action), chosen, Path(output)))
