"""Every button that a set-up character allows, with 7 actions and with the Knight's 76."""

import tempfile
from contextlib import suppress

import bpy
import posewright
from measure import KNIGHT, rig_of, seconds
from posewright import operators
from posewright.addon.live import session
from posewright.addon.scene.actions import assign
from posewright.addon.scene.importing import clear_scene
from posewright.addon.settings import stored


def sample():
    clear_scene()
    bpy.ops.posewright.add_sample(part="face")


def knight():
    armature = bpy.context.view_layer.objects.active = rig_of(KNIGHT).armature
    assign(armature, bpy.data.actions["Idle"], bpy.data.actions["Idle"].slots[0])
    armature.posewright.puppet.source = "SAMPLE"


def times(path):
    bpy.ops.posewright.add_hit()
    bpy.ops.posewright.make_levels()
    bpy.ops.wm.save_as_mainfile(filepath=path)
    for name in (each.bl_idname.partition(".")[2] for each in operators.CLASSES):
        button = getattr(bpy.ops.posewright, name)
        if name != "train" and button.poll():
            with suppress(RuntimeError):  # it needs a file
                yield seconds(button, 1), name
            session.abandon()
            bpy.ops.wm.open_mainfile(filepath=path)


if __name__ == "__main__":
    stored.unregister()
    posewright.register()
    for character in (sample, knight):
        character()
        with tempfile.TemporaryDirectory() as scratch:
            found = sorted(times(f"{scratch}/state.blend"), reverse=True)
        print(f"{character.__name__}:", ", ".join(f"{name} {spent:.2f} s" for spent, name in found))
