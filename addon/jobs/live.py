"""Starts Puppet live."""

import bpy

from ...core.devices.replay import Replay
from ...core.devices.source import Source
from ...core.errors import DeviceError
from ...core.work import Work, stage
from ..live import session
from ..live.body import BodyDriver
from ..scene.rig import Rig
from ..settings.stored import setup_of
from .outcome import Outcome
from .puppet import constraint_notes, prepare, stored_performance, stored_roles


def start_puppet(armature: bpy.types.Object) -> Work[Outcome]:
    """Open the live session from the armature's set-up. `session.tick` then drives it."""
    rig = Rig(armature)
    live = setup_of(armature).puppet.source == "OPENXR"
    performance = None if live else stored_performance(armature)
    puppeteer = yield from stage(prepare(rig), 0, 0.6)
    notes = constraint_notes(rig, puppeteer)
    if performance:
        yield from stage(puppeteer.calibrate(performance.performer), 0.6, 1)
        notes += performance.notes
    driver = BodyDriver(
        rig, puppeteer, stored_roles(armature), performance.performer if performance else None
    )
    session.stop()  # a process can hold only one OpenXR instance
    source = Replay(performance.take, performance.name) if performance else _open_openxr()
    session.start(source, driver)
    return Outcome(f"Puppet is running on {source.name}", notes)


def _open_openxr() -> Source:
    try:
        from ...core.devices.openxr import OpenXR
    except (ImportError, OSError, AttributeError) as error:  # PyOpenGL fails in each of these ways
        raise DeviceError(
            f"OpenXR cannot be loaded here; it needs Windows or Linux ({error}). Takes still work"
        ) from error
    return OpenXR()
