"""What all levels of one character share: its clusters, and the order in which its bones go."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ..errors import SettingError
from ..motion import picking, quaternions
from ..motion.arrays import Bools, Ints, length
from ..motion.model import Clip, Skeleton, Skin
from .clustering import joint_postures, typical_pose, whole_poses
from .flesh import Flesh, as_rows, joint_flesh, moves_of, welded
from .importance import Pruning
from .settings import LodSettings

_STUDIED_FRAMES, _STUDIED_VERTICES = 200, 2000
_IMAGINED_SECONDS, _IMAGINED_BEND = 1.5, 0.25  # what made-up poses count for, and their radians
_SOLE, _SOLE_MASS = 0.015, 8.0  # flesh this near the floor, by the body's size, counts so much more


class Analysis:
    """Without a skin, every bone counts as weighted."""

    def __init__(
        self,
        skeleton: Skeleton,
        clips: Sequence[Clip],
        settings: LodSettings,
        skin: Skin | None = None,
        rigid: Bools | None = None,
        *,
        sockets: Collection[int] = (),
        locked: Collection[int] = (),
        forced: Collection[int] = (),
    ) -> None:
        """`rigid` marks the vertices of props, and `sockets` are the bones that carry any prop."""
        self.skeleton, self.clips, self.settings = skeleton, clips, settings
        self.motion, bones = Clip.joined(clips), np.arange(len(skeleton))
        self.has_skin = skin is not None
        if skin is None:
            self.flesh, self.rows = joint_flesh(skeleton, bones), np.empty(0, dtype=int)
        else:
            self.flesh, self.rows = welded(
                skin, np.zeros(len(skin.bones), bool) if rigid is None else rigid
            )
        owners = np.where(self.flesh.skin.weights > 0, self.flesh.skin.bones, -1)
        weighted = np.isin(bones, owners[~self.flesh.rigid])
        self.forced = np.isin(bones, list(forced))
        self.locked = np.isin(bones, list(locked))
        if settings.lock_sockets and weighted.any():
            self.locked |= np.isin(bones, list(sockets)) & ~weighted & ~self.forced
        self.counted: Bools = weighted | (np.isin(bones, owners) & ~self.locked)
        self.size = float(length(np.ptp(self.flesh.skin.vertices, axis=0)))

        self.postures = joint_postures(self.motion, settings.spread)
        self.poses = whole_poses(skeleton, self.motion, settings.spread)
        self.typical = typical_pose(self.motion, self.postures)
        spaced = picking.evenly(len(self.motion), len(self.motion) / _STUDIED_FRAMES)
        self.moves = moves_of(skeleton, self.motion[np.union1d(spaced, self.poses.frames[:40])])
        self.studied = np.concatenate([self.moves, moves_of(skeleton, self._imagined())])
        self._weigh_soles()
        self.sample = self._sample()
        self.solver = settings.solver if self.has_skin else "joints"
        self.solver = "none" if settings.mode == "engine" else self.solver
        choices = self.counted, self.locked, self.forced
        self.removals = list(Pruning(skeleton, self.moves[::2], self.flesh, *choices, self.solver))
        self.most = int(self.counted.sum())
        self.fewest = self.most - len(self.removals)

    def _imagined(self) -> Clip:
        """Poses that the clips lack, so that a skin fitted to a few clips serves later ones too."""
        random = np.random.default_rng(0)
        seconds = sum(len(clip) / clip.rate for clip in self.clips)
        count = 1 + round(len(self.moves) * _IMAGINED_SECONDS / (seconds + _IMAGINED_SECONDS))
        poses = self.motion[random.integers(len(self.motion), size=count)]
        bends = quaternions.from_vector(random.normal(0, _IMAGINED_BEND, poses.translations.shape))
        poses.rotations[:] = quaternions.multiply(poses.rotations, bends)
        return poses

    def _weigh_soles(self) -> None:
        """So that planted feet stay planted, on any creature."""
        self.counts = self.flesh.masses
        heights = self.flesh.features(len(self.skeleton)) @ as_rows(self.moves[::4])[2::3].T
        floor = np.median(heights.min(axis=0))
        grounded = (np.abs(heights - floor) < _SOLE * self.size).mean(axis=1)
        extra = _SOLE_MASS * np.clip(2 * grounded - 0.3, 0, 1) * self.counts
        extra *= min(1, 0.3 * self.counts.sum() / (extra.sum() + 1e-9))
        self.flesh = replace(self.flesh, masses=self.counts + extra)

    def _sample(self) -> Flesh:
        """Fewer vertices, with at least a few dozen of every bone's."""
        skin, random = self.flesh.skin, np.random.default_rng(0)
        leaders = skin.bones[np.arange(len(self.flesh)), skin.weights.argmax(axis=1)]
        chances = np.maximum(_STUDIED_VERTICES / len(leaders), 24 / np.bincount(leaders)[leaders])
        rows = np.flatnonzero(random.random(len(leaders)) < chances)
        return replace(self.flesh, masses=self.flesh.masses / chances.clip(max=1))[rows]

    def heirs(self, count: int) -> Ints:
        """For a level of so many counted bones: the bone that each bone's flesh is with."""
        if count < self.fewest:
            raise SettingError(
                f"{count} bones are too few: {self.fewest} are locked or cannot go. "
                "Ask for more, or unlock some"
            )
        heirs = np.arange(len(self.skeleton))
        for done, removal in enumerate(self.removals):
            if done < self.most - count or self.forced[removal.bone]:
                heirs[heirs == removal.bone] = heirs[removal.heir]
        return heirs
