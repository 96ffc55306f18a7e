"""Buttons of the Face panel."""

import json
from pathlib import Path
from typing import Any

import bpy

from ..addon.faces import captures
from ..addon.faces.props import show_reference
from ..addon.jobs import face as jobs
from ..addon.jobs import face_examples as examples
from ..addon.jobs import face_files
from ..addon.jobs import live as live_jobs
from ..addon.jobs.outcome import Outcome
from ..addon.live import session
from ..addon.scene.actions import scene_rate
from ..addon.settings.lists import drop
from ..core.formats.table import plain_name
from ..core.work import Work
from .job import Button, FileButton, JobButton
from .live import LiveButton
from .selection import face_rig, highlighted


class _OnRig:
    tool = "face"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if "face" in session.links:
            return "Press Stop first"
        rig = face_rig(context)
        return "" if rig and rig.is_editable else "Select a face's armature or mesh"


class _OnLoaded(_OnRig):
    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return super().obstacle(context) or (
            "" if face_rig(context).posewright.face.actor else "Load a capture first"
        )


class POSEWRIGHT_OT_load_capture(_OnRig, Button):
    """Read the capture, show its markers, and solve it with the examples that there are"""

    bl_idname = "posewright.load_capture"
    bl_label = "Load"

    def act(self, context: Any) -> Outcome:
        return examples.load_capture(face_rig(context))


class POSEWRIGHT_OT_suggest_frames(_OnLoaded, Button):
    """Find the frames that are most worth posing next, and go to the first"""

    bl_idname = "posewright.suggest_frames"
    bl_label = "Suggest Frames"

    def act(self, context: Any) -> None:
        rig = face_rig(context)
        jobs.suggest(rig, max(15 - len(rig.posewright.face.examples), 5))
        context.scene.frame_set(
            context.scene.frame_start + round(jobs.hints["seconds"][0] * scene_rate())
        )


class POSEWRIGHT_OT_add_example(_OnLoaded, Button):
    """Keep the rig's pose as the example for this frame, or update the one that is there"""

    bl_idname = "posewright.add_example"
    bl_label = "Add Example"
    region: bpy.props.StringProperty(
        name="Region", description="Only for this region", options={"SKIP_SAVE"}
    )

    def act(self, context: Any) -> Outcome:
        return examples.add_example(face_rig(context), self.region)


class POSEWRIGHT_OT_edit_face(_OnLoaded, Button):
    bl_idname = "posewright.edit_face"
    bl_label = "Edit Face Set-up"
    bl_options = {"UNDO", "INTERNAL"}
    edit: bpy.props.EnumProperty(
        items=[
            ("MUTE", "", "Mute or unmute the highlighted example"),
            (
                "SKIP",
                "",
                "Use the highlighted example for the highlighted region, or stop doing so",
            ),
            ("DELETE", "", "Delete the highlighted example"),
            ("PROPOSE", "", "Replace the regions with proposed ones"),
            ("NEW", "", "Add an empty region"),
            ("DROP", "", "Remove the highlighted region"),
            ("ASSIGN", "", "Put the selected markers and controls in the highlighted region"),
            (
                "UNASSIGN",
                "",
                "Take the selected markers and controls out of the highlighted region",
            ),
            ("DISMISS", "", "Stop driving the highlighted control"),
            ("SOLVE", "", "Bring the preview up to date"),
        ]
    )

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return bpy.types.UILayout.enum_item_description(properties, "edit", properties.edit)

    def act(self, context: Any) -> Outcome:
        rig = face_rig(context)
        setup = rig.posewright.face
        example, region = (
            highlighted(setup.examples, setup.active_example),
            highlighted(setup.regions, setup.active_region),
        )
        match self.edit:
            case "MUTE" if example:
                example.muted = not example.muted
            case "SKIP" if example and region:
                example.skipped = json.dumps(
                    sorted(set(json.loads(example.skipped or "[]")) ^ {region.name})
                )
            case "DELETE":
                drop(setup.examples, setup.active_example)
            case "PROPOSE":
                jobs.propose_regions(rig)
            case "NEW":
                setup.regions.add().name = f"Region {len(setup.regions)}"
            case "DROP":
                drop(setup.regions, setup.active_region)
            case "ASSIGN" | "UNASSIGN" if region:
                examples.assign_selected(
                    rig, region, _selected_markers(context, setup), inside=self.edit == "ASSIGN"
                )
            case "DISMISS":
                drop(setup.controls, setup.active_control)
        return examples.preview(rig)


def _selected_markers(context: Any, setup: Any) -> list[str]:
    names = captures.actor_of(setup.actor).names
    if setup.markers and setup.markers.mode == "EDIT":
        setup.markers.update_from_editmode()
        return [
            name
            for name, vertex in zip(names, setup.markers.data.vertices, strict=False)
            if vertex.select
        ]
    chosen = (*context.selected_objects, *(context.selected_pose_bones or ()))
    return [name for each in chosen if (name := plain_name(each.name)) in names]


class POSEWRIGHT_OT_bake_face(_OnLoaded, JobButton):
    """Solve the capture into a new action. Layers above the last result stay as they are"""

    bl_idname = "posewright.bake_face"
    bl_label = "Bake"

    def job(self, context: bpy.types.Context) -> Work[Outcome]:
        return jobs.bake(face_rig(context))


class POSEWRIGHT_OT_start_face(_OnRig, LiveButton):
    bl_idname = "posewright.start_face"
    bl_label = "Start"
    phone: bpy.props.BoolProperty(options={"HIDDEN", "SKIP_SAVE"})

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        senders = "the local network" if properties.phone else "this computer"
        return f"Drive the face from packets of {senders}"

    def job(self, context: bpy.types.Context) -> Work[Outcome]:
        return live_jobs.start_face(face_rig(context), everyone=self.phone)


class POSEWRIGHT_OT_face_reference(_OnRig, FileButton):
    """Show a video or an image sequence beside the face, playing with the capture"""

    bl_idname = "posewright.face_reference"
    bl_label = "Open Reference"

    def act(self, context: Any) -> None:
        show_reference(face_rig(context), self.path)


class POSEWRIGHT_OT_save_face(_OnLoaded, FileButton):
    """Save regions, controls and examples, for this actor's other takes"""

    bl_idname = "posewright.save_face"
    bl_label = "Save Preset"
    check_existing: bpy.props.BoolProperty(default=True, options={"HIDDEN"})

    def act(self, context: Any) -> Outcome:
        return face_files.save_preset(
            face_rig(context), Path(bpy.path.ensure_ext(str(self.path), ".json"))
        )


class POSEWRIGHT_OT_load_face(_OnRig, FileButton):
    """Replace regions, controls and examples with those of a preset"""

    bl_idname = "posewright.load_face"
    bl_label = "Load Preset"
    filter_glob: bpy.props.StringProperty(default="*.json", options={"HIDDEN"})

    def act(self, context: Any) -> Outcome:
        return face_files.load_preset(face_rig(context), self.path)


CLASSES = (
    POSEWRIGHT_OT_load_capture,
    POSEWRIGHT_OT_suggest_frames,
    POSEWRIGHT_OT_add_example,
    POSEWRIGHT_OT_edit_face,
    POSEWRIGHT_OT_bake_face,
    POSEWRIGHT_OT_start_face,
    POSEWRIGHT_OT_face_reference,
    POSEWRIGHT_OT_save_face,
    POSEWRIGHT_OT_load_face,
)
