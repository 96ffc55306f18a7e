"""What all panels share."""

import textwrap
from typing import Any

import bpy

from ..operators.job import last_words
from ..operators.selection import character

_LETTER_WIDTH = 6.1  # pixels, at a UI scale of 1


class SidebarPanel(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Posewright"

    def split_layout(self) -> Any:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        return layout

    def draw_props(self, holder: Any, *names: str) -> None:
        layout = self.split_layout()
        for name in names:
            row = layout.row()
            # A switch's label is clipped beside the split.
            row.use_property_split = not isinstance(getattr(holder, name), bool)
            row.prop(holder, name)

    def draw_main_button(self, operator: str, icon: Any) -> None:
        row = self.layout.row()
        row.scale_y = 1.4
        row.operator(operator, icon=icon)


class ToolPanel(SidebarPanel):
    """Its header loads the sample for its tool."""

    tool = ""

    def draw_header_preset(self: Any, context: Any) -> None:
        self.layout.operator(
            "posewright.add_sample", text="", icon="MONKEY", emboss=False
        ).part = self.tool


class ItemList(bpy.types.UIList):
    def draw_row(self, layout: Any, item: Any) -> None:
        raise NotImplementedError

    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, item: Any, icon: Any, owner: Any, active: Any
    ) -> None:
        self.draw_row(layout, item)


class CharacterPanel(SidebarPanel):
    """Shown only when there is a character."""

    @classmethod
    def poll(cls, context: Any) -> bool:
        return character(context) is not None


def draw_text(layout: Any, context: bpy.types.Context, text: str, icon: str = "NONE") -> None:
    """A label that wraps."""
    room = context.region.width / context.preferences.system.ui_scale - (
        55 if icon == "NONE" else 85
    )
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(textwrap.wrap(text, max(int(room / _LETTER_WIDTH), 10))):
        column.label(text=line, icon="BLANK1" if number and icon != "NONE" else icon)


def draw_last_words(layout: Any, context: bpy.types.Context, tool: str) -> None:
    """The error or the notes of the tool's last job."""
    icon, lines = last_words.get(tool, ("", []))
    for line in lines:
        draw_text(layout.box(), context, line, icon)
