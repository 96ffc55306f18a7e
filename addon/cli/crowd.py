"""Make a crowd of a character, whose agents switch between its levels."""

import argparse

import bpy

from ...core.errors import FileError
from ...core.lod.settings import CrowdSettings
from ...core.work import Work
from ..jobs.crowd import make_crowd
from ..jobs.outcome import Outcome
from ..scene.exporting import save
from ..scene.importing import main_armature, open_file
from ..scene.skins import worn_by
from ..settings.derived import settings_from
from ..settings.stored import setup_of
from .flags import add_files, add_settings, named_actions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser, "INPUT")
    parser.add_argument(
        "--action",
        action="append",
        metavar="NAME",
        help="a clip to play; may be repeated (default: the ticked ones that loop)",
    )
    add_settings(parser, CrowdSettings)


def run(options: argparse.Namespace) -> Work[Outcome]:
    if options.output.suffix.lower() != ".blend":
        raise FileError("Only a .blend can hold a crowd")
    settings_from(CrowdSettings, CrowdSettings(), **vars(options))  # refuse before reading
    notes = open_file(options.input, unit=options.unit)
    armature = main_armature(options.armature)
    settings = settings_from(CrowdSettings, setup_of(armature).crowd, **vars(options))
    actions = named_actions(armature, options.action) if options.action else None
    outcome = yield from make_crowd([armature], settings, actions)
    away = bpy.data.collections.new(f"{armature.name} Original")  # it would stand among its agents
    bpy.context.scene.collection.children.link(away)
    for each in (armature, *worn_by(armature)):
        for collection in each.users_collection:
            collection.objects.unlink(each)
        away.objects.link(each)
    away.hide_render = bpy.context.view_layer.layer_collection.children[away.name].hide_viewport = (
        True
    )
    save(options.output, {})
    outcome.notes[:0] = notes
    return outcome
