"""Shows a level's error as colours on its meshes."""

from typing import Any

import numpy as np

from ...core.motion.arrays import Floats
from ..scene.rig import gather

ERROR_ATTRIBUTE = "posewright_error"  # on a level's vertices, RMS in metres
_COLOURS = "Error"
_RAMP = np.array([(0.05, 0.2, 0.9, 1), (0.1, 0.8, 0.5, 1), (1, 0.85, 0.1, 1), (1, 0.1, 0.05, 1)])


def heat(shares: Floats) -> Floats:
    """RGBA, from blue at 0 to red at 1."""
    return np.column_stack(
        [np.interp(shares, np.linspace(0, 1, len(_RAMP)), each) for each in _RAMP.T]
    )


def toggle_heat_map(levels: list[Any]) -> float:
    """Paint the levels, and give the error that is red; or, if they are painted, clean them."""
    meshes = [
        each.data for level in levels for each in level.collection.objects if each.type == "MESH"
    ]
    painted = [mesh for mesh in meshes if _COLOURS in mesh.color_attributes]
    for mesh in painted:
        mesh.color_attributes.remove(mesh.color_attributes[_COLOURS])
    red = 0.0 if painted else max(2 * max(level.error for level in levels), 1e-4)
    for mesh in meshes if red else ():
        errors = mesh.attributes.get(ERROR_ATTRIBUTE)
        shares = gather(errors.data, "value") / red if errors else np.zeros(len(mesh.vertices))
        colours = mesh.color_attributes.new(_COLOURS, "FLOAT_COLOR", "POINT")
        colours.data.foreach_set("color", heat(shares).astype(np.float32).ravel())
        mesh.color_attributes.active_color = colours
    return red
