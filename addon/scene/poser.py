"""Puts a body's poses on the bones that get keys: its own, or the controls that move them."""

from collections.abc import Sequence
from dataclasses import replace

import bpy
import numpy as np

from ...core.motion.arrays import Floats, length
from ...core.motion.bone_names import SIDES
from ...core.motion.fingers import fingers
from ...core.motion.humanoid import Humanoid
from ...core.motion.kinematics import heads
from ...core.motion.model import Clip
from ...core.work import Work, finish
from . import rigify
from .actions import scene_rate
from .clips import is_constrained, posed_matrices, write_values
from .controls import Controls, trace
from .ik_squash import Squash
from .rig import SCALE, Rig
from .stand_in import stand_in

_CLOSE_ENOUGH = 0.02


class Poser:
    """Clips are on `body.rig`. Only `bones` are written, so other add-ons can have the rest."""

    def __init__(
        self, rig: Rig, body: Humanoid, moving: Sequence[Clip], *, ik: bool = True
    ) -> None:
        """`moving` are clips on the body's skeleton; a bone that they move is driven too."""
        self.rig, self._body = rig, body
        self._is_rigify = isinstance(body, rigify.RigifyBody)
        own = [] if self._is_rigify else _driven(body, moving)
        if isinstance(body, rigify.RigifyBody):
            wiring = rigify.wire(rig, body, ik=ik)
        else:
            wiring = trace(rig, body, own)
        self._controls = Controls(rig, body, wiring) if wiring.carriers else None
        self.switches = wiring.switches
        self.bones = np.unique([*own, *wiring.carriers, *wiring.poles, *wiring.idle])
        self._at_rest = rig.plain_values(rig.skeleton.rest)
        self._squash, self._squashed = None, wiring.squashed
        if len(wiring.squashed) == 4:
            self._squash = Squash(body, self._shown)

    def values(self, clip: Clip) -> Floats:
        """Channels for all of the rig's bones."""
        if self._is_rigify:
            values = np.repeat(self._at_rest, len(clip), axis=0)
        else:
            values = self.rig.to_values(clip)
        if self._controls:
            bones = self._controls.bones
            values[:, bones] = self.rig.plain_values(self._controls(clip), bones)
        if self._squash:
            values[:, self._squashed, SCALE] = self._squash.scales(clip)[..., None]
        return values

    def write(self, clip: Clip, start: float) -> Work[bpy.types.Action]:
        return write_values(self.rig, self.values(clip), clip, start, self.bones, self.switches)

    def _shown(self, clip: Clip) -> Floats:
        """The heads of `body.rig`, as Blender shows them when it plays the clip."""
        action = finish(self.write(replace(clip, rate=scene_rate()), 1))
        try:
            with stand_in(self.rig.armature, action, action.slots[0]) as at:
                shown = np.array(
                    [posed_matrices(self.rig, at(1 + row)) for row in range(len(clip))]
                )
        finally:
            bpy.data.actions.remove(action)
        return shown[..., :3, 3][
            :, [self.rig.skeleton.names.index(n) for n in self._body.rig.names]
        ]

    def notes(self, pose: Clip) -> list[str]:
        """Try one pose on a rig with constraints, and say if they do not let it through."""
        if not is_constrained(self.rig.armature):
            return []
        skeleton, mapped = self._body.rig, list(self._body.bone_map.values())
        names = [skeleton.names[bone] for bone in mapped]
        misses = length(self._shown(pose) - heads(skeleton, pose))[0, mapped]
        if misses.max() < _CLOSE_ENOUGH:
            return []
        return [
            f'Constraints hold "{names[misses.argmax()]}" {misses.max() * 100:.0f} cm from where '
            "it should be. Turn them off, or put the controls in the bone map"
        ]


def _driven(body: Humanoid, moving: Sequence[Clip]) -> list[int]:
    skeleton = body.skeleton
    driven = (np.arange(len(skeleton)) < len(body.frame)) | (skeleton.parents < 0)
    driven[[bone for side in SIDES for chain in fingers(body, side) for bone in chain]] = True
    for clip in moving:
        for part, first in zip(clip.parts, moving[0][:1].parts, strict=True):
            driven |= (np.abs(np.abs(part) - np.abs(first)) > 1e-4).any(axis=(0, 2))
    names = {name for name, is_driven in zip(skeleton.names, driven, strict=True) if is_driven}
    return [bone for bone, name in enumerate(body.rig.names) if name in names]
