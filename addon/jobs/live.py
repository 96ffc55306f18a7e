"""Starts Puppet and Face live."""

import ipaddress
import time
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...core.devices.capture import Capture, Feed
from ...core.devices.replay import Replay
from ...core.devices.sampler import Sampler, serve
from ...core.devices.udp import EVERYONE, LOOPBACK
from ...core.devices.vmc_out import VMCSender
from ...core.errors import DeviceError, SettingError
from ...core.face.arkit import layout_of
from ...core.face.expressions import Actor
from ...core.motion.face_take import ANGLES, COEFFICIENTS
from ...core.puppet.settings import PuppetSettings
from ...core.work import Work, stage
from ..children import launch
from ..faces.captures import actor_of
from ..live import session
from ..live.blender_vr import BlenderVR
from ..live.body import BodyDriver
from ..live.face import FaceDriver
from ..rollback import unless_it_fails
from ..scene.rig import Rig
from ..settings.calibrations import stored_calibration
from ..settings.derived import settings_from
from ..settings.stored import setup_of
from .face import adopt_actor
from .outcome import Outcome
from .performances import stored_performance, stored_roles
from .puppet import poser_for, prepare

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


def start_face(rig: Any, *, everyone: bool = False) -> Work[Outcome]:
    """Open the face's link. With `everyone`, a phone on the local network can reach it."""
    setup = setup_of(rig).face
    if not setup.examples:
        names = tuple(name for name in COEFFICIENTS if name not in ANGLES[:3])
        actor = Actor(names, layout_of(names), np.zeros(len(names)), 0.2 * np.eye(len(names)), 0.0)
        with unless_it_fails(setup):
            adopt_actor(rig, actor, "")
            if not setup.controls:
                raise SettingError(
                    "No control has one of ARKit's names. Load a take of the phone's, and pose "
                    "examples"
                )
    if actor_of(setup.actor).width != 1:
        raise SettingError("The examples were posed for markers, and a live source has none")
    driver, body = FaceDriver(rig), session.links.get("puppet")
    shared = body and body.feed.status.name == f"VMC on port {setup.port}"
    feed = listen("face", 0 if shared else setup.port, everyone=everyone)
    try:
        yield from wait_for(feed)
    except BaseException:
        feed.close()
        raise
    if body and shared:
        body.feed.tell("forward", int(feed.status.name.rpartition(" ")[2]))
    session.start("face", feed, driver)
    return Outcome(f"Face is listening on {feed.status.name}")
