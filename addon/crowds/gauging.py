"""Measures stand-ins on Blender's evaluated meshes: their errors, and how their clips move."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

from ...core.motion.arrays import Floats, length
from ...core.motion.contacts import floor_velocity
from ...core.work import Work
from ..scene.actions import scene_rate, set_frame
from ..scene.rig import gather
from .pool import bones_of

_PROBES, _MOMENTS = 300, 4
_NEARLY_ALL = 99  # per cent


@contextmanager
def _alone(stand_ins: Sequence[Any]) -> Iterator[Any]:
    """A function from a time on the reel to the graph of a scene with only these."""
    scene = bpy.data.scenes.new("Posewright scratch")
    for each in stand_ins:
        scene.collection.objects.link(each)
    scene.view_layers[0].update()

    def at(time: float) -> Any:
        set_frame(time, scene)
        return scene.view_layers[0].depsgraph

    try:
        yield at
    finally:
        bpy.data.scenes.remove(scene)


def surface(owner: Any, graph: Any) -> tuple[Floats, BVHTree]:
    """Some of the evaluated vertices, and a tree of all faces."""
    points = gather(owner.evaluated_get(graph).data.vertices, "co", 3)
    return points[:: len(points) // _PROBES + 1], BVHTree.FromObject(
        owner, graph, deform=True, cage=False, epsilon=0
    )


def gaps(a: tuple[Floats, BVHTree], b: tuple[Floats, BVHTree]) -> list[float]:
    """From each surface's vertices to the other surface."""
    return [
        tree.find_nearest(point)[3]
        for points, tree in ((a[0], b[1]), (b[0], a[1]))
        for point in points.tolist()
    ]


def gauge_errors(stand_ins: Sequence[Any], starts: Floats, lengths: Floats) -> Work[Floats]:
    """(clips, levels), beside the first stand-in."""
    errors = np.zeros((len(starts), len(stand_ins)))
    with _alone(stand_ins) as at:
        for clip, (start, frames) in enumerate(zip(starts, lengths, strict=True)):
            found = []
            for share in (np.arange(_MOMENTS) + 0.5) / (_MOMENTS + 0.3):
                graph = at(start + share * frames)
                full, *others = (surface(each, graph) for each in stand_ins)
                found.append([gaps(full, each) for each in others])
            errors[clip, 1:] = [
                np.percentile(each, _NEARLY_ALL) for each in zip(*found, strict=True)
            ]
            yield clip / len(starts)
    return errors


def gauge_motion(stand_in: Any, starts: Floats, lengths: Floats) -> Work[list[dict[str, Any]]]:
    """For each clip: its height, its flesh's speed, the way that it makes, and its gait's pace."""
    found, rate = [], scene_rate()
    with _alone([stand_in, bones_of(stand_in)]) as at:
        for start, frames in zip(starts, lengths, strict=True):
            shown = (stand_in.evaluated_get(at(start + frame)) for frame in range(int(frames) + 1))
            step = len(stand_in.data.vertices) // (3 * _PROBES) + 1
            points = np.array([gather(each.data.vertices, "co", 3)[::step] for each in shown])
            height = float(np.ptp(points, axis=1).max())
            way = (points[-1] - points[0]).mean(axis=0) * (1, 1, 0)
            points -= np.outer(np.linspace(0, 1, len(points)), way)[:, None]
            soles = points[:, np.argsort(points[..., 2].min(axis=0))[:24]]
            pace = (
                way / frames
                if length(way) > 0.1 * height
                else -floor_velocity(soles, rate, height) / rate
            )
            speed = float(np.percentile(length(np.diff(points, axis=0)), _NEARLY_ALL))
            found.append(
                {"height": height, "speed": speed, "way": way.tolist(), "pace": pace.tolist()}
            )
            yield len(found) / len(starts)
    return found
