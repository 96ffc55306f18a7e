"""Switches the viewport between a character and its levels."""

from typing import Any

import bpy

from ..scene.actions import assign, assigned, slot_for
from ..scene.skins import worn_by
from ..settings.lod import living_levels


def action_on(level: Any, source: Any) -> Any:
    """What a level plays for an action of its original, if it has been refitted to that."""
    if level.shares_actions:
        return source
    return next(
        (pair.action for pair in level.actions if pair.source == source and pair.action), None
    )


def hide(level: Any, *, hidden: bool = True) -> None:
    """A level that came along with an appended character joins the scene when it is shown."""
    scene: Any = bpy.context.scene.collection
    if not hidden and level.collection not in scene.children_recursive:
        scene.children.link(level.collection)
    layers = [bpy.context.view_layer.layer_collection]
    for layer in layers:
        if layer.collection == level.collection:
            layer.hide_viewport = hidden
        layers += layer.children


def is_shown(level: Any) -> bool:
    return bool(level.armature.visible_get())


def show_level(armature: Any, number: int) -> None:
    """In the viewport, show one level, playing what the original plays; or with 0 the original."""
    for at, level in enumerate(living_levels(armature), 1):
        hide(level, hidden=at != number)
        if (
            at == number
            and (playing := assigned(armature)[1])
            and (action := action_on(level, playing))
        ):
            assign(level.armature, action, slot_for(armature, action) or action.slots[0])
    for each in worn_by(armature):
        if each.name in bpy.context.view_layer.objects and not each.hide_render:
            each.hide_set(number > 0)
