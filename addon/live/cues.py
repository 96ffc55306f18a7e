"""Beeps and buzzes, for a performer who cannot see the screen."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any

import bpy

from ...core.devices.capture import Feed

COUNT, GO, DONE = (660, 0.08), (1320, 0.3), (880, 0.2)  # hertz and seconds


@cache
def _speaker() -> Any:
    return import_module("aud").Device()


def give(cue: tuple[int, float], feeds: Iterable[Feed]) -> None:
    for feed in feeds:
        feed.tell("pulse")
    if not bpy.app.background:
        aud: Any = import_module("aud")
        with suppress(aud.error):  # there is no sound card
            _speaker().play(aud.Sound.sine(cue[0], 48000).limit(0, cue[1]).volume(0.3))
