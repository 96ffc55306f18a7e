"""The Character panel: bones, actions and picked frames, which every tool uses."""

from typing import Any

import bpy

from ..addon.jobs import target as target_jobs
from ..addon.scene.actions import slot_for
from ..addon.settings.picks import original
from ..core.motion.bone_map import PARTS, part_label
from ..operators.selection import animated, character, playing_action
from .sidebar import CharacterPanel, ItemList, SidebarPanel, draw_last_words, draw_text


class POSEWRIGHT_PT_character(SidebarPanel):
    bl_label = "Character"

    def draw(self, context: Any) -> None:
        layout = self.split_layout()
        if armature := character(context):
            row = layout.row()
            row.label(text=armature.name, icon="OUTLINER_OB_ARMATURE", translate=False)
            row = row.row(align=True)
            row.operator("posewright.load_preset", text="", icon="FILEBROWSER")
            row.operator("posewright.save_preset", text="", icon="FILE_TICK")
            row.operator("posewright.add_sample", text="", icon="ADD")
        else:
            draw_text(layout, context, "Select a character's armature, or try the sample.")
            layout.operator("posewright.add_sample", icon="ADD")
        draw_last_words(layout, context, "character")


class _Part(CharacterPanel):
    bl_parent_id = "POSEWRIGHT_PT_character"
    bl_options = {"DEFAULT_CLOSED"}


class POSEWRIGHT_PT_bones(_Part):
    bl_label = "Bone Map"

    def draw(self, context: Any) -> None:
        layout, armature = self.split_layout(), character(context)
        bones = armature.posewright.bones
        row = layout.row(align=True)
        row.operator("posewright.map_bones", icon="VIEWZOOM")
        row.operator("posewright.clear_bones", text="", icon="X")
        if not any(getattr(bones, part) for part in PARTS):
            draw_text(layout, context, "While the map is empty, the bones are found each time.")
        for side in ("", "left", "right"):
            column = layout.column(align=True)
            if side:
                column.label(text=side.title())
            for part in PARTS:
                if part.startswith(side) if side else "_" not in part:
                    label = part_label(part.removeprefix(f"{side}_"))
                    column.prop_search(bones, part, armature.data, "bones", text=label)


class POSEWRIGHT_UL_actions(ItemList):
    def draw_row(self, layout: Any, item: Any) -> None:
        if self.list_id == "buttons":
            layout.label(text=item.name, translate=False)
            layout.prop(item.posewright, "button", text="")
            return
        if self.list_id == "reactions":
            layout.label(
                text=item.name,
                translate=False,
                icon="CHECKMARK" if target_jobs.is_ticked_reaction(item) else "BLANK1",
            )
            layout.prop(item.posewright.reaction, "use", text="")
            return
        layout.prop(item.posewright, "ticked", text="")
        layout.label(text=item.name, translate=False)
        icon = "HIDE_OFF" if item == playing_action(bpy.context) else "HIDE_ON"
        layout.operator(
            "posewright.show_action", text="", icon=icon, emboss=False
        ).uid = item.session_uid

    def filter_items(self, context: Any, data: Any, property: Any) -> Any:
        armature, wanted = character(context), self.filter_name.lower()
        shown = (wanted in each.name.lower() and slot_for(armature, each) for each in data.actions)
        return [self.bitflag_filter_item if each else 0 for each in shown], []


class POSEWRIGHT_PT_actions(_Part):
    bl_label = "Actions"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        setup = character(context).posewright
        layout.template_list(
            "POSEWRIGHT_UL_actions", "", bpy.data, "actions", setup, "active_action"
        )
        row = layout.row(align=True)
        row.operator("posewright.tick_actions", text="Tick All").ticked = True
        row.operator("posewright.tick_actions", text="Tick None").ticked = False
        layout.operator("posewright.borrow_clips", icon="IMPORT")


class POSEWRIGHT_UL_picks(ItemList):
    def draw_row(self, layout: Any, item: Any) -> None:
        layout.label(text=f"Frame {item.frame}", icon="CANCEL" if item.barred else "PINNED")


class POSEWRIGHT_PT_picks(_Part):
    bl_label = "Picked Frames"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return animated(context) is not None

    def draw(self, context: Any) -> None:
        layout, action = self.split_layout(), playing_action(context)
        if action is None:
            draw_text(layout, context, "Click the eye beside an action to pick its frames.")
            return
        layout.label(text=action.name, icon="ACTION", translate=False)
        setup = original(action).posewright
        layout.template_list(
            "POSEWRIGHT_UL_picks", "", setup, "picks", setup, "active_pick", rows=3
        )
        row = layout.row(align=True)
        row.operator("posewright.pick_frame", text="Pin", icon="PINNED").barred = False
        row.operator("posewright.pick_frame", text="Bar", icon="CANCEL").barred = True
        row.operator("posewright.unpick_frame", text="", icon="REMOVE")


CLASSES = (
    POSEWRIGHT_PT_character,
    POSEWRIGHT_PT_bones,
    POSEWRIGHT_UL_actions,
    POSEWRIGHT_PT_actions,
    POSEWRIGHT_UL_picks,
    POSEWRIGHT_PT_picks,
)
