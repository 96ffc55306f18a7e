"""The add-on's preferences."""

from typing import Any

import bpy

_ADDON = __name__.removesuffix(".addon.settings.preferences")


class Preferences(bpy.types.AddonPreferences):
    bl_idname = _ADDON
    python: bpy.props.StringProperty(
        name="Python for Training",
        description="A Python 3.13 or later that has PyTorch",
        subtype="FILE_PATH",
    )

    def draw(self: Any, context: Any) -> None:
        self.layout.prop(self, "python")


def preferences() -> Any:
    """None where the add-on runs as a pip package."""
    addon: Any = bpy.context.preferences.addons.get(_ADDON)
    return addon and addon.preferences
