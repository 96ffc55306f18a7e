"""Records the live links: the countdown, the take files, and their actions afterwards."""

import math
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy

from ...core.errors import TrackingError
from ...core.work import Work, finish
from ..settings import takes
from ..settings.stored import studio
from . import cues
from .link import Link


@dataclass
class _Recording:
    tool: str
    link: Link
    path: Path
    start: int  # the scene's frame


class Recorder:
    def __init__(self, links: dict[str, Link]) -> None:
        self._links = links
        self._due: float | None = None  # when the countdown ends
        self._count = 0
        self._open: list[_Recording] = []
        self._closing: list[_Recording] = []
        self._chores: list[Work[None]] = []
        self._sync_mode: Any = None  # the scene's own, while it plays along
        self._began = 0.0
        self.fault = ""  # why the last take ended early

    @property
    def is_busy(self) -> bool:
        return self._due is not None or bool(self._open)

    @property
    def state(self) -> str:
        if self._due is not None:
            return f"Recording in {self._count}"
        if self._open:
            return f"Recording, {time.monotonic() - self._began:.0f} s"
        return "Solving the take" if self._closing or self._chores else ""

    def toggle(self) -> None:
        """Start the countdown to a take, or end the take."""
        if self.is_busy:
            self.cut()
        else:
            countdown = studio().countdown
            self._due, self._count, self.fault = time.monotonic() + countdown, -1, ""

    def _cue(self, cue: tuple[int, float]) -> None:
        cues.give(cue, [link.feed for link in self._links.values()])

    def tick(self) -> None:
        if self._due is not None:
            left = math.ceil(self._due - time.monotonic())
            if left <= 0 and any(link.driver.is_driving for link in self._links.values()):
                self._begin()
            elif 0 < left != self._count:
                self._count = left
                self._cue(cues.COUNT)
        for each in self._open:
            if each.link.feed.status.ended == str(each.path):
                self.fault = f"{each.link.feed.status.fault}. The take ends there"
                self.cut()
        for each in [r for r in self._closing if r.link.feed.status.ended == str(r.path)]:
            self._closing.remove(each)
            self._chores.append(_file(each))
        if self._chores and next(self._chores[0], None) is None:
            self._chores.pop(0)

    def _begin(self) -> None:
        scene, self._due = bpy.context.scene, None
        along = studio().play_along
        for tool, link in self._links.items():
            if link.driver.is_driving:
                path = takes.new_take(tool)
                link.feed.tell("record", str(path), link.driver.begin_take(path))
                start = scene.frame_current if along else scene.frame_start
                self._open.append(_Recording(tool, link, path, start))
        self._began = time.monotonic()
        self._cue(cues.GO)
        if along and bpy.context.screen and not bpy.context.screen.is_animation_playing:
            self._sync_mode, scene.sync_mode = scene.sync_mode, "AUDIO_SYNC"
            bpy.ops.screen.animation_play()

    def cut(self) -> None:
        self._due = None
        for each in self._open:
            each.link.feed.tell("cut")
            self._closing.append(each)
        if self._open:
            self._cue(cues.DONE)
        self._open = []
        if self._sync_mode:
            bpy.context.scene.sync_mode, self._sync_mode = self._sync_mode, None
            if bpy.context.screen:
                bpy.ops.screen.animation_cancel(restore_frame=True)

    def settle(self, link: Link) -> None:
        """Make actions of all that a link has recorded. Its feed must be closed."""
        for each in [r for r in self._closing if r.link is link]:
            self._closing.remove(each)
            self._chores.append(_file(each))
        while self._chores:
            finish(self._chores.pop(0))

    def abandon(self) -> None:
        """The scene is about to go. The takes stay on disk, and will be offered back."""
        for chore in self._chores:
            chore.close()
        self._closing, self._chores = [], []


def _file(recording: _Recording) -> Work[None]:
    path = recording.path
    if not path.exists() or path.read_bytes().count(b"\n", 0, 1 << 16) < 2:
        takes.settle([path])
        raise TrackingError("Nothing was recorded: no data came, or the disk is full")
    takes.list_take(recording.tool, path, recording.start)
    action = yield from recording.link.driver.solve_take(path, recording.start)
    takes.list_take(recording.tool, path, recording.start).action = action
    if not bpy.app.background:
        bpy.ops.ed.undo_push(message="Record Take")
