"""Inside Blender: the Knight on Monado, then every way of stopping. Arguments: character, take."""

import sys
from pathlib import Path

import bpy
import numpy as np

sys.path.append(str(Path(__file__).parent))
from bl_ext.user_default.posewright.addon.live import session
from bl_ext.user_default.posewright.core.formats import stage, takes
from bl_ext.user_default.posewright.core.puppet import calibration, performer
from bl_ext.user_default.posewright.operators.job import last_words
from in_window import idle, play, press, until, window
from monado import Monado

CHARACTER, TAKE = sys.argv[sys.argv.index("--") + 1 :]


def joints(*names):
    bpy.context.view_layer.update()
    armature = bpy.data.objects["Rig"]
    return np.array([armature.matrix_world @ armature.pose.bones[name].head for name in names])


def start():
    press(bpy.ops.posewright.start)
    yield from until(lambda: session.links or idle())


def follows_monado():
    take, _ = takes.read_take(Path(TAKE), takes.TakeSettings())
    take = take.with_roles(("head", "left_hand", "right_hand"))
    poses = stage.to_stage(take)
    yield from start()
    assert "OpenXR runtime" in last_words["puppet"][1][0], last_words

    monado = Monado()
    try:
        monado.feed(poses[0])
        yield from start()
        driver = session.links["puppet"].driver
        yield from until(lambda: driver.state == "Calibrated in a T-pose")
        fit = calibration.Calibration(driver.puppeteer.body, performer.find_performer(take))
        rows = range(200, len(take), 200)
        hands, misses = [], []
        for row in rows:
            monado.feed(poses[row])
            yield 1.0
            hands.append(joints("hand.l", "hand.r"))
            misses.append(
                np.linalg.norm(
                    hands[-1] - fit.targets(take[row : row + 1]).positions[0, 1:3], axis=1
                )
            )
        print("hands from their targets, cm:", np.round(np.ravel(misses) * 100, 1))
        assert np.median(misses) < 0.01
        # Without the add-on's own calibration: the hands are as far apart as the fed ones.
        gaps = [
            np.linalg.norm(each[:, 0] - each[:, 1], axis=1)
            for each in (np.array(hands), poses[rows, 1:, :3])
        ]
        assert np.abs(gaps[0] - gaps[1] * fit.reach_scale).mean() < 0.12, gaps

        monado.feed(poses[0], active=(False, True))
        yield from until(lambda: not driver.seen["left_hand"])
        assert np.isfinite(joints("hand.l")).all()
    finally:
        monado.kill()
    yield from until(idle)
    assert not session.links
    assert "runtime has stopped" in last_words["puppet"][1][0], last_words


def escape():
    window().event_simulate("ESC", "PRESS")


def undo():
    with bpy.context.temp_override(window=window()):
        bpy.ops.ed.undo_push(message="Before")
        bpy.ops.ed.undo_push(message="After")
        bpy.ops.ed.undo()


def stops_cleanly():
    setup = bpy.data.objects["Rig"].posewright.puppet
    setup.source, setup.take = "TAKE", TAKE
    saved = str(Path(bpy.app.tempdir, "saved.blend"))
    bpy.ops.wm.save_as_mainfile(filepath=saved)
    for ending in (
        escape,
        lambda: press(bpy.ops.posewright.stop),
        undo,
        lambda: bpy.ops.wm.open_mainfile(filepath=saved),
        lambda: bpy.data.objects.remove(bpy.data.objects["Rig"]),
        lambda: bpy.ops.preferences.addon_disable(module="bl_ext.user_default.posewright"),
    ):
        if "Rig" not in bpy.data.objects:
            bpy.ops.wm.open_mainfile(filepath=saved)
            yield 0.5
        before = joints("hand.l")
        yield from start()
        yield from until(lambda before=before: np.abs(joints("hand.l") - before).max() > 0.05)
        ending()
        yield from until(idle, 5)
        assert not session.links
        assert session.abandon not in bpy.app.handlers.load_pre


def scenario():
    bpy.ops.import_scene.gltf(filepath=CHARACTER)
    for area in window().screen.areas:  # software drawing of a 3D view would starve the timer
        if area.type == "VIEW_3D":
            area.type = "INFO"
    yield from follows_monado()
    yield from stops_cleanly()


play(scenario())
