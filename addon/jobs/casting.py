"""Gets a character ready for a crowd: its actions, levels and stand-ins."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from ...core.errors import RigError
from ...core.lod.settings import LodSettings
from ...core.motion.arrays import length
from ...core.motion.kinematics import heads
from ...core.work import Work, finish, stage
from ..crowds.gauging import gauge_errors, gauge_motion
from ..crowds.pool import bones_of
from ..crowds.stand_ins import build_stand_in, lengths_of
from ..levels.showing import action_on, show_level
from ..levels.thinning import triangles
from ..scene.actions import spread_over
from ..scene.clips import read_clip
from ..scene.rig import Rig
from ..scene.skins import worn_by
from ..settings.lod import living_levels
from .character import ticked_actions
from .lod import make_levels, refit_levels

_DEFAULT_LEVELS = (0.5, 0.35, 0.25, 0.2)
_TRIANGLES = (0.3, 0.015)  # the shares that the finest and the coarsest level keep
_FEWEST_TRIANGLES = 150


def crowd_actions(armature: Any) -> Work[list[Any]]:
    """The ticked actions that loop and stay upright; or all, if none does."""
    rig, actions, fitting = Rig(armature), ticked_actions(armature), []
    height = np.ptp(heads(rig.skeleton, rig.skeleton.rest)[0, :, 2])
    for action in actions:
        joints = heads(rig.skeleton, (yield from read_clip(rig, action, spread_over(action, 7))))
        shapes = joints - joints.mean(axis=1, keepdims=True) * (1, 1, 0)
        changes = length(shapes - shapes[0]).mean(axis=1) / height
        upright = np.ptp(joints[..., 2], axis=1).min() > 0.8 * height
        fitting += [action] * bool(upright and changes[-1] < 0.01 and changes.max() > 1e-3)
    return fitting or actions


def cast(
    armature: Any, actions: Sequence[Any], number: int, member: Any
) -> Work[list[dict[str, Any]]]:
    """Make and measure one character's stand-ins."""
    if not actions:
        raise RigError(f'"{armature.name}" has no ticked action for a crowd to play')
    if not any(each.type == "MESH" and not each.hide_render for each in worn_by(armature)):
        raise RigError(f'"{armature.name}" has no mesh for a crowd to show')
    if living_levels(armature):
        yield from stage(refit_levels(armature, actions), 0, 0.4)
    else:
        settings = LodSettings(lock_sockets=False)
        yield from stage(make_levels(armature, "ratio", _DEFAULT_LEVELS, settings, actions), 0, 0.4)
    show_level(armature, 0)
    levels = sorted(living_levels(armature), key=lambda level: -level.bones)
    levels += levels[-1:] * (len(_DEFAULT_LEVELS) - len(levels))
    made = [finish(build_stand_in(armature, actions, f"{armature.name} Stand-in", np.inf))]
    for level, share in zip(levels, np.geomspace(*_TRIANGLES, len(levels)), strict=True):
        most = max(share * triangles(made[0].data), _FEWEST_TRIANGLES)
        own = [action_on(level, action) for action in actions]
        made.append(
            finish(build_stand_in(level.armature, own, f"{made[0].name} {len(made)}", most))
        )
        yield 0.4 + 0.3 * len(made) / (len(levels) + 1)
    member.character = armature
    for each in made:
        member.stand_ins.add().object = each
        for part in (each, bones_of(each)):
            bpy.context.scene.collection.objects.unlink(part)
    for action in actions:
        member.actions.add().action = action
    lengths = np.array(lengths_of(actions), dtype=float)
    starts = np.cumsum(lengths + 1) - lengths - 1
    motions = yield from stage(gauge_motion(made[0], starts, lengths), 0.7, 0.8)
    errors = yield from stage(gauge_errors(made, starts, lengths), 0.8, 1)
    return [
        motion
        | {
            "character": number,
            "action": at,
            "start": starts[at],
            "length": lengths[at],
            "errors": errors[at].tolist(),
        }
        for at, motion in enumerate(motions)
    ]
