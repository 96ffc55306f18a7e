"""The Crowd panel, and the agents' colours in the viewport."""

from typing import Any

import bpy
import numpy as np

from ..addon.crowds import watch
from ..addon.crowds.crowd import is_crowd
from ..addon.levels.heat_map import heat
from ..operators.selection import original_character
from . import overlay
from .sidebar import ToolPanel, draw_last_words, draw_text

_BY_PLACE = {
    "GRID": ("count", "spacing", "turn"),
    "SURFACE": ("on", "count", "spacing", "turn"),
    "POINTS": ("on", "turn"),
    "COPIES": ("copies",),
}


class POSEWRIGHT_PT_crowd(ToolPanel):
    tool = "crowd"
    bl_label = "Crowd"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        if is_crowd(context.object):
            self._draw_crowd(context, context.object)
        elif armature := original_character(context):
            setup = armature.posewright.crowd
            self.draw_props(setup, "place", *_BY_PLACE[setup.place], "seed", "travel")
            self.draw_main_button("posewright.make_crowd", "COMMUNITY")
        else:
            draw_text(self.layout, context, "Select one or more characters, or a crowd.")
        draw_last_words(self.layout, context, "crowd")

    def _draw_crowd(self, context: Any, crowd: Any) -> None:
        layout, setup = self.split_layout(), crowd.posewright.crowd
        self.draw_props(setup, "budget", "focus", "travel", "follow_viewport")
        self.draw_main_button("posewright.update_crowd", "FILE_REFRESH")
        column = layout.box().column(align=True)
        for level, count in enumerate(np.bincount(watch.shown(crowd)[1])):
            column.label(text=f"{f'Level {level}' if level else 'Full detail'}: {count} agents")
        column.label(text=f"{setup.bones} bones evaluated")
        column.label(text=f"{watch.timing['seconds'] * 1000:.0f} ms a frame")
        self.draw_props(setup, "show_levels")
        row = layout.row(align=True)
        row.operator("posewright.hold_agents")
        row.operator("posewright.hold_agents", text="Release").held = False
        layout.operator("posewright.make_real")


def _paint_levels() -> None:
    crowd: Any = bpy.context.object
    if is_crowd(crowd) and crowd.posewright.crowd.show_levels:
        (places, levels), matrix = watch.shown(crowd), np.array(crowd.matrix_world)
        height = crowd.posewright.crowd.cast[0].stand_ins[0].object.dimensions.z
        ends = (places[:, None] + np.outer((0.2, 0.9), (0, 0, height))).reshape(-1, 3)
        colours = heat(1 - levels / (len(crowd.posewright.crowd.cast[0].stand_ins) - 1))
        overlay.draw_lines(ends @ matrix[:3, :3].T + matrix[:3, 3], colours.repeat(2, axis=0), 3)


overlay.painters.append(_paint_levels)
CLASSES = (POSEWRIGHT_PT_crowd,)
