"""Trackers from the Virtual Motion Capture protocol: device messages, or else an avatar's bones."""

import math
import re
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..formats.stage import FLIP_Z, from_stage
from ..motion.model import CONTROLS, TRACKER_ROLES, Take
from . import osc
from .source import NO_ROWS
from .udp import LOOPBACK, Listener, Sender
from .unity_body import PARENTS, trackers_on

_DEVICE = re.compile(r"/VMC/Ext/(Hmd|Con|Tra)/Pos(/Local)?")
_KINDS = {"Con": "controller", "Tra": "tracker"}
_BUTTONS = {  # senders name their buttons as they like
    "trigger": "trigger",
    "grip": "grip|squeeze",
    "primary": "[ax]_?button|button_?[ax]|trackpad",
    "secondary": "[by]_?button|button_?[by]|menu",
}
_MOST_DEVICES = 64
_QUIET_SECONDS, _STALE_SECONDS = 0.004, 0.25


class VMCReader:
    """VMC has no frames. A row ends when a message comes a second time, or when all is quiet."""

    def __init__(self) -> None:
        self._devices: dict[str, tuple[float, tuple[float, ...]]] = {}  # when last heard, and pose
        self._bones: dict[str, tuple[float, ...]] = {}
        self._controls = np.zeros(len(CONTROLS))
        self._pending: set[str] = set()
        self._rows: list[Take] = []
        self._real_scale = False  # plain device messages are scaled to the sender's avatar
        self._heard = self._ahead = 0.0  # the sender's clock is `_ahead` of ours
        self._last = self._bones_heard = -math.inf
        self._offset: float | None = None

    def read(self, packet: bytes, now: float) -> None:
        for address, values in osc.messages(packet):
            match address, values:
                case "/VMC/Ext/T", [float(seconds)] if abs(seconds) < 1e9:
                    self._note("time", now)
                    self._follow_clock(seconds, now)
                case "/VMC/Ext/Con", [int(active), str(name), int(left), int(touch), int(), *axes]:
                    self._press(active, name.lower(), "left" if left else "right", touch, axes)
                case _, [str(name), *numbers] if _is_pose(numbers[:7]):
                    self._place(address, name, tuple(numbers[:7]), now)

    def rows(self, now: float) -> Take:
        if now - self._heard > _QUIET_SECONDS:
            self._end_row()
        rows, self._rows = self._rows, []
        return Take.joined(rows) if rows else NO_ROWS

    def _note(self, key: str, now: float) -> None:
        if key in self._pending:
            self._end_row()
        self._pending.add(key)
        self._heard = now

    def _follow_clock(self, seconds: float, now: float) -> None:
        """The sender's times are free of the network's jitter. It may restart them."""
        expected = now + self._ahead
        if self._offset is None or abs(seconds + self._offset - expected) > 1:
            self._offset = expected - seconds
        if seconds + self._offset > self._last:
            self._ahead = seconds + self._offset - now

    def _place(self, address: str, name: str, pose: tuple[float, ...], now: float) -> None:
        if device := _DEVICE.fullmatch(address):
            self._real_scale |= bool(device[2])
            name = "head" if device[1] == "Hmd" else f"{_KINDS[device[1]]}:{name}"
            room = name in self._devices or len(self._devices) < _MOST_DEVICES
            if room and self._real_scale == bool(device[2]):
                self._note(name, now)
                self._devices[name] = now, pose
        elif address == "/VMC/Ext/Root/Pos" or (address == "/VMC/Ext/Bone/Pos" and name in PARENTS):
            name = name if "Bone" in address else "root"
            self._note(name, now)
            self._bones[name], self._bones_heard = pose, now

    def _press(self, active: int, name: str, side: str, touch: int, axes: list[Any]) -> None:
        if active == 2 and re.search("stick|pad", name):
            if len(axes) >= 2 and all(isinstance(each, float) for each in axes):
                first = CONTROLS.index(f"{side}_stick_x")
                self._controls[first : first + 2] = np.nan_to_num(axes[:2]).clip(-1, 1)
        elif active != 2 and not touch:
            for control, pattern in _BUTTONS.items():
                if re.search(pattern, name):
                    self._controls[CONTROLS.index(f"{side}_{control}")] = active == 1

    def _end_row(self) -> None:
        pending, self._pending = self._pending, set()
        if not pending - {"time"}:
            return
        self._last = max(self._heard + self._ahead, self._last + 1e-4)
        times, controls = np.array([self._last]), self._controls[None].copy()
        fresh = {
            n: pose for n, (at, pose) in self._devices.items() if self._heard - at < _STALE_SECONDS
        }
        if len(fresh) < 3 and self._heard - self._bones_heard < _STALE_SECONDS:
            positions, rotations = trackers_on(self._bones)
            self._rows.append(
                Take(TRACKER_ROLES, times, positions[None], rotations[None], controls)
            )
        elif fresh:
            row = from_stage(tuple(fresh), times, np.array([list(fresh.values())]) * FLIP_Z)
            self._rows.append(replace(row, controls=controls).with_roles(list(self._devices)))


def _is_pose(numbers: list[Any]) -> bool:
    return (
        len(numbers) == 7
        and all(isinstance(each, float | int) and abs(each) < 1000 for each in numbers)
        and math.hypot(*numbers[3:]) > 0.5
    )


class VMCListener:
    def __init__(self, host: str, port: int, clock: Callable[[], float] = time.monotonic) -> None:
        self.name = f"VMC on port {port}"
        self._listener, self._reader, self._clock = Listener(host, port), VMCReader(), clock
        self._onward: Sender | None = None

    def forward(self, port: int) -> None:
        """Pass blend shapes on to a face listener, since only one can have this port."""
        self._onward = Sender(LOOPBACK, port)

    def poll(self) -> Take | None:
        for packet in self._listener.packets():
            self._reader.read(packet, self._clock())
            if self._onward and b"/Blend/" in packet:
                self._onward.send(packet)
        return self._reader.rows(self._clock())

    def pulse(self) -> None:
        """VMC has no haptics."""

    def close(self) -> None:
        self._listener.close()
        if self._onward:
            self._onward.close()
