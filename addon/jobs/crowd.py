"""Makes and changes crowds."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.errors import RigError, SettingError
from ...core.lod import scatter
from ...core.lod.control import Plan
from ...core.lod.settings import MOST_AGENTS, CrowdSettings, LodSettings
from ...core.motion.arrays import Floats, length
from ...core.motion.kinematics import heads
from ...core.work import Work, finish, stage
from ..crowds.crowd import (
    Crowd,
    attribute,
    scene_frames,
    set_attribute,
    set_points,
    world_triangles,
)
from ..crowds.gauging import gauge_errors, gauge_motion
from ..crowds.nodes import placing_nodes
from ..crowds.pool import bones_of
from ..crowds.real import real_agent
from ..crowds.stand_ins import build_stand_in, lengths_of
from ..crowds.viewing import add_camera
from ..levels.showing import action_on, show_level
from ..levels.thinning import triangles
from ..scene.actions import spread_over
from ..scene.clips import read_clip
from ..scene.importing import all_or_nothing
from ..scene.rig import Rig, gather
from ..scene.skins import worn_by
from ..settings.lod import living_levels
from ..settings.rollback import unless_it_fails
from ..settings.stored import setup_of
from .character import ticked_actions
from .lod import make_levels, refit_levels
from .outcome import Outcome

_DEFAULT_LEVELS = (0.5, 0.35, 0.25, 0.2)
_TRIANGLES = (0.3, 0.015)  # the shares that the finest and the coarsest level keep
_FEWEST_TRIANGLES = 150


def _crowd_actions(armature: Any) -> Work[list[Any]]:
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


def _cast(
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


def _given_places(setup: Any) -> tuple[Floats, Floats | None] | None:
    """Places and headings that the user has laid out."""
    if setup.place in ("SURFACE", "POINTS") and setup.on is None:
        raise SettingError("Choose the mesh that the agents stand on")
    places, headings = None, None
    if setup.place == "POINTS":
        mesh, matrix = (
            setup.on.evaluated_get(bpy.context.evaluated_depsgraph_get()).data,
            np.array(setup.on.matrix_world),
        )
        places = gather(mesh.vertices, "co", 3) @ matrix[:3, :3].T + matrix[:3, 3]
    elif setup.place == "COPIES":
        objects = setup.copies.all_objects if setup.copies else ()
        tops = [
            each.matrix_world
            for each in objects
            if not (each.parent and each.parent.name in objects)
        ]
        places, headings = (
            np.array([each.translation for each in tops]),
            np.array([each.to_euler().z for each in tops]),
        )
    if places is not None and not 0 < len(places) <= MOST_AGENTS:
        raise SettingError(
            f"There are {len(places)} places, and a crowd may have 1 to {MOST_AGENTS:,}"
        )
    return None if places is None else (places, headings)


def make_crowd(
    characters: Sequence[Any], settings: CrowdSettings, actions: Sequence[Any] | None = None
) -> Work[Outcome]:
    """Placed as the first character's set-up says. `actions` stand in for the ticked ones."""
    wishes, random = setup_of(characters[0]).crowd, np.random.default_rng(settings.seed)
    given = _given_places(wishes)
    count = len(given[0]) if given else settings.count
    scene_frames(count)
    with all_or_nothing(), unless_it_fails(*(setup_of(each).lod for each in characters)):
        crowd = _new_crowd(wishes, settings)
        setup, clips, notes = setup_of(crowd).crowd, [], []
        for number, armature in enumerate(characters):
            own = actions or (yield from stage(_crowd_actions(armature), 0, 0))
            if not actions and len(own) < len(ticked_actions(armature)):
                notes.append(f'"{armature.name}" plays the {len(own)} actions that loop upright')
            work = _cast(armature, own, number, setup.cast.add())
            clips += yield from stage(
                work, *(0.8 * np.array([number, number + 1]) / len(characters))
            )
        setup.clips, height = (
            json.dumps(clips),
            float(np.median([clip["height"] for clip in clips])),
        )
        spacing, headings = (
            settings.spacing * height,
            np.radians(random.uniform(-1, 1, count) * settings.turn),
        )
        if given:
            places = given[0]
            headings = (
                headings if given[1] is None else given[1] - characters[0].matrix_world.to_euler().z
            )
        elif wishes.place == "SURFACE":
            places = scatter.on_a_surface(
                world_triangles(wishes.on, Matrix()), count, spacing, random
            )
        else:
            places = scatter.in_a_grid(count, spacing, random) + np.array(
                bpy.context.scene.cursor.location
            )
        chances = 1 / np.array([len(setup.cast[clip["character"]].actions) for clip in clips])
        parts = random.choice(len(clips), count, p=chances / chances.sum())
        set_points(
            crowd.data,
            places,
            clip=parts,
            phase=random.random(count),
            heading=headings,
            held=np.zeros(count, bool),
        )
        if bpy.context.scene.camera is None:
            add_camera(places, height)
            notes.append("A camera was added")
        plan = yield from stage(Crowd(crowd).replan(), 0.8, 1)
    if wishes.place == "COPIES":
        wishes.copies.hide_viewport = wishes.copies.hide_render = True
    if bpy.context.mode == "OBJECT":
        for each in bpy.context.selected_objects:
            each.select_set(False)
        crowd.select_set(True)
        bpy.context.view_layer.objects.active = crowd
    return _outcome(crowd, plan, notes)


def _new_crowd(wishes: Any, settings: CrowdSettings) -> Any:
    crowd, plan = (
        bpy.data.objects.new(name, bpy.data.meshes.new(name)) for name in ("Crowd", "Crowd Plan")
    )
    bpy.context.scene.collection.objects.link(crowd)
    setup = setup_of(crowd).crowd
    for name, value in asdict(settings).items():
        setattr(setup, name, value)
    setup.place, setup.on, setup.focus = wishes.place, wishes.on, wishes.focus
    setup.plan, setup.slots = plan, bpy.data.collections.new(f"{crowd.name} Slots")
    modifier: Any = crowd.modifiers.new("Crowd", "NODES")
    modifier.node_group, modifier.show_in_editmode = placing_nodes(plan, setup.slots), True
    return crowd


def _outcome(crowd: Any, plan: Plan, notes: list[str]) -> Outcome:
    agents, shares = plan.levels.shape[1], np.bincount(plan.levels.ravel()) / plan.levels.size
    figures = {"object": crowd.name, "agents": agents, "slots": len(plan.pools)}
    figures |= {"bones": crowd.posewright.crowd.bones, "level_shares": shares.tolist()}
    return Outcome(f"{agents} agents share {len(plan.pools)} evaluated characters", notes, figures)


def update_crowd(crowd: Any) -> Work[Outcome]:
    """Plan again, for the agents, the view and the scene's range as they are now."""
    return _outcome(crowd, (yield from Crowd(crowd).replan()), [])


def hold_agents(crowd: Any, agents: Sequence[int], *, held: bool) -> Work[Outcome]:
    flags = attribute(crowd.data, "held")
    flags[list(agents)] = held
    set_attribute(crowd.data, "held", flags)
    return update_crowd(crowd)


def make_real(crowd: Any, agents: Sequence[int]) -> Work[Outcome]:
    """Turn agents into copies of their characters, and take them out of the crowd."""
    snapshot = Crowd(crowd)
    paths = snapshot.paths()
    with all_or_nothing():
        made = [real_agent(snapshot, paths[:, agent], agent).name for agent in agents]
    stay = np.setdiff1d(np.arange(len(snapshot.starts)), agents)
    values = {
        name: attribute(crowd.data, name)[stay] for name in ("clip", "phase", "heading", "held")
    }
    set_points(crowd.data, snapshot.starts[stay], **values)
    if len(stay):
        finish(update_crowd(crowd))
    yield 1.0
    return Outcome(f"Made {len(made)} agents real", figures={"objects": made})
