"""Inside Blender: each tool's main button, with undo and redo; then a click on a live network."""

import sys
import time
from collections import defaultdict
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).parent))
from bl_ext.user_default.posewright.addon.live import session
from bl_ext.user_default.posewright.operators.job import last_words
from bpy_extras.view3d_utils import location_3d_to_region_2d
from in_window import idle, play, until, window

BUTTONS = {
    "puppet": "bake",
    "keys": "key_poses",
    "lod": "make_levels",
    "crowd": "make_crowd",
    "face": "bake_face",
    "hits": "hit_set",
}
DRAWS = defaultdict(list)


def view():
    return next(area for area in window().screen.areas if area.type == "VIEW_3D")


def in_view(operator, *arguments, **properties):
    with bpy.context.temp_override(window=window(), area=view()):
        return operator(*arguments, **properties)


def open_and_time_panels():
    panels = [
        getattr(bpy.types, each) for each in dir(bpy.types) if each.startswith("POSEWRIGHT_PT_")
    ]
    panels.sort(key=lambda each: hasattr(each, "bl_parent_id"))
    for panel in reversed(panels):
        bpy.utils.unregister_class(panel)
    for panel in panels:

        def draw(self, context):
            began = time.process_time()
            self.own_draw(context)
            DRAWS[type(self).__name__].append(time.process_time() - began)

        panel.own_draw, panel.draw, panel.bl_options = panel.draw, draw, set()
        bpy.utils.register_class(panel)


def names():
    return {each.name for each in (*bpy.data.actions, *bpy.data.objects)}


def scenario():
    open_and_time_panels()
    view().spaces[0].show_region_ui, view().spaces[0].shading.type = True, "WIREFRAME"
    yield 0.5
    next(each for each in view().regions if each.type == "UI").active_panel_category = "Posewright"
    for part, button in BUTTONS.items():
        bpy.data.batch_remove([*bpy.data.objects, *bpy.data.actions])
        in_view(bpy.ops.posewright.add_sample, part=part)
        bpy.context.object.posewright.crowd.count = 9
        in_view(bpy.ops.ed.undo_push, message="Sample")
        before = names()
        in_view(getattr(bpy.ops.posewright, button), "INVOKE_DEFAULT", True)
        yield from until(idle, 90)
        yield 0.3
        after = names()
        assert after - before, last_words
        in_view(bpy.ops.ed.undo)
        yield 0.2
        assert names() == before, part
        in_view(bpy.ops.ed.redo)
        yield 0.2
        assert names() == after, part
    print("slowest panel, ms:", max((min(each) * 1e3, name) for name, each in DRAWS.items()))

    bpy.context.object.posewright.hits.network = str(
        Path(__file__).parent.parent / "stored/model-1.onnx"
    )
    view().spaces[0].show_region_ui = False
    in_view(bpy.ops.posewright.start_network, "INVOKE_DEFAULT")
    yield from until(lambda: session.links)
    yield 0.5
    struck, region = [], view().regions[-1]
    session.links["hits"].driver._player.strike = struck.append
    x, y = location_3d_to_region_2d(
        region, region.data, bpy.context.object.pose.bones["chest"].head
    )
    window().event_simulate("LEFTMOUSE", "PRESS", x=round(region.x + x), y=round(region.y + y))
    yield from until(lambda: struck, 5)


play(scenario())
