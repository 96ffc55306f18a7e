"""Inside Blender, for make_pictures.py: renders the open demo into a folder."""

import sys

import bpy

scene = bpy.context.scene
scene.render.engine, scene.view_settings.view_transform = "BLENDER_WORKBENCH", "Standard"
scene.world = bpy.data.worlds.new("Paper")
scene.world.color = 0.85, 0.85, 0.85
scene.render.resolution_x, scene.render.resolution_y, scene.render.dither_intensity = 640, 300, 0
scene.camera.location, scene.camera.data.lens = (0, -7.5, 1.9), 42
scene.frame_end, scene.frame_step = 260, 4
scene.render.filepath = f"{sys.argv[-1]}/frame"
bpy.ops.render.render(animation=True)
