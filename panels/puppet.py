"""The Puppet panel."""

from typing import Any

import bpy

from ..addon.live import review, session
from ..addon.scene.actions import scene_rate
from ..core.motion.bone_map import part_label
from ..operators.selection import character
from .sidebar import CharacterPanel, SidebarPanel, draw_last_words, draw_text


class POSEWRIGHT_PT_puppet(SidebarPanel):
    bl_label = "Puppet"

    def draw(self, context: Any) -> None:
        layout, armature = self.split_layout(), character(context)
        if session.current:
            _draw_running(layout, context, session.current)
        elif armature:
            setup = armature.posewright.puppet
            layout.prop(setup, "source")
            if setup.source == "TAKE":
                layout.prop(setup, "take")
            if setup.solver == "guided":
                layout.prop(setup, "style")
            row = layout.row(align=True)
            row.scale_y = 1.4
            row.operator("posewright.start", icon="PLAY")
            row.operator("posewright.bake", icon="ACTION")
        else:
            draw_text(layout, context, "Choose a character first.")
        draw_last_words(layout, context, "puppet")


def _draw_running(layout: Any, context: bpy.types.Context, live: session.Session) -> None:
    row = layout.row(align=True)
    row.scale_y = 1.4
    row.operator("posewright.stop", icon="SNAP_FACE")
    row.operator("posewright.calibrate", icon="ARMATURE_DATA")
    draw_text(layout, context, live.driver.state)
    column = layout.box().column(align=True)
    for role, seen in live.driver.seen.items():
        row = column.row()
        row.alert = not seen
        row.label(
            text=part_label(role) + ("" if seen else ": lost"), icon="CHECKMARK" if seen else "X"
        )
    if live.driver.is_driving:
        clip, seconds = live.driver.puppeteer.coverage.in_use
        layout.label(
            text=f"{clip}, frame {seconds * scene_rate() + 1:.0f}", icon="ACTION", translate=False
        )
    draw_text(layout, context, f"{live.source.name}, {live.tick_seconds * 1000:.1f} ms a tick")


class _Part(CharacterPanel):
    bl_parent_id = "POSEWRIGHT_PT_puppet"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_settings(self, context: bpy.types.Context, *names: str) -> None:
        layout = self.split_layout()
        layout.enabled = session.current is None  # they are read at Start
        for name in names:
            layout.prop(character(context).posewright.puppet, name)


class POSEWRIGHT_PT_review(_Part):
    bl_label = "Covered Worst"
    bl_options = set()

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(review.moments) and session.current is None

    def draw(self, context: Any) -> None:
        layout = self.split_layout()
        draw_text(layout, context, "The last take was least like any clip at:")
        column = layout.column(align=True)
        for moment, frame in review.moments:
            row = column.row()
            row.label(text=f"{moment.seconds:.1f} s, near {moment.clip}", translate=False)
            if frame is not None:
                row.operator("posewright.jump", text="", icon="TIME").frame = frame


class POSEWRIGHT_PT_solver(_Part):
    bl_label = "Solver"

    def draw(self, context: Any) -> None:
        nearest = character(context).posewright.puppet.solver == "nearest"
        self.draw_settings(context, "solver", *(("interval", "minima", "smoothing") * nearest))


class POSEWRIGHT_PT_trackers(_Part):
    bl_label = "Body Trackers"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.enabled = session.current is None
        layout.column(align=True).prop(character(context).posewright.puppet, "trackers")


class POSEWRIGHT_PT_take(_Part):
    bl_label = "Take File"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and character(context).posewright.puppet.source == "TAKE"

    def draw(self, context: Any) -> None:
        self.draw_settings(context, "calibration", "take_rate", "take_unit", "take_axes")


CLASSES = (
    POSEWRIGHT_PT_puppet,
    POSEWRIGHT_PT_review,
    POSEWRIGHT_PT_solver,
    POSEWRIGHT_PT_trackers,
    POSEWRIGHT_PT_take,
)
