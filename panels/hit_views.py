"""Hits in the viewport and on the timeline: the arrow and its dial, the ragdoll, and marks."""

from contextlib import suppress
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ..addon.jobs import hits as hits_jobs
from ..addon.scene.clips import shown_pose
from ..core.errors import PosewrightError
from ..core.hits.reactions import push_of
from ..core.motion import transforms
from ..core.motion.arrays import UP, Floats, apply, off_ground
from ..operators.selection import character, highlighted
from . import overlay, timeline

_ARROW, _SHAPE = (1.0, 0.35, 0.2, 1.0), (0.4, 0.9, 1.0, 1.0)
_RING = np.exp(1j * np.linspace(0, 2 * np.pi, 13).repeat(2)[1:-1])


def _aimed() -> tuple[Any, Floats, float] | None:
    """The highlighted hit, near its frame; a frame at its bone that faces as the body does; a
    size."""
    armature = character(bpy.context)
    setup = armature and armature.posewright.hits
    hit = setup and highlighted(setup.hits, setup.active_hit)
    if (
        not hit
        or hit.bone not in armature.pose.bones
        or abs(bpy.context.scene.frame_current - hit.frame) > 20
    ):
        return None
    frame, size, target = np.eye(4), max(armature.dimensions) / 3, hits_jobs.kept_target(armature)
    if target:
        frame[:3, :3] = transforms.orientations(
            np.array(armature.matrix_world) @ target.body.to_body.T
        )
    frame[:3, 3] = armature.matrix_world @ armature.pose.bones[hit.bone].center
    return hit, frame, size


def _paint_arrow() -> None:
    if aimed := _aimed():
        hit, frame, size = aimed
        shape = np.array([0, -0.6 - hit.force / 1000, 0, -0.2 + 0.1j, 0, -0.2 - 0.1j]) - 0.25
        points = off_ground(shape * size * push_of(hit.direction))
        overlay.draw_lines(points @ frame[:3, :3].T + frame[:3, 3], _ARROW, 4)


def _paint_shapes() -> None:
    armature = character(bpy.context)
    target = armature and armature.posewright.hits.show_shapes and hits_jobs.kept_target(armature)
    if not target or len(armature.posewright.hits.shapes) != len(target.anatomy.bones):
        return
    with suppress(PosewrightError):
        body, anatomy = target.body, target.anatomy
        posture = body.posture(body.adopt(shown_pose(target.rig)))
        joints, spans = (
            body.joints(posture)[0, anatomy.bones],
            apply(posture.turns[0, anatomy.bones], anatomy.spans),
        )
        radii = np.array([each.radius for each in armature.posewright.hits.shapes])[:, None, None]
        rings = (
            off_ground(_RING)[:, [0, 2, 1]] @ transforms.axes(spans, UP + 0.1).mT * radii
            + joints[:, None]
        )
        sides = np.stack([rings[:, ::6], rings[:, ::6] + spans[:, None]], axis=2).reshape(
            len(joints), -1, 3
        )
        points = np.hstack([rings, rings + spans[:, None], sides]).reshape(-1, 3)
        to_scene = (
            body.rig.placement
            @ np.linalg.inv(body.to_body)
            / bpy.context.scene.unit_settings.scale_length
        )
        overlay.draw_lines(points @ to_scene[:3, :3].T + to_scene[:3, 3], _SHAPE, 1.5)


def _paint_timeline() -> None:
    if armature := character(bpy.context):
        timeline.draw_marks([hit.frame for hit in armature.posewright.hits.hits], _ARROW, 20)


class POSEWRIGHT_GGT_aim(bpy.types.GizmoGroup):
    bl_label = "Aim the hit"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return _aimed() is not None

    def setup(self, context: Any) -> None:
        dial: Any = self.gizmos.new("GIZMO_GT_dial_3d")
        dial.color, dial.line_width, dial.use_undo = _ARROW[:3], 3, True

    def draw_prepare(self, context: Any) -> None:
        dial: Any = self.gizmos[0]
        if (aimed := _aimed()) and not dial.is_modal:
            dial.target_set_prop("offset", aimed[0], "direction")
            dial.matrix_basis = Matrix(
                (aimed[1] * (1, -1, -1, 1)).tolist()
            )  # a dial counts clockwise


overlay.painters.extend([_paint_arrow, _paint_shapes])
timeline.painters.append(_paint_timeline)
CLASSES = (POSEWRIGHT_GGT_aim,)
