"""Listening and sending on UDP, without waiting."""

import socket
from collections.abc import Iterator
from contextlib import suppress

from ..errors import DeviceError

LOOPBACK, EVERYONE = "127.0.0.1", "0.0.0.0"
_MOST_AT_ONCE = 2000  # packets a poll, so that a flood cannot stall the caller


def own_address() -> str:
    """This computer's address on its network. Connecting a UDP socket sends nothing."""
    with socket.socket(type=socket.SOCK_DGRAM) as probe, suppress(OSError):
        probe.connect(("192.0.2.1", 9))  # reserved for documentation; it only picks the route
        return probe.getsockname()[0]
    return LOOPBACK


class Listener:
    def __init__(self, host: str, port: int) -> None:
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        try:
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 22)
            self._socket.bind((host, port))
        except OSError as error:
            self.close()
            raise DeviceError(
                f"Cannot listen on port {port}: {error.strerror}. Close the program that uses it, "
                "or pick another port"
            ) from error
        self._socket.setblocking(False)
        self.port: int = self._socket.getsockname()[1]

    def packets(self) -> Iterator[bytes]:
        with suppress(BlockingIOError):
            for _ in range(_MOST_AT_ONCE):
                yield self._socket.recv(1 << 16)

    def close(self) -> None:
        self._socket.close()


class Sender:
    def __init__(self, host: str, port: int) -> None:
        try:
            self._address = socket.gethostbyname(host), port
        except (OSError, UnicodeError) as error:
            raise DeviceError(f'Cannot send to "{host}": there is no such address') from error
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.setblocking(False)

    def send(self, packet: bytes) -> None:
        with suppress(OSError):  # the receiver may come and go
            self._socket.sendto(packet, self._address)

    def close(self) -> None:
        self._socket.close()
