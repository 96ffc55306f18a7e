"""Key Poses' stored set-up."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    IntProperty,
)

from ...core.keyposes.settings import KeySettings
from .derived import with_settings


def _poses_dragged(self: Any, context: bpy.types.Context) -> None:
    from ..jobs.keys import follow_count  # it reads these settings

    follow_count(self.id_data)


@with_settings(KeySettings, updates={"poses": _poses_dragged})
class KeysSetup(bpy.types.PropertyGroup):
    all_ticked: BoolProperty(name="All Ticked Actions", description="Not only the assigned action")
    selected_only: BoolProperty(name="Selected Bones", description="Leave other curves as they are")
    use_range: BoolProperty(
        name="Frame Range", description="Leave keys outside a range as they are"
    )
    start: IntProperty(name="Start", description="The first frame of the range", default=1)
    end: IntProperty(name="End", description="The last frame of the range", default=250)
