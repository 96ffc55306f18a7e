"""Inside Blender, for make_pictures.py: sets a picture's scene, then touches a file."""

import sys
from collections.abc import Iterator
from pathlib import Path

import bpy

NAME, READY = sys.argv[sys.argv.index("--") + 1 :]


def puppet() -> Iterator[float]:
    bpy.ops.posewright.start("INVOKE_DEFAULT")
    yield 1.9


def steps() -> Iterator[float]:
    space = bpy.context.space_data
    space.show_region_ui, space.show_region_toolbar, space.show_gizmo = True, False, False
    space.region_3d.view_location, space.region_3d.view_distance = (0.4, 0, 0.9), 3.6
    space.region_3d.view_rotation = (0.74, 0.64, 0.13, 0.15)
    bpy.data.batch_remove(list(bpy.data.objects))
    bpy.ops.posewright.add_sample()
    yield 1
    sidebar = next(region for region in bpy.context.area.regions if region.type == "UI")
    sidebar.active_panel_category = "Posewright"
    yield from globals()[NAME]()
    Path(READY).touch()


def advance(scene: Iterator[float]) -> float | None:
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    with bpy.context.temp_override(window=window, area=area):
        return next(scene, None)


bpy.context.preferences.view.show_splash = False
SCENE = steps()
bpy.app.timers.register(lambda: advance(SCENE), first_interval=0.5)
