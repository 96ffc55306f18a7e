"""Face coefficients, live from Live Link Face or VMC. A row has them as its controls."""

import struct
import time
from typing import Any

import numpy as np

from ..motion.arrays import Floats
from ..motion.face_take import COEFFICIENTS
from ..motion.model import Take
from . import osc
from .udp import EVERYONE, Listener, own_address

_VRM_1 = {"aa": "a", "ih": "i", "ou": "u", "ee": "e", "oh": "o", "blinkleft": "blink_l"}
_VRM_1 |= {"blinkright": "blink_r", "happy": "joy", "sad": "sorrow", "relaxed": "fun"}
_SENT = 61


def read_live_link(packet: bytes) -> tuple[float, Floats] | None:
    """The phone's time and the coefficients. None for a malformed packet, or no face in view."""
    try:
        at = 1
        for _ in ("device", "name"):
            at += 4 + struct.unpack_from(">I", packet, at)[0]
        frame, subframe, frames, seconds, count, *values = struct.unpack_from(
            f">ifiiB{_SENT}f", packet, at
        )
    except struct.error:
        return None
    if (
        packet[0] != 6
        or count != _SENT
        or min(frames, seconds) < 1
        or not all(abs(v) < 100 for v in (subframe, *values))
    ):
        return None
    return (frame + subframe) * seconds / frames, np.pad(values, (0, len(COEFFICIENTS) - _SENT))


class FaceListener:
    """Takes both protocols on one port, since their packets cannot be mistaken."""

    def __init__(self, host: str, port: int) -> None:
        self._listener = Listener(host, port)
        self.name = f"{own_address() if host == EVERYONE else host}, port {self._listener.port}"
        self._blend, self._offset, self._last = np.zeros(len(COEFFICIENTS)), 0.0, 0.0

    def poll(self) -> Take | None:
        times, rows = [], []
        for packet in self._listener.packets():
            now = time.monotonic()
            for sent, values in self._rows_in(packet, now):
                if abs(sent + self._offset - now) > 1:  # the sender's clock is free of jitter
                    self._offset = now - sent
                self._last = max(sent + self._offset, self._last + 1e-4)
                times.append(self._last)
                rows.append(values)
        nothing: Any = np.empty((len(rows), 0, 4))
        return Take(
            (),
            np.array(times),
            nothing[..., :3],
            nothing,
            np.reshape(rows, (-1, len(COEFFICIENTS))),
        )

    def _rows_in(self, packet: bytes, now: float) -> list[tuple[float, Floats]]:
        if row := read_live_link(packet):
            return [row]
        rows: list[tuple[float, Floats]] = []
        for address, values in osc.messages(packet):
            match address, values:
                case "/VMC/Ext/Blend/Val", [str(name), float(value)] if abs(value) < 100:
                    if (name := _VRM_1.get(name.lower(), name.lower())) in COEFFICIENTS:
                        self._blend[COEFFICIENTS.index(name)] = value
                case "/VMC/Ext/Blend/Apply", _:
                    rows.append((now, self._blend.copy()))
        return rows

    def pulse(self) -> None:
        """A phone has no haptics for us."""

    def close(self) -> None:
        self._listener.close()
