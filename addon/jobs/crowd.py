"""Makes and changes crowds."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.errors import SettingError
from ...core.lod import scatter
from ...core.lod.control import Plan
from ...core.lod.settings import MOST_AGENTS, CrowdSettings
from ...core.motion.arrays import Floats
from ...core.work import Work, finish, stage
from ..crowds.crowd import (
    Crowd,
    attribute,
    scene_frames,
    set_attribute,
    set_points,
    world_triangles,
)
from ..crowds.nodes import placing_nodes
from ..crowds.real import real_agent
from ..crowds.viewing import add_camera
from ..rollback import all_or_nothing, unless_it_fails
from ..scene.rig import gather
from ..settings.stored import setup_of
from .casting import cast, crowd_actions
from .character import ticked_actions
from .outcome import Outcome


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
            own = actions or (yield from stage(crowd_actions(armature), 0, 0))
            if not actions and len(own) < len(ticked_actions(armature)):
                notes.append(f'"{armature.name}" plays the {len(own)} actions that loop upright')
            work = cast(armature, own, number, setup.cast.add())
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
