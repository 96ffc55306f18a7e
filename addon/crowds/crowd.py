"""A crowd object: a vertex for each agent, and the plan that its nodes play."""

import json
from typing import Any

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

from ...core.errors import SettingError
from ...core.lod.control import Agents, Plan, Repertoire, plan
from ...core.lod.settings import MOST_AGENT_FRAMES
from ...core.motion import transforms
from ...core.motion.arrays import Floats, apply
from ...core.work import Work, stage
from ..scene.actions import scene_rate
from ..scene.rig import gather
from .pool import fill_pool
from .viewing import read_view

_KINDS = {"f": ("FLOAT", np.float32), "i": ("INT", np.int32), "b": ("BOOLEAN", np.bool_)}
_GROUND_STEP = 12  # frames between two looks at the ground


def is_crowd(owner: Any) -> bool:
    has_nodes = owner and owner.modifiers and owner.modifiers[0].type == "NODES"
    return bool(has_nodes and owner.posewright.crowd.plan)


def set_points(mesh: Any, places: Floats, **attributes: Any) -> None:
    mesh.clear_geometry()
    mesh.vertices.add(len(places))
    mesh.attributes["position"].data.foreach_set("vector", places.astype(np.float32).ravel())
    for name, values in attributes.items():
        set_attribute(mesh, name, values)


def set_attribute(mesh: Any, name: str, values: Any) -> None:
    kind, dtype = _KINDS[values.dtype.kind]
    attribute = mesh.attributes.get(name) or mesh.attributes.new(name, kind, "POINT")
    attribute.data.foreach_set("value", values.astype(dtype).ravel())
    mesh.update()


def attribute(mesh: Any, name: str) -> Any:
    stored = mesh.attributes[name]
    values: Any = np.empty(len(stored.data), dict(_KINDS.values())[stored.data_type])
    stored.data.foreach_get("value", values)
    return values


def scene_frames(count: int) -> Floats:
    scene = bpy.context.scene
    frames = np.arange(scene.frame_start, scene.frame_end + 1.0)
    if count * len(frames) > MOST_AGENT_FRAMES:
        raise SettingError(
            f"{count} agents over {len(frames)} frames are too many: their product may be "
            f"{MOST_AGENT_FRAMES:,}. Shorten the scene's range, or use fewer agents"
        )
    return frames


class Crowd:
    """A snapshot. Places and headings are in the crowd object's space."""

    def __init__(self, owner: Any) -> None:
        self.owner, self.setup, mesh = owner, owner.posewright.crowd, owner.data
        if not len(mesh.vertices):
            raise SettingError(f'"{owner.name}" has no agents left')
        self.clips = json.loads(self.setup.clips)
        self.agents = Agents(*(attribute(mesh, name) for name in ("clip", "phase", "held")))
        self.turns = transforms.yawed(attribute(mesh, "heading"))
        self.starts = gather(mesh.vertices, "co", 3)
        self.frames = scene_frames(len(self.starts))

    def of_clips(self, name: str) -> Any:
        return np.array([clip[name] for clip in self.clips])

    def repertoire(self) -> Repertoire:
        scale = max(self.owner.matrix_world.to_scale())
        depth = max(len(clip["errors"]) for clip in self.clips)
        errors = np.array([(clip["errors"] + [np.inf] * depth)[:depth] for clip in self.clips])
        counts = map(self.of_clips, ("character", "start", "length"))
        sizes = (scale * each for each in (self.of_clips("speed"), self.of_clips("height"), errors))
        return Repertoire(*counts, *sizes)

    def paths(self) -> Floats:
        """(frames, agents, 3)."""
        paces = apply(self.turns, self.of_clips("pace")[self.agents.clips]) * self.setup.travel
        elapsed = (self.frames - self.frames[0]).astype(np.float32)
        places = self.starts.astype(np.float32) + elapsed[:, None, None] * paces.astype(np.float32)
        if self.setup.place == "SURFACE" and self.setup.on and paces.any():
            self._follow_ground(places, np.flatnonzero(paces.any(axis=1)))
        return places

    def _follow_ground(self, places: Floats, movers: Any) -> None:
        """Past the surface's edge an agent keeps its height."""
        corners = world_triangles(self.setup.on, self.owner.matrix_world.inverted()).reshape(-1, 3)
        tree = BVHTree.FromPolygons(
            corners.tolist(),
            np.arange(len(corners)).reshape(-1, 3).tolist(),
            all_triangles=True,
            epsilon=0,
        )
        rows = np.unique(np.append(np.arange(0, len(places), _GROUND_STEP), len(places) - 1))
        reach = float(self.of_clips("height").max())
        for agent in movers:
            heights = [places[0, agent, 2]]
            for x, y, _ in places[rows[1:], agent].tolist():
                hit = tree.ray_cast((x, y, heights[-1] + reach), (0, 0, -1))[0]
                heights.append(hit.z if hit else heights[-1])
            places[:, agent, 2] = np.interp(np.arange(len(places)), rows, heights)

    def on_the_spot(self, shares: Floats) -> Floats:
        """What takes away the way that each clip itself has made, so far through it."""
        return -shares[..., None] * apply(
            self.turns, self.of_clips("way")[self.agents.clips]
        ).astype(np.float32)

    def replan(self) -> Work[Plan]:
        setup, places, to_world = self.setup, self.paths(), np.array(self.owner.matrix_world, "f4")
        view = yield from stage(read_view(self.owner, self.frames), 0, 0.3)
        seen = places @ to_world[:3, :3].T + to_world[:3, 3]
        work = plan(
            self.agents, self.repertoire(), seen, view, self.frames, setup.budget, scene_rate()
        )
        made = yield from stage(work, 0.3, 0.9)
        stand_ins = [[each.object for each in member.stand_ins] for member in setup.cast]
        fill_pool(setup.slots, stand_ins, made, self.frames)
        places += self.on_the_spot(made.shares)
        set_points(setup.plan.data, places.reshape(-1, 3), slot=made.slots)
        set_attribute(self.owner.data, "agent", np.arange(len(self.starts)))
        nodes = self.owner.modifiers[0].node_group.nodes
        for name, value in (
            ("First", self.frames[0]),
            ("Last", self.frames[-1]),
            ("Count", len(self.starts)),
        ):
            nodes[name].integer = int(value)
        setup.plan["levels"] = [level for _, level in made.pools]
        setup.plan["view"] = view.matrices.ravel().tolist()
        setup.bones = sum(
            len(each.modifiers[0].object.pose.bones)
            for each in (stand_ins[c][level] for c, level in made.pools)
        )
        setup.edition += 1
        return made


def world_triangles(owner: Any, then: Any) -> Floats:
    """(n, 3, 3) of the evaluated mesh, in the world and `then` under one more matrix."""
    mesh = owner.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    corners = np.empty(3 * len(mesh.loop_triangles), dtype=np.int32)
    mesh.loop_triangles.foreach_get("vertices", corners)
    matrix = np.array(then @ owner.matrix_world)
    return (gather(mesh.vertices, "co", 3) @ matrix[:3, :3].T + matrix[:3, 3])[corners].reshape(
        -1, 3, 3
    )
