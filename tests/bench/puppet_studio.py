"""Half an hour through the live path, a hundred starts, and a live tick on Rigify."""

import gc
import os
import sys
import tempfile
from itertools import count
from pathlib import Path

import bpy
import numpy as np
from measure import DATA, QUATERNIUS, aim, rig_of, timings
from posewright.addon.jobs.live import start_puppet
from posewright.addon.jobs.sample import add_sample
from posewright.addon.live import session
from posewright.addon.scene.importing import clear_scene
from posewright.core.devices.capture import Capture
from posewright.core.devices.replay import Replay
from posewright.core.formats.takes import TakeSettings, read_take
from posewright.core.motion.model import Take
from posewright.core.work import finish

sys.path.append(str(Path(__file__).parent.parent))
from rigify_human import generate_rigify
from vmc_packets import free_port

TAKE = DATA / "trackers/vive_10pt/walking.csv"


def megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6


def replay(armature, rows):
    """Start, and have each tick get the next of so many rows, there and back."""
    setup = armature.posewright.puppet
    setup.source, setup.take = "TAKE", str(TAKE)
    finish(start_puppet(armature))
    take, clock = read_take(TAKE, TakeSettings())[0], count()
    take = take[np.abs((np.arange(rows) + len(take) - 1) % (2 * len(take) - 2) - len(take) + 1)]
    take = Take(take.roles, np.arange(rows) / 90, take.positions, take.rotations)
    session.links["puppet"].feed = Capture(Replay(take, "", lambda: next(clock) / 90))


def tick(_):
    session.tick()
    bpy.context.view_layer.update()


def endurance():
    replay(rig_of(QUATERNIUS).armature, 30 * 60 * 90)
    with tempfile.TemporaryDirectory() as folder:
        link = session.links["puppet"]
        link.feed.tell("record", f"{folder}/take.csv", list(link.driver.seen))
        for minute in range(5, 35, 5):
            ticks = timings(tick, range(5 * 60 * 90 - 1))
            print(
                f"Minute {minute}: tick {aim(np.median(ticks) * 1e3, ' ms', most=1000 / 90)}, {megabytes():.0f} MB"
            )
    session.stop()


def leftovers():
    gc.collect()
    lists = (getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers))
    return {
        "handlers": sum(len(each) for each in lists if isinstance(each, list)),
        "open files": len(list(Path("/proc/self/fd").iterdir())),
        "children": Path(f"/proc/self/task/{os.getpid()}/children").read_text().split(),
        "datablocks": len(bpy.data.user_map()),
    }


def cycles():
    clear_scene()
    finish(add_sample())
    setup = bpy.context.object.posewright.puppet
    setup.source, setup.solver, setup.port, setup.send = "VMC", "nearest", free_port(), True
    setup.send_port = free_port()
    before = leftovers()
    for _ in range(100):
        finish(start_puppet(bpy.context.object))
        session.tick()
        session.stop()
    print(f"Before 100 starts: {before}\nAfter: {leftovers()}")


def rigify():
    replay(generate_rigify(), 1000)
    ticks = timings(tick, range(999))
    print(
        f"Rigify: tick and evaluation {aim(np.median(ticks) * 1e3, ' ms', most=1000 / 60)}, 99th percentile "
        f"{np.percentile(ticks, 99) * 1e3:.1f} ms; ours {session.links['puppet'].tick_seconds * 1e3:.1f} ms"
    )
    session.stop()


if __name__ == "__main__":
    for part in sys.argv[1:] or ("endurance", "cycles", "rigify"):
        globals()[part]()
