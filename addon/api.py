"""The public interface for scripts. Each function does one tool's job, and gives its report.

`settings` are named as on the command line, with _ for -. Those left out are as on the object.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy

from ..core.errors import PosewrightError, SettingError
from ..core.face.settings import FaceSettings
from ..core.formats.takes import TakeSettings
from ..core.hits.settings import HitSettings
from ..core.keyposes.settings import KeySettings, decided_by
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
from .jobs.networks import bake_network
from .jobs.outcome import Outcome
from .jobs.performances import load_performance, stored_roles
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


def _check(kind: type[Settings], given: dict[str, Any]) -> None:
    stored.ensure_registered()
    known = [name for name, _, _ in kind.described()]
    if unknown := given.keys() - known:
        raise SettingError(f'"{min(unknown)}" is none of the settings {", ".join(known)}')


def _settings[T: Settings](kind: type[T], owner: Any, tool: str, given: dict[str, Any]) -> T:
    _check(kind, given)
    return settings_from(kind, getattr(stored.setup_of(owner), tool), **given)


def _report(work: Work[Outcome]) -> Report:
    return finish(work).report


def add_sample() -> bpy.types.Object:
    stored.ensure_registered()
    return bpy.data.objects[_report(samples.add_sample())["object"]]


def puppet(
    armature: Any,
    take: File,
    *,
    trackers: Sequence[str] | None = None,
    calibration: File | None = None,
    **settings: Any,
) -> Report:
    of_take = {name: settings.pop(name, None) for name, _, _ in TakeSettings.described()}
    chosen = _settings(PuppetSettings, armature, "puppet", settings)
    performance = load_performance(
        Path(take),
        Path(calibration) if calibration else None,
        stored_roles(armature) if trackers is None else list(trackers),
        _settings(TakeSettings, armature, "puppet", of_take),
    )
    return _report(puppets.bake(armature, performance, chosen))


def retarget(armature: Any, clips: Sequence[File]) -> Report:
    stored.ensure_registered()
    return _report(add_clips(armature, Borrowed([Path(each) for each in clips])))


def key_poses(owner: Any, action: Any, **settings: Any) -> Report:
    chosen = _settings(KeySettings, owner, "keying", {"by": decided_by(settings)} | settings)
    return _report(keys.make_keys(owner, [action], chosen))


def levels(armature: Any, bones: Sequence[int], **settings: Any) -> Report:
    return _report(
        lod.make_levels(armature, "bones", bones, _settings(LodSettings, armature, "lod", settings))
    )


def crowd(characters: Sequence[Any], **settings: Any) -> Report:
    return _report(
        crowds.make_crowd(characters, _settings(CrowdSettings, characters[0], "crowd", settings))
    )


def face(rig: Any, capture: File, examples: File | None = None, **settings: Any) -> Report:
    _check(FaceSettings, settings)
    chosen = face_files.set_up(rig, Path(capture), Path(examples) if examples else None, settings)
    return _report(faces.bake(rig, chosen))


def hit(
    armature: Any,
    action: Any,
    blows: Sequence[tuple[float, str, float, float]],
    *,
    network: File | None = None,
    **settings: Any,
) -> Report:
    """A blow is seconds, bone, degrees and newtons."""
    chosen = _settings(HitSettings, armature, "hits", settings)
    target = finish(Target(armature).prepare())
    scene = target, target.clip(action), action.frame_range[0], [target.hit(*b) for b in blows]
    if network:
        return _report(bake_network(*scene, Path(network)))
    return _report(hits.bake_hits(*scene, chosen, hits.stored_mask(armature)))


def train(
    armature: Any, action: Any, output: File, *, python: File = "", **settings: Any
) -> Report:
    chosen = _settings(TrainSettings, armature, "hits", settings)
    target = finish(Target(armature).prepare())
    return _report(training.train(target, target.clip(action), chosen, Path(output), str(python)))
