"""OSC packets to messages and back."""

import struct
from collections.abc import Sequence
from typing import Any

from pythonosc.osc_bundle import OscBundle
from pythonosc.osc_message import OscMessage


def messages(packet: bytes) -> list[tuple[str, list[Any]]]:
    """Each message's address and arguments, in order. A malformed packet has none."""
    found, pending = [], [packet]
    try:
        while pending:
            part = pending.pop()
            if OscBundle.dgram_is_bundle(part):
                pending += _elements(part)[::-1]
            elif OscMessage.dgram_is_message(part):
                message = OscMessage(part)
                found.append((message.address, message.params))
    except Exception:  # the parser lets all kinds of errors through
        return []
    return found


def _elements(bundle: bytes) -> list[bytes]:
    """Sizes are read unsigned: on a negative one, the library's own walk never ends."""
    elements, at = [], 16
    while at < len(bundle):
        end = at + 4 + struct.unpack_from(">I", bundle, at)[0]
        elements.append(bundle[at + 4 : end])
        at = end
    if at != len(bundle):
        raise ValueError("cut short")
    return elements


def padded(*texts: str) -> bytes:
    """OSC strings, such as an address and type tags."""
    return b"".join(raw + b"\0" * (4 - len(raw) % 4) for raw in map(str.encode, texts))


def bundle(parts: Sequence[bytes]) -> bytes:
    """Messages that are due at once."""
    elements = b"".join(struct.pack(">I", len(part)) + part for part in parts)
    return padded("#bundle") + struct.pack(">Q", 1) + elements
