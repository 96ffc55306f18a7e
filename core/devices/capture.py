"""What must keep pace with the devices: naming them, adding the keyboard, and the raw take."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from ..errors import FileError
from ..formats.take_log import TakeLog
from ..motion.model import CONTROLS, TRACKER_ROLES, Take
from .placing import guess_roles
from .source import Source
from .vmc import VMCListener

_GUESS_SECONDS = 0.25


@dataclass
class Status:
    name: str = ""  # of the source; empty until it has started
    is_live: bool = True  # a replay's buttons have been obeyed once already
    roles: dict[str, str] = field(default_factory=dict)  # given to devices that had none
    ended: str = ""  # the take file that was last closed
    fault: str = ""  # why, if it was not asked for


class Feed(Protocol):
    """A `Capture`, in this process or in a child."""

    status: Status

    def poll(self) -> Take | None: ...

    def tell(self, order: str, *arguments: Any) -> None: ...

    def close(self) -> None: ...


class Capture:
    def __init__(self, source: Source, *, live: bool = True) -> None:
        self._source, self.status = source, Status(source.name, live)
        self._log: TakeLog | None = None
        self._keys = np.zeros(len(CONTROLS))
        self._next_guess = -np.inf

    def tell(self, order: str, *arguments: Any) -> None:
        """Orders and arguments are plain data, so that they can cross to a child process."""
        match order, arguments:
            case "record", (path, roles):
                self._log = TakeLog(Path(path), roles)
            case "cut", ():
                self._cut("")
            case "fix roles", (roles,):
                self.status.roles, self._next_guess = roles, np.inf
            case "guess roles", ():
                self._next_guess = -np.inf
            case "keys", (values,):
                self._keys = np.array(values)
            case "forward", (port,) if isinstance(self._source, VMCListener):
                self._source.forward(port)
            case "pulse", ():
                self._source.pulse()
            case _:
                raise ValueError(order)

    def poll(self) -> Take | None:
        rows = self._source.poll()
        if not rows:
            return rows
        if not set(rows.roles) <= set(TRACKER_ROLES):
            rows = self._with_roles(rows)
        if self._keys.any():
            rows = replace(rows, controls=np.where(self._keys, self._keys, rows.pressed))
        if self._log:
            try:
                self._log.add(rows)
            except FileError as error:
                self._cut(str(error))
        return rows

    def _with_roles(self, rows: Take) -> Take:
        if rows.times[-1] >= self._next_guess:
            self.status.roles = guess_roles(rows[-1:])
            self._next_guess = rows.times[-1] + _GUESS_SECONDS
        devices = {role: role for role in rows.roles if role in TRACKER_ROLES}
        devices |= {role: device for device, role in self.status.roles.items()}
        roles = tuple(role for role in TRACKER_ROLES if role in devices or role == "head")
        return replace(rows.with_roles([devices.get(role, role) for role in roles]), roles=roles)

    def _cut(self, fault: str) -> None:
        if self._log:
            self.status.ended, self.status.fault, self._log = str(self._log.path), fault, None

    def close(self) -> None:
        self._cut("")
        self._source.close()
