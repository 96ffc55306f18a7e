"""Lets Blender evaluate an action on a copy of the armature, where only it can tell the result."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from .actions import assign, set_frame


@contextmanager
def stand_in(
    armature: bpy.types.Object, action: bpy.types.Action, slot: bpy.types.ActionSlot | None
) -> Iterator[Any]:
    """A copy of the armature that plays only this action, in a scratch scene.

    Gives a function from a frame to the evaluated copy. The user's scene is not touched.
    """
    scene = bpy.data.scenes.new("Posewright scratch")
    scene.render.fps, scene.render.fps_base = (
        bpy.context.scene.render.fps,
        bpy.context.scene.render.fps_base,
    )
    copy: Any = armature.copy()
    bones: Any = armature.data.copy()
    try:
        copy.data, copy.hide_viewport, bones.pose_position = bones, False, "POSE"
        _aim_at_itself(copy, armature)
        scene.collection.objects.link(copy)
        assign(copy, action, slot)
        copy.animation_data.use_nla = False
        layer = scene.view_layers[0]
        layer.update()

        def at(frame: float) -> bpy.types.Object:
            set_frame(frame, scene)
            return copy.evaluated_get(layer.depsgraph)

        yield at
    finally:
        bpy.data.batch_remove([copy, bones, scene])


def _aim_at_itself(copy: bpy.types.Object, original: bpy.types.Object) -> None:
    """Blender does this for a copy's constraints, but its drivers may still read the original."""
    for driver in copy.animation_data.drivers if copy.animation_data else ():
        for variable in driver.driver.variables:
            for target in variable.targets:
                if target.id == original:
                    target.id = copy
