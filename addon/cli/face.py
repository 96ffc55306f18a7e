"""Drive any face rig from a capture and a few posed examples."""

import argparse
from pathlib import Path
from typing import Any

import bpy

from ...core.errors import RigError, SettingError
from ...core.face.settings import FaceSettings
from ...core.work import Work
from ..jobs import face, face_files
from ..jobs.outcome import Outcome
from ..scene.actions import fit_scene, set_scene_rate
from ..scene.exporting import save
from ..scene.importing import main_armature, open_file
from ..settings.stored import setup_of
from .flags import add_files, add_settings

_MOST_SUGGESTIONS = 200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser, "RIG", output=False)
    parser.add_argument(
        "--capture", type=Path, metavar="FILE", required=True, help=".c3d, .trc or .csv"
    )
    parser.add_argument(
        "--suggest", type=int, metavar="N", help="only name the rows that are most worth posing"
    )
    parser.add_argument(
        "--examples",
        type=Path,
        metavar="FILE",
        help="a CSV of posed rows, or a .json preset (default: a .blend's own)",
    )
    parser.add_argument("--head-bone", metavar="NAME", help="the bone that gets the head's motion")
    parser.add_argument(
        "--key-poses", action="store_true", help="pass the result through Key Poses"
    )
    add_settings(parser, FaceSettings)


def _rig(name: str | None) -> Any:
    objects: list[Any] = list(bpy.context.scene.objects)
    if name is None and (ready := [each for each in objects if each.posewright.face.actor]):
        return ready[0]
    keyed = [each for each in objects if each.type == "MESH" and each.data.shape_keys]
    if name is None and keyed:
        head = max(keyed, key=lambda each: len(each.data.shape_keys.key_blocks))
        return head.find_armature() or head
    if name is None and not any(each.pose for each in objects):
        raise RigError("There is no armature and no shape key in the file")
    return main_armature(name)


def run(options: argparse.Namespace) -> Work[Outcome]:
    if (options.suggest is None) == (options.output is None):
        raise SettingError("Give either --output or --suggest")
    if options.suggest is not None and not 0 < options.suggest <= _MOST_SUGGESTIONS:
        raise SettingError(f"--suggest must be from 1 to {_MOST_SUGGESTIONS}")
    notes = open_file(options.input, unit=options.unit)
    rig = _rig(options.armature)
    setup = setup_of(rig).face
    settings = face_files.set_up(rig, options.capture, options.examples, vars(options))
    if options.head_bone and not (rig.pose and options.head_bone in rig.pose.bones):
        raise SettingError(f'"{rig.name}" has no bone "{options.head_bone}"')
    setup.head_bone = options.head_bone or setup.head_bone
    setup.through_keys |= options.key_poses
    if options.suggest:
        return face.suggest(rig, options.suggest)
    if options.input.suffix.lower() != ".blend":
        set_scene_rate(min(face.open_capture(rig)[0].rate, 240))
    outcome = yield from face.bake(rig, settings)
    fit_scene(setup.action)
    save(options.output, {rig: [setup.action]})
    outcome.notes[:0] = notes
    return outcome
