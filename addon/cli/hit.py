"""Put blows on an action, or make a game's set of reactions."""

import argparse
from pathlib import Path

import bpy

from ...core.errors import SettingError
from ...core.hits.settings import HitSettings
from ...core.motion.model import Clip
from ...core.work import Work
from ..jobs.hits import bake_hits, make_set, stored_mask
from ..jobs.networks import bake_network
from ..jobs.outcome import Outcome
from ..jobs.retarget import Borrowed
from ..jobs.target import Target
from ..scene.actions import fit_scene, scene_rate
from ..scene.exporting import save
from ..scene.importing import main_armature, open_file
from ..settings.derived import settings_from
from ..settings.stored import setup_of
from .flags import add_files, add_settings, named_actions, names, positive


def _hit(text: str) -> tuple[float, str, float, float]:
    """A bone's name may hold commas."""
    try:
        seconds, *bone, degrees, newtons = text.split(",")
        return float(seconds), ",".join(bone).strip(), float(degrees), float(newtons)
    except ValueError:
        raise argparse.ArgumentTypeError(f'"{text}" is not SECONDS,BONE,DEGREES,NEWTONS') from None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser, "CHARACTER")
    parser.add_argument(
        "--clips", type=Path, nargs="+", metavar="FILE", help="more clips, from other files"
    )
    parser.add_argument("--action", metavar="NAME", required=True, help="what the hits land on")
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument(
        "--hit",
        type=_hit,
        nargs="+",
        action="extend",
        metavar="SECONDS,BONE,DEGREES,NEWTONS",
        help="DEGREES is where it comes from: 0 in front, 90 from the left",
    )
    what.add_argument(
        "--set", action="store_true", help="an action for each direction, force and part"
    )
    parser.add_argument(
        "--directions", type=int, default=8, metavar="N", help="of a set (default: 8)"
    )
    parser.add_argument(
        "--forces",
        type=lambda text: list(map(positive, names(text))),
        default=[300, 900],
        metavar="NEWTONS,...",
        help="of a set (default: 300,900)",
    )
    parser.add_argument(
        "--parts",
        type=names,
        default=["chest", "head"],
        metavar="BONE,...",
        help="of a set (default: chest,head)",
    )
    parser.add_argument(
        "--mask", type=names, default=[], metavar="BONE,...", help="keep these on the base action"
    )
    parser.add_argument(
        "--network", type=Path, metavar="FILE.onnx", help="react by this, not by physics"
    )
    add_settings(parser, HitSettings)


def base_clip(target: Target, name: str) -> tuple[Clip, float]:
    """One of the character's actions or of the borrowed clips, and its first frame."""
    if borrowed := [clip for clip in target.borrowed if clip.name == name]:
        return borrowed[0].resampled(scene_rate()), bpy.context.scene.frame_start
    (action,) = named_actions(target.rig.armature, [name])
    return target.clip(action), action.frame_range[0]


def run(options: argparse.Namespace) -> Work[Outcome]:
    if options.network and (options.set or options.mask):
        raise SettingError("--network goes with neither --set nor --mask")
    borrowed = Borrowed(options.clips, options.unit) if options.clips else None
    notes = open_file(options.input, unit=options.unit)
    armature = main_armature(options.armature)
    settings = settings_from(HitSettings, setup_of(armature).hits, **vars(options))
    target = yield from Target(armature).prepare(borrowed)
    base, start = base_clip(target, options.action)
    masked = options.mask or stored_mask(armature)
    if options.set:
        outcome = yield from make_set(
            target, base, settings, options.directions, options.forces, options.parts, masked
        )
    else:
        hits = [target.hit(*each) for each in options.hit]
        outcome = yield from (
            bake_network(target, base, start, hits, options.network)
            if options.network
            else bake_hits(target, base, start, hits, settings, masked)
        )
    made = [
        bpy.data.actions[name]
        for name in outcome.figures.get("actions", [outcome.figures["action"]])
    ]
    fit_scene(made[0])
    save(options.output, {armature: made})
    outcome.notes[:0] = notes
    return outcome
