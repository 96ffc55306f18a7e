"""Drives an armature from rows of trackers, calibrating on the way."""

from pathlib import Path
from typing import Any

import numpy as np

from ...core.devices.capture import Feed
from ...core.devices.vmc_out import VMCSender
from ...core.formats.takes import tpose_path, write_take
from ...core.motion.arrays import Floats
from ...core.motion.model import TRACKER_ROLES, Take
from ...core.puppet.performer import Performer, brought_to, find_performer, in_tpose
from ...core.puppet.puppeteer import Puppeteer
from ...core.work import Work
from ..files import file_operation
from ..scene.poser import Poser
from ..settings.calibrations import store_calibration
from . import cues, review
from .posing import LivePosing

_HOLD_SECONDS = 1.0  # of a T-pose, so that arms which only swing through one do not calibrate
_MOST_ROWS = 90  # solved in a tick; the recording does not depend on it


class BodyDriver(LivePosing):
    """Without a performer, it starts from a saved `tpose`, or else from head height, and then
    takes the first T-pose that is held."""

    def __init__(
        self,
        poser: Poser,
        puppeteer: Puppeteer,
        roles: list[str],
        performer: Performer | None,
        tpose: Take | None = None,
    ) -> None:
        super().__init__(poser)
        self.puppeteer, self.performer, self.tpose = puppeteer, performer, tpose
        self.feed: Feed | None = None
        self.sender: VMCSender | None = None
        self.wants_tpose = performer is None
        self.seen = dict.fromkeys(TRACKER_ROLES[:3], False)  # each tracker met, and if seen now
        self._roles = roles
        self._held_since: float | None = None
        self._calibrating: Work[None] | None = None

    @property
    def is_driving(self) -> bool:
        return self.performer is not None and self._calibrating is None

    @property
    def state(self) -> str:
        if self._calibrating:
            return "Learning from the clips"
        if self.performer is None:
            return "Waiting for head and hands"
        if self.wants_tpose:
            return "Hold a T-pose to calibrate"
        return "Calibrated in a T-pose" if self.performer.posed else "Sized by head height"

    def drive(self, rows: Take) -> None:
        """Solve the rows, and show the last."""
        rows = rows.with_roles([role for role in self._roles if role in rows.roles] or ["head"])
        for role, seen in zip(rows.roles, rows.seen[-1].tolist(), strict=True):
            if seen or role in self.seen:
                self.seen[role] = seen
        if self.wants_tpose:
            self._watch(rows[-1:].with_roles(self._roles))
        if self._calibrating and next(self._calibrating, None) is None:
            self._calibrating = None
        if self.is_driving:
            rows = rows[-_MOST_ROWS:] if len(rows) > _MOST_ROWS else rows
            self.show(self.puppeteer.tick(rows)[-1:])
            if self.sender:
                self.sender.send(self.puppeteer.pose[-1:])

    def calibrate_again(self) -> None:
        self.wants_tpose = True
        if self.feed:
            self.feed.tell("guess roles")

    def _watch(self, row: Take) -> None:
        now, posing = float(row.times[0]), in_tpose(row)[0]
        self._held_since = (
            (now if self._held_since is None else self._held_since) if posing else None
        )
        held = self._held_since is not None and now - self._held_since >= _HOLD_SECONDS
        # A headset that lies on the floor or a desk tells nothing about its wearer.
        worn = row.seen[0, :3].all() and row.positions[0, 0, 2] > 0.9
        if not (held or (self.performer is None and (worn or posing))):
            return
        if posing:
            self.tpose = row
            if self.feed:
                self.feed.tell("fix roles", self.feed.status.roles)
                store_calibration(self.rig.armature, row, self.feed.status.roles)
                cues.give(cues.DONE, [self.feed])
        elif self.tpose:
            self.tpose = brought_to(self.tpose.with_roles(self._roles), row)
        self.performer = find_performer(self.tpose or row)
        self._calibrating = self.puppeteer.calibrate(self.performer)
        self.wants_tpose, self._held_since = not self.performer.posed, None

    def begin_take(self, path: Path) -> list[str]:
        """Get ready to record, and give the roles to record."""
        self.puppeteer.go_home()
        self.wants_tpose = False  # a take has one calibration
        if self.tpose:
            with file_operation(f"Cannot write {tpose_path(path)}"):
                write_take(tpose_path(path), self.tpose)
        return [role for role in self._roles if role in self.seen]

    def solve_take(self, path: Path, start: int) -> Work[Any]:
        from ..jobs.puppet import bake_beside

        return bake_beside(self.poser, self.puppeteer, path, start)

    def markers(self) -> tuple[Floats, list[bool]]:
        """Where each tracker holds the character, in the scene, and whether it is seen."""
        if self._shown is None or not self.is_driving:
            return np.empty((0, 3)), []
        points = self.puppeteer.targets.positions[-1, self.puppeteer.columns_of(list(self.seen))]
        to_scene = self.to_scene(self.puppeteer.body)
        return points @ to_scene[:3, :3].T + to_scene[:3, 3], list(self.seen.values())

    def close(self) -> None:
        if self.sender:
            self.sender.close()
        if self.is_driving:
            review.show(self.puppeteer.coverage, None)
        super().close()
