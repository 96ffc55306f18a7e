"""One action, sampled once, so that any number of key poses can be tried on it quickly."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...core.errors import RigError
from ...core.keyposes.choice import Chooser
from ...core.keyposes.reduction import Misses, Reduced, Reducer
from ...core.keyposes.spline import Fitter, Spline
from ...core.motion import transforms
from ...core.motion.arrays import Bools, Floats, length
from ...core.motion.kinematics import tails, to_world
from ...core.motion.model import Channels
from ...core.work import Work, stage
from ..scene.actions import scene_rate, slot_for, whole_frames
from ..scene.clips import is_constrained, posed_matrices
from ..scene.curves import sample_curves, set_linear_keys, set_spline_keys
from ..scene.posing import Posing
from ..scene.rig import Rig
from ..scene.stand_in import stand_in
from ..scene.tracks import curves_in, list_tracks, reaches
from ..settings.picks import picked_rows
from .footing import Footing, find_contacts

MOST_FRAMES = 500_000
_STILL = 1e-5  # a channel that changes less is constant
_BLOCK = 1024
# A bone is judged at its tail, at its head, and beside its head, which shows twist.
_POINT_WEIGHTS = np.array([1.0, 0.4, 0.4], dtype=np.float32)
_PLANTED_WEIGHT = 1.5
_GIMBAL_WEIGHT = 1.5


class NoMotionError(RigError):
    """There is nothing to pick poses from."""


@dataclass(frozen=True)
class Scope:
    """The part of an action to work on. None means all."""

    frames: tuple[float, float] | None = None
    bones: Collection[str] | None = None


class Study:
    """`prepare` comes first. Keeps no Blender reference."""

    def __init__(self, owner: bpy.types.Object, action: bpy.types.Action, scope: Scope) -> None:
        self._uid, self.name = action.session_uid, action.name
        first, last = action.curve_frame_range
        start, end = scope.frames or (first, last)
        if min(end, last) - max(start, first) > MOST_FRAMES:
            raise RigError(f'"{action.name}" is longer than {MOST_FRAMES:,} frames. Use a range')
        if min(end, last) - max(start, first) < 0.5:
            raise NoMotionError(
                f'"{action.name}" has no more than one frame' + " in the range" * bool(scope.frames)
            )
        self.frames = whole_frames(max(start, first), min(end, last))
        self._whole = start <= first and end >= last
        slot = slot_for(owner, action) if owner.type == "ARMATURE" else None
        self._tracks, curves = list_tracks(
            action, {slot.handle: owner} if slot else {}, scope.bones
        )
        self._values = sample_curves(curves, self.frames)

        self._posing, self._posed, self._stepped = None, np.empty(0, dtype=int), False
        if slot:
            own = np.flatnonzero([track.slot == slot.handle for track in self._tracks])
            self._posing = Posing(
                Rig(owner), [(self._tracks[i].path, self._tracks[i].index) for i in own]
            )
            self._posed, self._stepped = own[self._posing.used], is_constrained(owner)
            self._values[:, self._posed] = self._posing.continuous(self._values[:, self._posed])
        free = np.array([track.free for track in self._tracks], dtype=bool)
        moving = self._moving_properties() & free
        if not moving.any():
            raise NoMotionError(
                f'"{action.name}" has no motion'
                + " on the selected bones" * (scope.bones is not None)
            )
        self._fitted = moving if self._whole else free
        self._still = free & ~self._fitted
        self._loose = np.setdiff1d(np.flatnonzero(moving), self._posed)  # shape keys and the like
        self._reaches = reaches(self._tracks, self._values)[self._loose]
        self._picks = picked_rows(action, self.frames)

    @property
    def action(self) -> Any:
        return next((each for each in bpy.data.actions if each.session_uid == self._uid), None)

    def _moving_properties(self) -> Bools:
        """For each track, whether any component of its property changes."""
        changes = np.ptp(self._values, axis=0) > _STILL
        moving = {
            (t.slot, t.path) for t, changed in zip(self._tracks, changes, strict=True) if changed
        }
        return np.array([(track.slot, track.path) in moving for track in self._tracks], dtype=bool)

    def prepare(self) -> Work[None]:
        self._points = yield from stage(self._bone_points(self._values, self.action), 0, 0.3)
        self._footing = None
        weights = np.tile(_POINT_WEIGHTS, (*self._points.shape[:2], 1))
        shaping = self._points
        swings: Floats = np.empty((len(self.frames), 0))
        if self._posing:
            tips = self._points[:, :, 0]
            swings = _GIMBAL_WEIGHT * self._posing.gimbal_swings(
                self._values[:, self._posed], tips[0]
            )
            contacts = find_contacts(self._posing.rig.skeleton, tips, scene_rate())
            weights[contacts] *= _PLANTED_WEIGHT
            if contacts.any() and not self._stepped:
                self._footing = Footing(self._posing, tips, contacts, self._fitted[self._posed])
            if not (self._fitted | self._still).all() and not self._stepped:
                # Curves that stay as they are have no say in the choice of frames.
                held = np.where(self._fitted, self._values, self._values[0])
                shaping = yield from stage(self._bone_points(held, None), 0.3, 0.4)

        frames = len(self.frames)
        numbers = np.hstack([self._values[:, self._loose] * self._reaches, swings])
        loose = (numbers[..., None] * (1, 0, 0)).astype(np.float32)
        chooser = Chooser(
            np.hstack([shaping.reshape(frames, -1, 3), loose]), scene_rate(), *self._picks
        )
        weights = np.hstack([weights.reshape(frames, -1), np.ones_like(loose[..., 0])])
        yield from stage(chooser.study(weights), 0.4, 1)
        ids = tuple(
            (t.path, t.index)
            for t, fitted in zip(self._tracks, self._fitted, strict=True)
            if fitted
        )
        self.reducer = Reducer(
            self.frames, Channels(ids, self._values[:, self._fitted], scene_rate()), chooser, self
        )

    def _bone_points(self, values: Floats, action: bpy.types.Action | None) -> Work[Floats]:
        """(frames, bones, 3 points, 3). A rig with constraints is stepped through `action`."""
        if self._posing is None:
            return np.empty((len(values), 0, 3, 3), dtype=np.float32)
        rig = self._posing.rig
        points = np.empty((len(values), len(rig.skeleton), 3, 3), dtype=np.float32)

        def store(rows: slice, world: Floats) -> None:
            points[rows, :, 0], points[rows, :, 1] = (
                tails(rig.skeleton, world),
                transforms.positions(world),
            )
            points[rows, :, 2] = (
                transforms.positions(world) + world[..., :3, 0] * rig.skeleton.lengths[:, None] / 2
            )

        if self._stepped:
            with stand_in(rig.armature, action, slot_for(rig.armature, action)) as at:
                for row, frame in enumerate(self.frames):
                    store(slice(row, row + 1), posed_matrices(rig, at(frame))[None])
                    yield row / len(values)
            return points
        for start in range(0, len(values), _BLOCK):
            rows = slice(start, start + _BLOCK)
            store(rows, to_world(rig.skeleton, self._posing.clip(values[rows, self._posed])))
            yield start / len(values)
        return points

    def _with(self, fitted: Floats) -> Floats:
        values = self._values.copy()
        values[:, self._fitted] = fitted
        return values

    def correction(self, fitter: Fitter, values: Floats) -> Floats | None:
        if self._footing is None or not len(self._footing.channels):
            return None
        change = np.zeros_like(self._values)
        posed = self._with(values)[:, self._posed]
        change[:, self._posed[self._footing.channels]] = self._footing.correction(fitter, posed)
        return change[:, self._fitted]

    def misses(self, spline: Spline, values: Floats) -> Work[Misses]:
        values, scratch = self._with(values), self.action.copy() if self._stepped else None
        try:
            if scratch:
                self._write(scratch, spline, np.zeros(len(spline.times), dtype=bool))
            points = yield from self._bone_points(values, scratch)
        finally:
            if scratch:
                bpy.data.actions.remove(scratch)
        off = length(points - self._points)
        loose = length((values - self._values)[:, self._loose] * self._reaches)
        worst = np.maximum(off.max(axis=(1, 2), initial=0), loose)
        return Misses(worst, off[..., 0].mean(axis=1) if self._posing else loose)

    def write(self, copy: bpy.types.Action, reduced: Reduced) -> None:
        """Put the keys on a copy of the action."""
        self._write(copy, reduced.spline, reduced.extremes)

    def _write(self, copy: bpy.types.Action, spline: Spline, extremes: Bools) -> None:
        curves = curves_in(copy, self._tracks)
        set_spline_keys(
            [curves[i] for i in np.flatnonzero(self._fitted)], spline, extremes, whole=self._whole
        )
        for index in np.flatnonzero(self._still):
            curves[index].keyframe_points.clear()
            set_linear_keys(curves[index], self.frames[:1], self._values[:1, index])
        copy.update_tag()
