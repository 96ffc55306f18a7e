"""A face for the sample character, and a marker capture to drive it with."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.motion import quaternions
from ...core.motion.arrays import Floats

SHAPES = ("Brows", "Blink", "Smile", "Open")
RATE = 30
# Each feature is an ellipse: across and up from the head's middle, and its two radii.
_FEATURES = np.array(
    [
        (-0.035, 0.055, 0.02, 0.004),
        (0.035, 0.055, 0.02, 0.004),
        (-0.035, 0.025, 0.013, 0.013),
        (0.035, 0.025, 0.013, 0.013),
        (0, -0.055, 0.03, 0.004),
    ]
)
_AROUND = np.linspace(0, 2 * np.pi, 12, endpoint=False)


def _outlines(weights: Floats) -> Floats:
    """(frames, 60, 3) points for (frames, 4) weights, around the head's middle."""
    brows, blink, smile, jaw = weights.T[:, :, None]
    x, z, wide, high = np.tile(_FEATURES.T[:, None, :, None], (1, len(weights), 1, len(_AROUND)))
    z[:, :2] += 0.015 * brows[..., None]
    high[:, 2:4] *= 1 - 0.92 * blink[..., None]
    high[:, 4] += 0.014 * jaw
    z[:, 4] += 0.018 * smile * np.cos(_AROUND) ** 2 - 0.008 * jaw
    x, z = x + wide * np.cos(_AROUND), z + high * np.sin(_AROUND)
    return np.stack([x, -0.109 + 6.5 * x**2 + 2.2 * z**2, z], axis=-1).reshape(len(weights), -1, 3)


def performance() -> Floats:
    """Ten seconds of the shapes' true weights."""
    times = np.arange(10 * RATE)[:, None] / RATE
    return (
        np.sin(times * (1.1, 2.6, 0.8, 1.9) - 1) * (1.2, 9, 1.1, 1.3) - (0.2, 7.6, 0, 0.3)
    ).clip(0, 1)


def write_capture(path: Path) -> None:
    """Markers on those features and around the face, on a head that turns."""
    weights = performance()
    rim = np.column_stack([0.08 * np.cos(_AROUND), np.full(12, -0.05), 0.1 * np.sin(_AROUND)])
    points = np.hstack([_outlines(weights)[:, ::3], np.tile(rim, (len(weights), 1, 1))])
    times = np.arange(len(points)) / RATE
    points = points @ quaternions.to_matrix(quaternions.about(np.eye(3)[2], 0.2 * np.sin(times))).mT
    header = ",".join(["time", *(f"m{n}_{axis}" for n in range(points.shape[1]) for axis in "xyz")])
    np.savetxt(
        path,
        np.column_stack([times, points.reshape(len(times), -1)]),
        "%.6f",
        ",",
        header=header,
        comments="",
    )


def add_features(armature: Any) -> Any:
    """Brows, eyes and a mouth, with a shape key for each of `SHAPES`."""
    shapes = _outlines(np.eye(5, 4, -1)) + (0, 0, 1.655)
    mesh = bpy.data.meshes.new("Sample Face")
    mesh.from_pydata(shapes[0].tolist(), [], np.arange(60).reshape(5, -1).tolist())
    material: Any = bpy.data.materials.new("Sample Ink")
    material.diffuse_color = material.node_tree.nodes[0].inputs["Base Color"].default_value = (
        0.02,
        0.02,
        0.02,
        1,
    )
    mesh.materials.append(material)
    features: Any = bpy.data.objects.new(mesh.name, mesh)
    bpy.context.collection.objects.link(features)
    features.parent, features.modifiers.new("Armature", "ARMATURE").object = armature, armature
    features.vertex_groups.new(name="head").add(range(60), 1, "REPLACE")
    for name, points in zip(("Basis", *SHAPES), shapes, strict=True):
        key = features.shape_key_add(name=name, from_mix=False)
        key.value = 0
        key.data.foreach_set("co", points.ravel())
    return features
