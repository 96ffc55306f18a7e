"""An agent as ordinary objects."""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.errors import RigError
from ...core.motion import transforms
from ...core.motion.arrays import Floats
from ..scene.actions import assign, new_action, slot_for
from ..scene.curves import set_linear_keys
from ..scene.skins import copy_worn, own_copy, skinning
from .crowd import Crowd


def real_agent(crowd: Crowd, path: Floats, agent: int) -> Any:
    """A copy of the character, with its clip as a repeating strip, on an empty that travels."""
    clip = crowd.clips[crowd.agents.clips[agent]]
    member = crowd.setup.cast[clip["character"]]
    source, action = member.character, member.actions[clip["action"]].action
    if not (source and action):
        raise RigError("The character or the action that this agent plays was deleted")
    collection = crowd.owner.users_collection[0]
    carrier: Any = bpy.data.objects.new(f"{source.name} Agent", None)
    carrier.parent, carrier.rotation_euler.z = crowd.owner, transforms.yaw_of(crowd.turns[agent])
    laps = crowd.agents.phases[agent] + crowd.frames / clip["length"]
    places = path - np.outer(laps % 1, crowd.turns[agent] @ clip["way"])
    travel, bag = new_action(carrier, carrier.name)
    for axis, values in enumerate(places.T):
        count = len(values) if np.ptp(values) > 1e-4 else 1
        set_linear_keys(
            bag.fcurves.new("location", index=axis), crowd.frames[:count], values[:count]
        )
    assign(carrier, travel, travel.slots[0])

    armature = own_copy(source)
    armature.property_unset("posewright")
    armature.parent, armature.hide_viewport, armature.hide_render = carrier, False, False
    armature.matrix_parent_inverse = (
        Matrix.Translation(-source.matrix_world.translation)
        @ source.matrix_world
        @ source.matrix_basis.inverted()
    )
    for each in (carrier, armature):
        collection.objects.link(each)
    for copy in copy_worn(source, armature, collection, "Agent"):
        if copy.type == "MESH" and (modifier := skinning(copy, source)):
            modifier.object = armature
    animation = armature.animation_data or armature.animation_data_create()
    animation.action, animation.use_nla = None, True
    for track in list(animation.nla_tracks):
        animation.nla_tracks.remove(track)
    strip = animation.nla_tracks.new().strips.new(action.name, 0, action)
    strip.action_slot, strip.scale = (
        slot_for(source, action),
        clip["length"] / max(np.ptp(action.frame_range), 1),
    )
    strip.repeat = np.ptp(laps) + 2
    strip.frame_start_ui = crowd.frames[0] - laps[0] % 1 * clip["length"]
    return armature
