"""Drives a face rig from live coefficients."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.errors import RigError
from ...core.face.denoising import Steadier
from ...core.face.expressions import head_turns
from ...core.face.settings import FaceSettings
from ...core.motion.arrays import Floats
from ...core.motion.face_take import ANGLES, COEFFICIENTS
from ...core.motion.model import Take
from ...core.work import Work
from ..faces.controls import Control
from ..faces.face import Face
from ..jobs.face import bake
from ..settings.derived import settings_from

_HEAD = [COEFFICIENTS.index(name) for name in ANGLES[:3]]


class FaceDriver:
    def __init__(self, rig: Any) -> None:
        self._face, self._steadier = Face(rig), Steadier()
        self._mapping = self._face.mapping(settings_from(FaceSettings, rig.posewright.face))
        self._columns = [COEFFICIENTS.index(name) for name in self._face.actor.names]
        posed = self._face.posed(np.zeros((1, self._face.edges[-1])), np.zeros((1, 3)))
        self._before = [(control, control.read()) for control, _ in posed]
        self._shown: list[tuple[Control, Floats]] = []

    @property
    def is_driving(self) -> bool:
        return bool(self._shown)

    def drive(self, rows: Take) -> None:
        for time, row in zip(rows.times[-8:].tolist(), rows.pressed[-8:], strict=True):
            steady = self._steadier(time, row)[None]
        try:
            posed = self._face.posed(
                self._mapping(steady[:, self._columns]), head_turns(steady[:, _HEAD])
            )
        except ReferenceError as error:
            raise RigError("The face rig was deleted") from error
        self._shown = [(control, values[0]) for control, values in posed]
        self.show_again()

    def show_again(self) -> None:
        _pose(self._shown)

    def begin_take(self, path: Path) -> list[str]:
        return list(COEFFICIENTS)

    def solve_take(self, path: Path, start: int) -> Work[Any]:
        outcome = yield from bake(self._face.rig, path=path, start=start)
        return bpy.data.actions[outcome.figures["action"]]

    def markers(self) -> tuple[Floats, list[bool]]:
        return np.empty((0, 3)), []

    def close(self) -> None:
        with suppress(RigError):
            _pose(self._before)


def _pose(posed: list[tuple[Control, Floats]]) -> None:
    try:
        for control, values in posed:
            control.write(values)
    except (ReferenceError, ValueError) as error:
        raise RigError("A control of the face was deleted or renamed") from error
