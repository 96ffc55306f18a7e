"""The Face panel, and the capture in the viewport and on the timeline."""

import json
from contextlib import suppress
from typing import Any

import bpy
import numpy as np

from ..addon.faces import captures
from ..addon.jobs import face as jobs
from ..addon.live import session
from ..addon.scene.actions import scene_rate
from ..core.errors import PosewrightError
from ..operators.selection import face_rig, highlighted
from . import overlay, timeline
from .sidebar import ItemList, SidebarPanel, ToolPanel, draw_last_words, draw_text
from .takes import draw_record

_COLOURS = np.array(
    [
        (0.9, 0.3, 0.3, 1),
        (1, 0.6, 0.2, 1),
        (0.9, 0.85, 0.3, 1),
        (0.4, 0.8, 0.4, 1),
        (0.35, 0.65, 1, 1),
        (0.6, 0.4, 0.9, 1),
        (0.9, 0.5, 0.8, 1),
        (0.55, 0.4, 0.3, 1),
    ]
)  # as the icons of collections have them


def _edit(layout: Any, edit: str, icon: str = "NONE", text: str = "") -> None:
    layout.operator("posewright.edit_face", text=text, icon=icon).edit = edit


def _frame(seconds: float) -> int:
    return bpy.context.scene.frame_start + round(seconds * scene_rate())


class POSEWRIGHT_PT_face(ToolPanel):
    tool = "face"
    bl_label = "Face"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        layout, rig = self.split_layout(), face_rig(context)
        if link := session.links.get("face"):
            layout.operator("posewright.stop", icon="SNAP_FACE").link = "face"
            draw_record(layout, context)
            draw_text(layout, context, f"Listening on {link.feed.status.name}")
            layout.label(text=f"{link.rate:.0f} packets a second")
        elif rig is None:
            draw_text(layout, context, "Select a face's armature or mesh.")
        elif (setup := rig.posewright.face).source == "LIVE":
            self.draw_props(setup, "source", "port")
            self.draw_main_button("posewright.start_face", "PLAY")
            layout.operator(
                "posewright.start_face", text="Receive from Phone", icon="URL"
            ).phone = True
        else:
            self.draw_props(
                setup, "source", "capture" if setup.source == "FILE" else "marker_objects"
            )
            row = layout.row(align=True)
            row.scale_y = 1.4
            row.operator("posewright.load_capture", icon="IMPORT")
            row.operator("posewright.bake_face", icon="ACTION")
        draw_last_words(layout, context, "face")


class _Part(SidebarPanel):
    bl_parent_id = "POSEWRIGHT_PT_face"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return face_rig(context) is not None


class POSEWRIGHT_UL_examples(ItemList):
    def draw_row(self, layout: Any, item: Any) -> None:
        layout.active = not item.muted
        layout.prop(item, "name", text="", emboss=False)
        layout.operator("posewright.jump", text="", icon="TIME", emboss=False).frame = _frame(
            item.seconds
        )


class POSEWRIGHT_PT_examples(_Part):
    bl_label = "Examples"
    bl_options = set()

    def draw(self, context: Any) -> None:
        layout, rig = self.split_layout(), face_rig(context)
        setup = rig.posewright.face
        layout.operator("posewright.suggest_frames", icon="LIGHT")
        if jobs.hints.get("uid") == rig.session_uid:
            grid = layout.grid_flow(row_major=True, columns=4, align=True)
            for frame in map(_frame, jobs.hints["seconds"]):
                grid.operator("posewright.jump", text=str(frame)).frame = frame
        layout.operator("posewright.add_example", icon="ADD")
        if not setup.examples:
            draw_text(layout, context, "Pose the rig to match a frame, and add it.")
            return
        row = layout.row()
        row.template_list(
            "POSEWRIGHT_UL_examples", "", setup, "examples", setup, "active_example", rows=3
        )
        column = row.column(align=True)
        for edit, icon in (("DELETE", "REMOVE"), ("MUTE", "HIDE_ON"), ("SOLVE", "FILE_REFRESH")):
            _edit(column, edit, icon)


class POSEWRIGHT_UL_regions(ItemList):
    def draw_row(self, layout: Any, item: Any) -> None:
        number = item.id_data.posewright.face.regions.find(item.name) % len(_COLOURS)
        layout.prop(item, "name", text="", emboss=False, icon=f"COLLECTION_COLOR_0{number + 1}")


class POSEWRIGHT_PT_regions(_Part):
    bl_label = "Regions"

    def draw(self, context: Any) -> None:
        layout, setup = self.split_layout(), face_rig(context).posewright.face
        row = layout.row()
        row.template_list(
            "POSEWRIGHT_UL_regions", "", setup, "regions", setup, "active_region", rows=5
        )
        column = row.column(align=True)
        for edit, icon in (("NEW", "ADD"), ("DROP", "REMOVE"), ("PROPOSE", "SHADERFX")):
            _edit(column, edit, icon)
        if region := highlighted(setup.regions, setup.active_region):
            row = layout.row(align=True)
            _edit(row, "ASSIGN", text="Assign")
            _edit(row, "UNASSIGN", text="Remove")
            layout.operator(
                "posewright.add_example", text="Add Example Here Only"
            ).region = region.name
            if example := highlighted(setup.examples, setup.active_example):
                used = region.name not in json.loads(example.skipped or "[]")
                _edit(layout, "SKIP", "CHECKBOX_HLT" if used else "CHECKBOX_DEHLT", example.name)


class POSEWRIGHT_UL_controls(ItemList):
    def draw_row(self, layout: Any, item: Any) -> None:
        layout.label(text=item.name, translate=False)
        layout.label(text=item.region or item.found_region, translate=False)


class POSEWRIGHT_PT_controls(_Part):
    bl_label = "Controls"

    def draw(self, context: Any) -> None:
        layout, setup = self.split_layout(), face_rig(context).posewright.face
        layout.prop(setup, "objects")
        layout.template_list(
            "POSEWRIGHT_UL_controls", "", setup, "controls", setup, "active_control"
        )
        if control := highlighted(setup.controls, setup.active_control):
            layout.prop_search(control, "region", setup, "regions")
            self.draw_props(control, "owner", "path")
            _edit(layout, "DISMISS", "REMOVE", "Remove Control")


class POSEWRIGHT_PT_face_settings(_Part):
    bl_label = "Settings"

    def draw(self, context: Any) -> None:
        layout, rig = self.split_layout(), face_rig(context)
        setup = rig.posewright.face
        self.draw_props(
            setup, "solver", *["dimensions"] * (setup.solver == "paper"), "capture_rate", "neutral"
        )
        if rig.pose:
            layout.prop_search(setup, "head_bone", rig.data, "bones")
        self.draw_props(setup, "through_keys")
        layout.operator("posewright.face_reference", icon="FILE_MOVIE")
        if setup.reference and setup.reference.image_user:
            layout.prop(setup.reference.image_user, "frame_offset")
        column = layout.column(align=True)
        column.operator("posewright.load_face", icon="FILEBROWSER")
        column.operator("posewright.save_face", icon="FILE_TICK")


class POSEWRIGHT_PT_checklist(_Part):
    bl_label = "FACS Checklist"

    def draw(self, context: Any) -> None:
        self.layout.column(align=True).prop(face_rig(context).posewright.face, "checklist")


def _paint_markers() -> None:
    rig, scene = face_rig(bpy.context), bpy.context.scene
    setup = rig and rig.posewright.face
    if not (
        setup and setup.markers and setup.markers.visible_get() and (take := captures.loaded(setup))
    ):
        return
    actor, seconds = take.actor, (scene.frame_current - scene.frame_start) / scene_rate()
    points = take.rows[
        min(int(np.searchsorted(take.times, seconds - 1e-4)), len(take.rows) - 1)
    ].reshape(len(actor.names), -1)
    points = points if actor.width == 3 else actor.layout + points * (0, 0, 0.01)
    colours = np.full((len(points), 4), 0.5)
    for number in (
        *range(len(setup.regions)),
        *[setup.active_region] * (setup.active_region < len(setup.regions)),
    ):
        colours[np.isin(actor.names, json.loads(setup.regions[number].markers))] = _COLOURS[
            number % len(_COLOURS)
        ]
    matrix = np.array(setup.markers.matrix_world)
    overlay.draw_points(points @ matrix[:3, :3].T + matrix[:3, 3], colours, 7)


def _paint_timeline() -> None:
    rig = face_rig(bpy.context)
    if rig and rig.posewright.face.actor:
        with suppress(PosewrightError):
            if (doubts := jobs.doubts(rig)) is not None:
                timeline.draw_plot(bpy.context.scene.frame_start, doubts / (doubts.max() + 1e-9))
        timeline.draw_marks(
            [_frame(each.seconds) for each in rig.posewright.face.examples], timeline.GREEN, 14
        )


overlay.painters.append(_paint_markers)
timeline.painters.append(_paint_timeline)
CLASSES = (
    POSEWRIGHT_PT_face,
    POSEWRIGHT_UL_examples,
    POSEWRIGHT_UL_regions,
    POSEWRIGHT_UL_controls,
    POSEWRIGHT_PT_examples,
    POSEWRIGHT_PT_regions,
    POSEWRIGHT_PT_controls,
    POSEWRIGHT_PT_face_settings,
    POSEWRIGHT_PT_checklist,
)
