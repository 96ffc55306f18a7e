"""Inside Blender: recording from Monado. The argument names the scenario."""

import os
import signal
import sys
import time
from pathlib import Path

import bpy
import numpy as np

sys.path.append(str(Path(__file__).parent))
from bl_ext.user_default.posewright.addon.live import session
from bl_ext.user_default.posewright.addon.sample.motions import sample_take
from bl_ext.user_default.posewright.addon.settings import takes
from bl_ext.user_default.posewright.core.formats import stage
from bl_ext.user_default.posewright.core.formats.takes import TakeSettings, read_take
from bl_ext.user_default.posewright.core.motion.model import CONTROLS
from bl_ext.user_default.posewright.operators.job import last_words
from in_window import idle, play, press, until, window
from monado import Monado

POSES = stage.to_stage(sample_take())[:, :3]


def started(monado, source):
    bpy.ops.posewright.add_sample()
    setup = bpy.context.object.posewright.puppet
    setup.source, setup.solver = source, "nearest"
    monado.feed(POSES[0])
    press(bpy.ops.posewright.start)
    yield from until(lambda: session.links or idle())
    assert session.links, last_words
    driver = session.links["puppet"].driver
    yield from until(lambda: driver.state == "Calibrated in a T-pose")


def click(monado):
    monado.press(1, down=True)
    yield 0.3
    monado.press(1, down=False)
    yield 0.3


def record():
    for area in window().screen.areas:
        if area.type == "VIEW_3D":
            area.type = "INFO"
    studio, monado = bpy.context.scene.posewright, Monado()
    studio.countdown, studio.play_along = 1, True
    try:
        yield from started(monado, "OPENXR")
        yield from click(monado)
        yield from until(lambda: session.recorder.state.startswith("Recording,"))
        assert window().screen.is_animation_playing
        for row in range(30):  # a viewport that redraws at 10 Hz
            monado.feed(POSES[3 * row])
            time.sleep(0.1)
            yield 0.0
        yield from click(monado)
        yield from until(lambda: studio.takes and studio.takes[0].action)
        assert not window().screen.is_animation_playing
        take = read_take(takes.path_of(studio.takes[0]), TakeSettings())[0]
        print(f"recorded at {len(take) / take.times[-1]:.1f} Hz")
        assert len(take) / take.times[-1] > 85
        assert take.pressed[:, CONTROLS.index("right_trigger")].max() == 1
        bpy.ops.posewright.delete_take()

        yield from click(monado)
        yield from until(lambda: session.recorder.state.startswith("Recording,"))
        began = time.monotonic()
        yield 3.0
        Path(bpy.utils.user_resource("DATAFILES"), "seconds").write_text(
            str(time.monotonic() - began)
        )
    finally:
        sys.stdout.flush()
        monado.kill()
    os.kill(os.getpid(), signal.SIGKILL)


def recover():
    seconds = float(Path(bpy.utils.user_resource("DATAFILES"), "seconds").read_text())
    (path,) = takes.lost()
    kept = read_take(path, TakeSettings())[0].times[-1]
    print(f"kept {kept:.2f} s of {seconds:.2f}")
    assert kept > seconds - 1
    bpy.ops.posewright.add_sample()
    bpy.context.object.posewright.puppet.solver = "nearest"
    bpy.ops.posewright.recover_takes()
    bpy.ops.posewright.solve_take()
    assert bpy.context.scene.posewright.takes[0].action
    yield 0.0


def vr():
    monado = Monado()
    try:
        yield from started(monado, "BLENDER_VR")
        tpose = session.links["puppet"].driver.tpose
        assert np.allclose(tpose.positions[0, :3], sample_take().positions[0, :3], atol=0.02), tpose
        monado.feed(POSES[70])
        hand = bpy.context.object.pose.bones["hand.L"]
        yield from until(lambda: hand.head.z < 1.1)
        press(bpy.ops.posewright.stop)
        yield from until(idle)
        assert not bpy.types.XrSessionState.is_running(bpy.context)
    finally:
        monado.kill()


play(globals()[sys.argv[-1]]())
