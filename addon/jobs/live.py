"""Starts Puppet live."""

import ipaddress
import time
from dataclasses import replace
from typing import Any

import bpy

from ...core.devices.capture import Capture, Feed
from ...core.devices.replay import Replay
from ...core.devices.sampler import Sampler, serve
from ...core.devices.udp import EVERYONE, LOOPBACK
from ...core.devices.vmc_out import VMCSender
from ...core.errors import DeviceError
from ...core.puppet.settings import PuppetSettings
from ...core.work import Work, stage
from ..children import launch
from ..live import session
from ..live.blender_vr import BlenderVR
from ..live.body import BodyDriver
from ..scene.rig import Rig
from ..settings.calibrations import stored_calibration
from ..settings.derived import settings_from
from ..settings.stored import setup_of
from .outcome import Outcome
from .puppet import poser_for, prepare, stored_performance, stored_roles

_PATIENCE = 30.0  # seconds, for a child process to open its source


def start_puppet(armature: bpy.types.Object) -> Work[Outcome]:
    """Open Puppet's link from the armature's set-up. `session.tick` then drives it."""
    rig, setup = Rig(armature), setup_of(armature).puppet
    settings = replace(settings_from(PuppetSettings, setup), look_ahead=False)
    performance = stored_performance(armature) if setup.source in ("TAKE", "SAMPLE") else None
    tpose, devices = stored_calibration(armature)
    if setup.send:
        check_online(setup.send_host)
    session.stop("puppet")  # a runtime may serve only one session
    feed = (
        Capture(Replay(performance.take, performance.name), live=False)
        if performance
        else _open(setup)
    )
    try:
        puppeteer = yield from stage(prepare(rig, settings), 0, 0.6)
        poser, notes = poser_for(rig, puppeteer)
        if performance:
            yield from stage(puppeteer.calibrate(performance.performer), 0.6, 1)
            notes, tpose = notes + performance.notes, performance.tpose
        yield from wait_for(feed)
        sender = VMCSender(puppeteer.body, setup.send_host, setup.send_port) if setup.send else None
    except BaseException:
        feed.close()
        raise
    if devices:
        feed.tell("fix roles", devices)
    performer = performance.performer if performance else None
    driver = BodyDriver(poser, puppeteer, stored_roles(armature), performer, tpose)
    driver.feed, driver.sender = feed, sender
    session.start("puppet", feed, driver)
    return Outcome(f"Puppet is running on {feed.status.name}", notes)


def _open(setup: Any) -> Feed:
    if setup.source == "BLENDER_VR":
        return Capture(BlenderVR())
    if setup.source == "OPENXR":
        return Sampler(launch(serve, "openxr", {"rate": setup.sample_rate}))
    return listen("vmc", setup.port, everyone=setup.listen_everywhere)


def listen(kind: str, port: int, *, everyone: bool) -> Feed:
    host = EVERYONE if everyone else LOOPBACK
    check_online(host)
    return Sampler(launch(serve, kind, {"host": host, "port": port}))


def check_online(host: str) -> None:
    try:
        local = ipaddress.ip_address(host).is_loopback
    except ValueError:
        local = host == "localhost"
    if not (local or bpy.app.online_access):
        raise DeviceError(
            "Other computers can only be reached with Allow Online Access, in Preferences > System"
        )


def wait_for(feed: Feed) -> Work[None]:
    """Until the source is open, or says why it cannot be."""
    deadline = time.monotonic() + _PATIENCE
    while not feed.status.name:
        if time.monotonic() > deadline:
            raise DeviceError("The source does not answer")
        feed.poll()
        time.sleep(0.005)
        yield 1.0
