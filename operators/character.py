"""Buttons of the Character panel."""

from pathlib import Path
from typing import Any

import bpy

from ..addon.jobs import character as character_jobs
from ..addon.jobs import retarget as retarget_jobs
from ..addon.jobs import sample as sample_jobs
from ..addon.jobs.outcome import Outcome
from ..addon.scene.actions import actions_of, assign, slot_for
from ..addon.scene.importing import SUFFIXES
from ..addon.settings.stored import action_setup
from ..core.motion.bone_map import PARTS
from ..core.work import Work
from .job import Button, FileButton, JobButton
from .selection import character


class POSEWRIGHT_OT_add_sample(JobButton):
    """Add a small character with all that it takes to try this tool"""

    bl_idname = "posewright.add_sample"
    bl_label = "Add Sample"
    tool = "character"
    part: bpy.props.EnumProperty(
        items=[(each, each, "") for each in ("puppet", "keys", "lod", "crowd", "face", "hits")],
        options={"HIDDEN", "SKIP_SAVE"},
    )

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return ""

    def job(self, context: bpy.types.Context) -> Work[Outcome]:
        return sample_jobs.add_sample(self.part)


class POSEWRIGHT_OT_map_bones(JobButton):
    """Fill in the bone map from the bones' names and shape, so that you can check and change it"""

    bl_idname = "posewright.map_bones"
    bl_label = "Find Bones"
    tool = "character"

    def job(self, context: bpy.types.Context) -> Work[Outcome]:
        return character_jobs.map_bones(character(context))


class POSEWRIGHT_OT_clear_bones(Button):
    """Empty the bone map, so that the bones are found anew each time"""

    bl_idname = "posewright.clear_bones"
    bl_label = "Clear"

    def execute(self, context: Any) -> Any:
        for part in PARTS:
            setattr(character(context).posewright.bones, part, "")
        return {"FINISHED"}


class POSEWRIGHT_OT_borrow_clips(JobButton):
    """Retarget the clips in other humanoids' files, and add them as actions of this character"""

    bl_idname = "posewright.borrow_clips"
    bl_label = "Borrow Clips"
    tool = "character"
    directory: bpy.props.StringProperty(subtype="DIR_PATH", options={"HIDDEN", "SKIP_SAVE"})
    files: bpy.props.CollectionProperty(
        type=bpy.types.OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"}
    )
    filter_glob: bpy.props.StringProperty(
        default=";".join(f"*{suffix}" for suffix in SUFFIXES), options={"HIDDEN"}
    )

    def invoke(self, context: Any, event: Any) -> Any:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def job(self, context: bpy.types.Context) -> Work[Outcome]:
        paths = [Path(bpy.path.abspath(self.directory), file.name) for file in self.files]
        return retarget_jobs.add_clips(character(context), retarget_jobs.Borrowed(paths))


class POSEWRIGHT_OT_tick_actions(Button):
    """Tick or untick all of the character's actions"""

    bl_idname = "posewright.tick_actions"
    bl_label = "Tick Actions"
    ticked: bpy.props.BoolProperty(name="Ticked", description="Tick them, instead of unticking")

    def execute(self, context: Any) -> Any:
        for action in actions_of(character(context)):
            action_setup(action).ticked = self.ticked
        return {"FINISHED"}


class POSEWRIGHT_OT_show_action(Button):
    """Assign this action to the character, to see it and pick its frames"""

    bl_idname = "posewright.show_action"
    bl_label = "Show Action"
    bl_options = {"UNDO", "INTERNAL"}
    uid: bpy.props.IntProperty()

    def execute(self, context: Any) -> Any:
        armature = character(context)
        for action in bpy.data.actions:
            if action.session_uid == self.uid:
                assign(armature, action, slot_for(armature, action))
        return {"FINISHED"}


class POSEWRIGHT_OT_save_preset(FileButton):
    """Save the bone map, Puppet's settings and calibration, and the choices on each action"""

    bl_idname = "posewright.save_preset"
    bl_label = "Save Preset"
    tool = "character"
    filter_glob: bpy.props.StringProperty(default="*.json", options={"HIDDEN"})
    check_existing: bpy.props.BoolProperty(default=True, options={"HIDDEN"})

    def act(self, context: Any) -> Outcome:
        return character_jobs.save_preset(
            character(context), Path(bpy.path.ensure_ext(str(self.path), ".json"))
        )


class POSEWRIGHT_OT_load_preset(FileButton):
    """Take the bone map, Puppet's settings and the choices on actions from a saved preset"""

    bl_idname = "posewright.load_preset"
    bl_label = "Load Preset"
    tool = "character"
    filter_glob: bpy.props.StringProperty(default="*.json", options={"HIDDEN"})

    def act(self, context: Any) -> Outcome:
        return character_jobs.load_preset(character(context), self.path)


CLASSES = (
    POSEWRIGHT_OT_save_preset,
    POSEWRIGHT_OT_load_preset,
    POSEWRIGHT_OT_add_sample,
    POSEWRIGHT_OT_map_bones,
    POSEWRIGHT_OT_clear_bones,
    POSEWRIGHT_OT_borrow_clips,
    POSEWRIGHT_OT_tick_actions,
    POSEWRIGHT_OT_show_action,
)
