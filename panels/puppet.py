"""The Puppet panel."""

from typing import Any

import bpy

from ..addon.live import review, session
from ..addon.live.link import Link
from ..addon.scene.actions import scene_rate
from ..core.motion.bone_map import part_label
from ..operators.job import offers
from ..operators.selection import character
from .sidebar import CharacterPanel, ToolPanel, draw_last_words, draw_text
from .takes import draw_record


class POSEWRIGHT_PT_puppet(ToolPanel):
    tool = "puppet"
    bl_label = "Puppet"

    def draw(self, context: Any) -> None:
        layout, armature = self.split_layout(), character(context)
        if "puppet" in session.links:
            _draw_running(layout, context, session.links["puppet"])
        elif armature:
            setup = armature.posewright.puppet
            layout.prop(setup, "source")
            if setup.source == "TAKE":
                layout.prop(setup, "take")
            elif setup.source == "VMC":
                self.draw_props(setup, "port", "listen_everywhere")
            if setup.solver == "guided":
                layout.prop(setup, "style")
            row = layout.row(align=True)
            row.scale_y = 1.4
            row.operator("posewright.start", icon="PLAY")
            row.operator("posewright.bake", icon="ACTION")
            if setup.tpose:
                row = layout.row()
                row.label(text="T-pose saved", icon="ARMATURE_DATA")
                row.operator("posewright.forget_calibration", text="", icon="X")
        else:
            draw_text(layout, context, "Choose a character first.")
        draw_last_words(layout, context, "puppet")
        if armature and (offer := offers.get("puppet")):
            label = layout.enum_item_name(armature.posewright.puppet, "source", offer)
            layout.operator(
                "posewright.start", text=f"Start on {label}", icon="PLAY"
            ).source = offer


def _draw_running(layout: Any, context: bpy.types.Context, live: Link) -> None:
    row = layout.row(align=True)
    row.scale_y = 1.4
    row.operator("posewright.stop", icon="SNAP_FACE")
    row.operator("posewright.calibrate", icon="ARMATURE_DATA")
    draw_record(layout, context)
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
    draw_text(layout, context, live.feed.status.name)
    layout.label(text=f"{live.rate:.0f} Hz, {live.tick_seconds * 1000:.1f} ms a tick")


class _Part(CharacterPanel):
    bl_parent_id = "POSEWRIGHT_PT_puppet"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_settings(self, context: bpy.types.Context, *names: str) -> None:
        self.layout.enabled = "puppet" not in session.links  # they are read at Start
        self.draw_props(character(context).posewright.puppet, *names)


class POSEWRIGHT_PT_review(_Part):
    bl_label = "Covered Worst"
    bl_options = set()

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(review.moments) and "puppet" not in session.links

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
        self.draw_settings(
            context, "solver", *(("interval", "minima", "smoothing") if nearest else ["look_ahead"])
        )


class POSEWRIGHT_PT_trackers(_Part):
    bl_label = "Body Trackers"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.enabled = "puppet" not in session.links
        layout.column(align=True).prop(character(context).posewright.puppet, "trackers")
        if character(context).posewright.puppet.source == "OPENXR":
            self.draw_settings(context, "sample_rate")


class POSEWRIGHT_PT_buttons(_Part):
    bl_label = "Buttons"

    def draw(self, context: Any) -> None:
        self.draw_settings(context, "stick_speed")
        self.draw_props(context.scene.posewright, "use_keys")
        draw_text(self.layout, context, "The button that favours each clip:")
        setup = character(context).posewright
        self.split_layout().template_list(
            "POSEWRIGHT_UL_actions", "buttons", bpy.data, "actions", setup, "active_action"
        )


class POSEWRIGHT_PT_output(_Part):
    bl_label = "Output"

    def draw(self, context: Any) -> None:
        armature = character(context)
        limbs = ["limbs"] * ("rig_id" in armature.data)
        address = ("send_host", "send_port") * armature.posewright.puppet.send
        self.draw_settings(context, "travel", *limbs, "mirror", "send", *address)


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
    POSEWRIGHT_PT_buttons,
    POSEWRIGHT_PT_output,
    POSEWRIGHT_PT_take,
)
