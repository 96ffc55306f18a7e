"""Drives an armature from a hit network, which clicks in the viewport strike."""

import time

import numpy as np

from ...core.devices.capture import Capture
from ...core.hits.anatomy import FIRST_LEG
from ...core.hits.settings import Hit
from ...core.motion.arrays import Floats, across, length, on_ground, unit
from ...core.motion.model import Take
from ...core.networks.encoding import RATE
from ...core.networks.player import Player
from ..scene.poser import Poser
from .posing import LivePosing

_MOST_STEPS = 8  # in a tick; after a stall the character goes on from where it was


class _Clock:
    """A source of empty rows, one for each step that is due."""

    name = "the clock"

    def __init__(self) -> None:
        self._last = time.monotonic()

    def poll(self) -> Take:
        due = int((time.monotonic() - self._last) * RATE)
        self._last += due / RATE
        rows = min(due, _MOST_STEPS)
        return Take((), np.arange(rows) / RATE, np.empty((rows, 0, 3)), np.empty((rows, 0, 4)))

    def pulse(self) -> None:
        """There is no one to tell."""

    def close(self) -> None:
        """There is nothing to let go of."""


def ticking() -> Capture:
    return Capture(_Clock(), live=False)


class NetworkDriver(LivePosing):
    is_driving = False  # there is nothing to record

    def __init__(self, player: Player, poser: Poser) -> None:
        super().__init__(poser)
        self._player, self._place, self._yaw = player, 0j, 0.0
        self._joints = player.codec.anatomy.joints

    def drive(self, rows: Take) -> None:
        codec = self._player.codec
        posture, yaws = codec.posture(
            np.array([self._player.step() for _ in rows.times]), self._place, self._yaw
        )
        self._place, self._yaw = complex(on_ground(posture.offsets[-1, 0])), float(yaws[-1])
        self._joints = codec.body.joints(posture)[-1, codec.anatomy.bones]
        self.show(codec.body.release(codec.clip(posture[-1:])))

    def strike(self, eye: Floats, ray: Floats, force: float) -> bool:
        """Along a ray in the scene, if it passes the upper body."""
        body = self._player.codec.body
        to_body = np.linalg.inv(self.to_scene(body))
        ray = unit(to_body[:3, :3] @ ray)
        misses = length(
            across(self._joints[:FIRST_LEG] - (to_body[:3, :3] @ eye + to_body[:3, 3]), ray)
        )
        if misses.min() > 0.4 * body.arm_length:
            return False
        self._player.strike(
            Hit(0, int(misses.argmin()), float(np.angle(on_ground(ray) / 1j)) - self._yaw, force)
        )
        return True

    def markers(self) -> tuple[Floats, list[bool]]:
        return np.empty((0, 3)), []
