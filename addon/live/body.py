"""Drives an armature from rows of trackers, calibrating on the way."""

from ...core.motion.model import TRACKER_ROLES, Take
from ...core.puppet.performer import Performer, find_performer, in_tpose
from ...core.puppet.puppeteer import Puppeteer
from ...core.work import Work
from ..scene.rig import Rig

_HOLD_SECONDS = 1.0  # of a T-pose, so that arms which only swing through one do not calibrate


class BodyDriver:
    """Without a performer, it starts from head height and takes the first held T-pose."""

    def __init__(
        self, rig: Rig, puppeteer: Puppeteer, roles: list[str], performer: Performer | None
    ) -> None:
        self.rig, self.puppeteer, self.performer = rig, puppeteer, performer
        self.wants_tpose = performer is None
        self.seen = dict.fromkeys(TRACKER_ROLES[:3], False)  # each tracker met, and if seen now
        self._roles = roles
        self._before = rig.shown()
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
        """Solve every row, and show the last."""
        rows = rows.with_roles([role for role in self._roles if role in rows.roles])
        for role, seen in zip(rows.roles, rows.seen[-1].tolist(), strict=True):
            if seen or role in self.seen:
                self.seen[role] = seen
        if self.wants_tpose:
            self._watch(rows[-1:])
        if self._calibrating and next(self._calibrating, None) is None:
            self._calibrating = None
        if self.is_driving:
            self.rig.show(self.rig.to_values(self.puppeteer.tick(rows)[-1:]))

    def _watch(self, row: Take) -> None:
        now, posing = float(row.times[0]), in_tpose(row)[0]
        self._held_since = (
            (now if self._held_since is None else self._held_since) if posing else None
        )
        held = self._held_since is not None and now - self._held_since >= _HOLD_SECONDS
        # A headset that lies on the floor or a desk tells nothing about its wearer.
        worn = row.seen[0, :3].all() and row.positions[0, 0, 2] > 0.9
        if held or (self.performer is None and (worn or posing)):
            self.performer = find_performer(row)
            self._calibrating = self.puppeteer.calibrate(self.performer)
            self.wants_tpose, self._held_since = not self.performer.posed, None

    def restore(self) -> None:
        self.rig.show(self._before)
