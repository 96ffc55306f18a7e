"""What stands beside a face while it is posed: the markers, and a reference video."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...core.face.expressions import Actor
from ..files import file_operation
from .controls import meshes_of


def _beside(rig: Any, place: float) -> Matrix:
    """A frame for a thing of a real head's size, so many heads to the side of the rig's."""
    meshes = meshes_of(rig) or [rig]
    corners = np.array([each.matrix_world @ Vector(c) for each in meshes for c in each.bound_box])
    low, high = corners.min(axis=0), corners.max(axis=0)
    is_body = high[2] - low[2] > 4 * (high[1] - low[1])
    size = (high[2] - low[2]) / (7.5 if is_body else 1.3) or 0.23
    at = (low[0] + high[0]) / 2 + place * size, low[1], high[2] - 0.55 * size
    return Matrix.Translation(at) @ Matrix.Diagonal([*[size / 0.23] * 3, 1])


def show_markers(rig: Any, actor: Actor) -> None:
    """A vertex for each marker, to select in Edit Mode. The viewport draws the capture on it."""
    setup = rig.posewright.face
    if not (setup.markers and setup.markers.users_collection):
        setup.markers = bpy.data.objects.new("Face Markers", bpy.data.meshes.new("Face Markers"))
        setup.markers.matrix_world, setup.markers.hide_render = _beside(rig, 1.3), True
        bpy.context.scene.collection.objects.link(setup.markers)
    setup.markers.data.clear_geometry()
    setup.markers.data.from_pydata(actor.layout.tolist(), [], [])


def show_reference(rig: Any, path: Path) -> None:
    """A video, or the image sequence that this picture belongs to."""
    setup = rig.posewright.face
    with file_operation(f"Cannot read {path.name}"):
        image: Any = bpy.data.images.load(str(path))
    frames = image.frame_duration
    if image.source != "MOVIE":
        stem = path.stem.rstrip("0123456789")
        frames = sum(
            each.suffix == path.suffix and each.stem.rstrip("0123456789") == stem
            for each in path.parent.iterdir()
        )
        image.source = "SEQUENCE" if frames > 1 else "FILE"
    if not (setup.reference and setup.reference.users_collection):
        setup.reference = bpy.data.objects.new("Face Reference", None)
        setup.reference.empty_display_type, setup.reference.empty_display_size = "IMAGE", 0.3
        setup.reference.matrix_world = _beside(rig, -1.2) @ Matrix.Rotation(np.pi / 2, 4, "X")
        bpy.context.scene.collection.objects.link(setup.reference)
    setup.reference.data = image
    user = setup.reference.image_user
    user.frame_start, user.frame_duration, user.use_auto_refresh = (
        bpy.context.scene.frame_start,
        frames,
        True,
    )
