"""Buttons that pin and bar frames by hand, and go to one."""

from typing import Any

import bpy

from ..addon.scene.actions import set_frame
from ..addon.settings.picks import picks_of, set_picks
from .job import Button, redraw_sidebars
from .selection import playing_action


def _why_no_action(context: bpy.types.Context) -> str:
    action = playing_action(context)
    if action and not action.is_editable:
        return "The action is linked from another file"
    return "" if action else "Show one of the actions first"


class POSEWRIGHT_OT_pick_frame(Button):
    bl_idname = "posewright.pick_frame"
    bl_label = "Pick Frame"
    barred: bpy.props.BoolProperty(name="Bar", description="Never use the frame, instead of always")

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return f"{'Never' if properties.barred else 'Always'} use the current frame of this action"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if reason := _why_no_action(context):
            return reason
        start, end = playing_action(context).frame_range
        inside = start - 0.5 <= context.scene.frame_current <= end + 0.5
        return "" if inside else "The current frame is outside the action"

    def execute(self, context: Any) -> Any:
        action = playing_action(context)
        set_picks(action, picks_of(action) | {context.scene.frame_current: self.barred})
        redraw_sidebars(context)
        return {"FINISHED"}


class POSEWRIGHT_OT_unpick_frame(Button):
    """Remove the pick at the current frame"""

    bl_idname = "posewright.unpick_frame"
    bl_label = "Remove Pick"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if reason := _why_no_action(context):
            return reason
        picked = context.scene.frame_current in picks_of(playing_action(context))
        return "" if picked else "The current frame is not picked. Click a pick to jump to it"

    def execute(self, context: Any) -> Any:
        action = playing_action(context)
        picks = picks_of(action)
        del picks[context.scene.frame_current]
        set_picks(action, picks)
        redraw_sidebars(context)
        return {"FINISHED"}


class POSEWRIGHT_OT_jump(bpy.types.Operator):
    """Go to this frame"""

    bl_idname = "posewright.jump"
    bl_label = "Jump to Frame"
    bl_options = {"UNDO", "INTERNAL"}
    frame: bpy.props.FloatProperty()

    def execute(self, context: Any) -> Any:
        set_frame(self.frame)
        return {"FINISHED"}


CLASSES = (POSEWRIGHT_OT_jump, POSEWRIGHT_OT_pick_frame, POSEWRIGHT_OT_unpick_frame)
