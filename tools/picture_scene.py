"""Inside Blender, for make_pictures.py: sets a picture's scene, then touches a file."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import bpy

NAME, READY, *OPENED = sys.argv[sys.argv.index("--") + 1 :]
BUTTONS = bpy.ops.posewright


def look(x: float, z: float, distance: float) -> None:
    view = bpy.context.space_data.region_3d
    view.view_location, view.view_distance = (x, 0, z), distance


def puppet() -> Iterator[float]:
    BUTTONS.start("INVOKE_DEFAULT")
    while bpy.ops.posewright.record.poll() is False:
        yield 0.1
    yield 1.9


def keys() -> Iterator[float]:
    BUTTONS.key_poses()
    bpy.context.scene.frame_set(30)
    yield 2


def lod() -> Iterator[float]:
    BUTTONS.make_levels()
    BUTTONS.show_level(number=2)
    BUTTONS.heat_map()
    yield 2


def crowd() -> Iterator[float]:
    bpy.context.scene.frame_end = 48
    BUTTONS.make_crowd()
    bpy.context.object.posewright.crowd.show_levels = True
    look(4, 0, 30)
    yield 4


def face() -> Iterator[float]:
    bpy.context.object.posewright.face.capture = "face.csv"
    BUTTONS.load_capture()
    bpy.context.scene.frame_set(60)
    look(0.25, 1.62, 0.9)
    bpy.context.space_data.region_3d.view_rotation = (0.707, 0.707, 0, 0)
    yield 2


def hits() -> Iterator[float]:
    BUTTONS.measure_shapes()
    bpy.context.object.posewright.hits.hits[0].direction = 1.2
    bpy.context.scene.frame_set(17)
    yield 2


def show_only(names: list[str]) -> None:
    """Panels cannot be opened by script, but they can be registered as open."""
    classes = sys.modules["bl_ext.user_default.posewright.panels"].CLASSES
    panels = [each for each in classes if issubclass(each, bpy.types.Panel)]
    for panel in reversed(panels):
        bpy.utils.unregister_class(panel)
    for panel in panels:
        name = panel.__name__.removeprefix("POSEWRIGHT_PT_")
        if getattr(panel, "bl_parent_id", name).removeprefix("POSEWRIGHT_PT_") in names:
            if name in names or "all" in names:
                panel.bl_options = set()
            bpy.utils.register_class(panel)


def steps() -> Iterator[float]:
    space = bpy.context.space_data
    space.show_region_ui, space.show_region_toolbar, space.show_gizmo_navigate = True, False, False
    space.region_3d.view_rotation = (0.79, 0.58, 0.12, 0.16)
    look(0.4, 0.9, 3.6)
    bpy.data.batch_remove(list(bpy.data.objects))
    BUTTONS.add_sample(part=NAME)
    os.chdir(Path(bpy.context.object.posewright.face.capture).parent)  # to show a short path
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
show_only([NAME, *OPENED])
SCENE = steps()
bpy.app.timers.register(lambda: advance(SCENE), first_interval=0.5)
