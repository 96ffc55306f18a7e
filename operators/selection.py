"""Which character the buttons and panels act on."""

from typing import Any

import bpy

from ..addon.scene.actions import assigned


def character(context: bpy.types.Context) -> Any:
    """The active armature, the one that moves the active object, or the scene's only one."""
    chosen = context.object
    if chosen and chosen.type == "MESH":
        chosen = chosen.find_armature() or chosen.parent
    if chosen and chosen.type == "ARMATURE":
        return chosen
    armatures: list[Any] = [each for each in context.scene.objects if each.type == "ARMATURE"]
    armatures = [each for each in armatures if not each.posewright.lod.original] or armatures
    return armatures[0] if len(armatures) == 1 else None


def original_character(context: bpy.types.Context) -> Any:
    """The character; or, if that is a level, the one that it was made from."""
    armature = character(context)
    return armature and (armature.posewright.lod.original or armature)


def animated(context: bpy.types.Context) -> Any:
    """The active object if it has an action of its own, such as on shape keys; or the character."""
    return context.object if context.object and assigned(context.object)[1] else character(context)


def playing_action(context: bpy.types.Context) -> Any:
    owner = animated(context)
    return assigned(owner)[1] if owner else None


def why_no_character(context: bpy.types.Context) -> str:
    armature = character(context)
    if armature is None:
        return "Select a character's armature"
    if not armature.is_editable:
        return "The armature is linked. Make a library override of it"
    return "Leave Edit Mode first" if armature.mode == "EDIT" else ""


def highlighted(items: Any, index: int) -> Any:
    return items[index] if 0 <= index < len(items) else None


def face_rig(context: bpy.types.Context) -> Any:
    """The active object's armature; a mesh that has none; or what it is a marker or control of."""
    chosen: Any = context.object
    objects: Any = (
        context.scene.objects
        if chosen and not (chosen.pose or chosen.posewright.face.actor)
        else ()
    )
    ready = [
        each
        for each in objects
        if each.is_property_set("posewright") and each.posewright.face.actor
    ]
    for rig in ready:
        setup = rig.posewright.face
        if chosen in (setup.markers, setup.reference) or any(
            each and chosen.name in each.all_objects
            for each in (setup.objects, setup.marker_objects)
        ):
            return rig
    if chosen and chosen.type == "MESH" and chosen.data.shape_keys and not chosen.find_armature():
        return chosen
    return character(context)
