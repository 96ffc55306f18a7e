"""The poses that an action's channels give an armature, worked out without Blender."""

from collections.abc import Sequence

import numpy as np

from ...core.motion import transforms
from ...core.motion.arrays import Floats, length
from ...core.motion.model import Clip
from . import rotation_modes
from .rig import LOCATION, ROTATION, SCALE, WIDTH, Rig, transform_properties


class Posing:
    """Of the channels with these ids, those in `used` pose a bone or move the object.

    All other channels stay as they stand now. The object counts as one more bone, the last.
    """

    def __init__(self, rig: Rig, ids: Sequence[tuple[str, int]]) -> None:
        self.rig, armature = rig, rig.armature
        self.modes = [*rig.modes, armature.rotation_mode]
        self._standing = np.concatenate([rig.shown(), np.zeros((1, 1, WIDTH))], axis=1)
        known = dict(rig.columns)
        for name, columns in transform_properties(armature.rotation_mode):
            self._standing[0, -1, columns] = getattr(armature, name)
            known |= {
                (name, i): len(rig.modes) * WIDTH + column for i, column in enumerate(columns)
            }
        self.used = [index for index, each in enumerate(ids) if each in known]
        self.columns = np.array([known[ids[index]] for index in self.used], dtype=int)
        self._world = np.array(armature.matrix_world)

    def rows(self, values: Floats) -> Floats:
        """From (frames, used) to (frames, bones + 1, 10)."""
        rows = np.repeat(self._standing, len(values), axis=0)
        rows.reshape(len(values), -1)[:, self.columns] = values
        return rows

    def clip(self, values: Floats) -> Clip:
        """From (frames, used). Motion of the object goes into the roots."""
        rig, rows = self.rig, self.rows(values)
        clip = rig.to_clip(rows[:, :-1])
        if (self.columns >= len(rig.modes) * WIDTH).any():
            moves = transforms.relative(self._own(self._standing), self._own(rows))
            shift = transforms.relative(rig.skeleton.placement, rig.placement(self._world @ moves))
            roots = rig.skeleton.levels[0][0]
            clip.put(roots, Clip.of_matrices(shift[:, None] @ clip[:, roots].matrices()))
        return clip

    def _own(self, rows: Floats) -> Floats:
        rotations = rotation_modes.to_quaternions(self.modes[-1], rows[:, -1, ROTATION])
        return transforms.compose(rows[:, -1, LOCATION], rotations, rows[:, -1, SCALE])

    def continuous(self, values: Floats) -> Floats:
        """The same poses, with no flips or whole turns in rotations that are keyed throughout."""
        rows, keyed = self.rows(values), np.isin(np.arange(self._standing.size), self.columns)
        keyed = keyed.reshape(-1, WIDTH)[:, ROTATION].sum(axis=1)
        for mode in set(self.modes):
            bones = np.flatnonzero(
                (np.array(self.modes) == mode) & (keyed == rotation_modes.property_of(mode)[1])
            )
            rows[:, bones, ROTATION] = rotation_modes.continuous(mode, rows[:, bones, ROTATION])
        return rows.reshape(len(values), -1)[:, self.columns]

    def gimbal_swings(self, values: Floats, tails: Floats) -> Floats:
        """(frames, n): the swing of Euler angles near gimbal lock, in metres at the limb's end.

        There the angles race round while the bone hardly moves. `tails` are those of any one pose.
        """
        skeleton, rows = self.rig.skeleton, self.rows(values)[..., ROTATION]
        swings = [np.empty((len(rows), 0))]
        for bone, mode in enumerate(self.rig.modes):
            if mode in rotation_modes.PROPERTIES:
                continue
            first, middle = (rows[:, bone, "XYZ".index(axis)] for axis in mode[:2])
            if (nearness := np.sin(middle) ** 8).max() > 0.3:
                below = length(tails[skeleton.descendants(bone)] - tails[bone]).max(initial=0)
                swing = np.cumsum(np.diff(first, prepend=first[0]) * nearness)
                swings.append(swing[:, None] * (below + skeleton.lengths[bone]))
        return np.hstack(swings)
