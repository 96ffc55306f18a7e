"""Holds an armature in live poses, and gives it back its own."""

from contextlib import suppress
from typing import Any

import bpy
import numpy as np

from ...core.errors import RigError
from ...core.motion.arrays import Floats
from ...core.motion.humanoid import Humanoid
from ...core.motion.model import Clip
from ..scene.poser import Poser


class LivePosing:
    def __init__(self, poser: Poser) -> None:
        self.poser, self.rig = poser, poser.rig
        self._before, self._switched = self.rig.shown(), self._switch(poser.switches)
        self._shown: Floats | None = None

    def show(self, pose: Clip) -> None:
        self._shown = self.poser.values(pose)
        self.rig.show(self._shown, self.poser.bones)

    def show_again(self) -> None:
        """After a change of frame, on which an action may have posed the armature."""
        if self._shown is not None:
            self._switch(self.poser.switches)
            self.rig.show(self._shown, self.poser.bones)

    def to_scene(self, body: Humanoid) -> Floats:
        """4x4, from the body's space."""
        matrix = self.rig.placement(np.array(self.rig.armature.matrix_world)) @ np.linalg.inv(
            body.to_body
        )
        matrix[:3] /= bpy.context.scene.unit_settings.scale_length
        return matrix

    def _switch(self, values: dict[tuple[str, str], Any]) -> dict[tuple[str, str], Any]:
        posed = self.rig.armature.pose.bones
        before = {(bone, name): posed[bone][name] for bone, name in values}
        for (bone, name), value in values.items():
            posed[bone][name] = value
        return before

    def close(self) -> None:
        with suppress(RigError):  # the armature is gone
            self._switch(self._switched)
            self.rig.show(self._before, self.poser.bones)
