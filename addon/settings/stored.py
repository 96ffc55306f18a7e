"""The add-on's properties on objects and actions. Names and enum order are a stored format."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ...core.errors import SettingError
from ...core.motion.bone_map import PARTS, part_label
from ...core.puppet.buttons import BUTTONS
from . import crowd, face, hits, lod
from .keys import KeysSetup
from .puppet import PuppetSetup

FORMAT_VERSION = 1
_OVERRIDABLE: Any = {"LIBRARY_OVERRIDABLE"}


def _jump_to_pick(self: Any, context: bpy.types.Context) -> None:
    if 0 <= self.active_pick < len(self.picks):
        context.scene.frame_set(self.picks[self.active_pick].frame)


class Pick(bpy.types.PropertyGroup):
    frame: IntProperty(name="Frame", description="The picked frame")
    barred: BoolProperty(name="Barred", description="Never use this frame, instead of always")


class ActionSetup(bpy.types.PropertyGroup):
    ticked: BoolProperty(name="Use", description="Let Posewright use this action", default=True)
    source: PointerProperty(
        type=bpy.types.Action, description="What these key poses were made from"
    )
    button: EnumProperty(
        name="Favoured By",
        description="While this is held in Puppet, the clips that it favours move trunk and legs",
        items=[("NONE", "No Button", ""), *((name, part_label(name), "") for name in BUTTONS)],
    )
    reaction: PointerProperty(type=hits.ReactionSetup)
    picks: CollectionProperty(type=Pick)
    active_pick: IntProperty(
        name="Pick", description="Click to jump to a frame", update=_jump_to_pick
    )


class BoneMapSetup(bpy.types.PropertyGroup):
    __annotations__ = {
        part: StringProperty(name=part_label(part), description="The bone that plays this part")
        for part in PARTS
    }


class CharacterSetup(bpy.types.PropertyGroup):
    version: IntProperty(options={"HIDDEN"})
    bones: PointerProperty(type=BoneMapSetup)
    puppet: PointerProperty(type=PuppetSetup)
    keying: PointerProperty(type=KeysSetup)
    lod: PointerProperty(type=lod.LodSetup)
    crowd: PointerProperty(type=crowd.CrowdSetup)
    face: PointerProperty(type=face.FaceSetup)
    hits: PointerProperty(type=hits.HitsSetup)
    active_action: IntProperty(name="Action", description="The highlighted action")


def _take_renamed(self: Any, context: bpy.types.Context) -> None:
    if self.action and self.action.is_editable:
        self.action.name = self.name


class TakeEntry(bpy.types.PropertyGroup):
    name: StringProperty(name="Name", description="Double-click to rename", update=_take_renamed)
    tool: StringProperty()
    path: StringProperty(subtype="FILE_PATH", options={"PATH_SUPPORTS_BLEND_RELATIVE"})
    start: IntProperty()
    action: PointerProperty(type=bpy.types.Action)


class StudioSetup(bpy.types.PropertyGroup):
    takes: CollectionProperty(type=TakeEntry)
    active_take: IntProperty(name="Take", description="The highlighted take")
    countdown: IntProperty(
        name="Countdown", description="Seconds before a take starts", default=3, min=0, max=60
    )
    play_along: BoolProperty(
        name="Play Along",
        description="Play the scene and its audio from the current frame, and record from there",
    )
    use_keys: BoolProperty(
        name="Keyboard",
        description="While Puppet runs, arrow keys move and turn, and 1 to 4 favour clips",
    )


def studio(scene: Any = None) -> Any:
    return (scene or bpy.context.scene).posewright


def button_of(action: Any) -> str:
    return action_setup(action).button.removeprefix("NONE")


def setup_of(armature: Any) -> Any:
    """The set-up, for a job that is about to use it."""
    setup = armature.posewright
    if setup.version > FORMAT_VERSION:
        raise SettingError(f'"{armature.name}" was set up by a newer Posewright. Update the add-on')
    if armature.is_editable:
        setup.version = FORMAT_VERSION
    return setup


def action_setup(action: Any) -> Any:
    return action.posewright


def chosen_bones(armature: bpy.types.Object) -> dict[str, str]:
    """The user's bone map; empty when it is left to be found."""
    bones = setup_of(armature).bones
    return {part: name for part in PARTS if (name := getattr(bones, part))}


_CLASSES = (
    *hits.CLASSES,
    Pick,
    ActionSetup,
    BoneMapSetup,
    PuppetSetup,
    KeysSetup,
    *lod.CLASSES,
    *face.CLASSES,
    *crowd.CLASSES,
    CharacterSetup,
    TakeEntry,
    StudioSetup,
)
_OWNERS: dict[Any, Any] = {
    bpy.types.Object: CharacterSetup,
    bpy.types.Action: ActionSetup,
    bpy.types.Scene: StudioSetup,
}


def register() -> None:
    for each in _CLASSES:
        for declared in each.__annotations__.values():  # so that a library override can be set up
            inserts = {"USE_INSERTION"} if declared.function is CollectionProperty else set()
            declared.keywords["override"] = _OVERRIDABLE | inserts
        bpy.utils.register_class(each)
    for owner, group in _OWNERS.items():
        owner.posewright = PointerProperty(type=group, override=_OVERRIDABLE)


def ensure_registered() -> None:
    """For scripts and the pip package, which enable no add-on."""
    if not hasattr(bpy.types.Object, "posewright"):
        register()


def unregister() -> None:
    for owner in _OWNERS:
        del owner.posewright
    for each in reversed(_CLASSES):
        bpy.utils.unregister_class(each)
