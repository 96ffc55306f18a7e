"""Starts Monado with its remote driver, and feeds it poses."""

import os
import signal
import socket
import struct
import subprocess
import time

_PORT, _PACKET = 4242, 376
_POSES, _ACTIVE = (104, 136, 256), 105


class Monado:
    def __init__(self):
        # The remote driver listens on every interface.
        if [name for _, name in socket.if_nameindex()] != ["lo"]:
            raise RuntimeError("Run this in a network namespace that has only loopback")
        settings = {
            "XRT_NO_STDIN": "1",
            "XRT_COMPOSITOR_NULL": "1",
            "P_OVERRIDE_ACTIVE_CONFIG": "remote",
        }
        self._process = subprocess.Popen(
            ["monado-service"],
            env=os.environ | settings,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        for _ in range(200):
            try:
                self._socket = socket.create_connection(("127.0.0.1", _PORT))
                break
            except ConnectionRefusedError:
                time.sleep(0.05)
        self._packet = bytearray(self._socket.recv(2 * _PACKET, socket.MSG_WAITALL)[_PACKET:])

    def feed(self, poses, active=(True, True)):
        """Head, left hand and right hand, each as position and quaternion xyzw."""
        for offset, pose in zip(_POSES, poses, strict=True):
            struct.pack_into("<7f", self._packet, offset, *pose[3:], *pose[:3])
        for offset, flag in zip(_POSES[1:], active, strict=True):
            self._packet[offset + _ACTIVE] = flag
        self._socket.sendall(self._packet)

    def press(self, hand, *, down):
        """The B button of the left (0) or the right (1) controller, and its trigger with it."""
        self._packet[_POSES[1 + hand] + 110] = down
        struct.pack_into("<f", self._packet, _POSES[1 + hand] + 72, down)
        self._socket.sendall(self._packet)

    def kill(self):
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
