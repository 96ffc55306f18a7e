"""Pulls the solver's sketch towards the nearest of the animator's own frames."""

import numpy as np

from ..motion import quaternions, transforms
from ..motion.arrays import Floats, Ints, unit
from ..motion.feature_search import FeatureSearch
from ..motion.humanoid import Humanoid
from ..motion.inertia import Follower
from ..motion.model import Clip
from .library import Library
from .sketch import HIPS, POINTS, Sketcher

_LOYALTY = 0.85
_POSE_LAG, _DETAIL_LAG = 0.12, 0.2  # seconds, of a change from one frame to another
_UNLIKE = 0.8  # the distance at which a frame has little to say about a pose


class Style:
    """Only the difference from the frame is smoothed, so the performer's own motion never lags."""

    def __init__(self, body: Humanoid, sketcher: Sketcher, library: Library, amount: float) -> None:
        self._sketcher, self.amount = sketcher, amount
        self._sketches = sketcher.sketch(library.postures, library.joints)
        self._search = FeatureSearch(self._features(self._sketches), library.clip_of, _LOYALTY)
        poses = library.poses
        rotations = quaternions.nearest_sign(poses.rotations, quaternions.mean(poses.rotations))
        # All that a sketch lacks: fingers, props, and bones that slide or stretch.
        details = np.concatenate([poses.translations, rotations, poses.scales], axis=-1)
        self._details = np.hstack(
            [details.reshape(len(poses), -1), library.postures.offsets.reshape(len(poses), -1)],
            dtype=np.float32,
        )
        self._bones = len(body.skeleton)
        self._sketch_size = self._sketches[0].size
        lags = np.repeat([_POSE_LAG, _DETAIL_LAG], [self._sketch_size, self._details.shape[1]])
        self._follower = Follower(lags)
        self.found: Ints = np.zeros(1, dtype=int)  # for the last rows: the library's frame,
        self.distances: Floats = np.zeros(1)  # and how unlike the sketch it is

    def reset(self) -> None:
        self._follower.reset()

    def _features(self, sketches: Floats) -> Floats:
        return (sketches * self._sketcher.weights[:, None]).reshape(len(sketches), -1)

    def pull(
        self, sketches: Floats, steps: Floats, played: Floats | None = None
    ) -> tuple[Floats, Floats, Clip, Floats]:
        """The styled sketches, their headings, and the frames' centred poses and offsets.

        `played` is the share of each sketch that comes from a clip already.
        """
        headings = self._sketcher.heading(sketches)
        facing, centred = transforms.yawed(headings), sketches.copy()
        centred[:, POINTS, :2] -= sketches[:, HIPS, None, :2]
        centred = centred @ facing
        self.found, self.distances = self._search(self._features(centred))

        amounts = self.amount ** (1 + (self.distances / _UNLIKE) ** 4)
        if played is not None:
            amounts *= 1 - played
        pulls = (self._sketches[self.found] - centred).reshape(len(sketches), -1) * amounts[:, None]
        smooth = self._follower.follow(np.hstack([pulls, self._details[self.found]]), steps)
        styled = sketches + smooth[:, : self._sketch_size].reshape(sketches.shape) @ facing.mT
        end = self._sketch_size + 10 * self._bones
        details = smooth[:, self._sketch_size : end].reshape(len(sketches), -1, 10)
        pose = Clip(details[..., :3], unit(details[..., 3:7]), details[..., 7:])
        return styled, headings, pose, smooth[:, end:].reshape(len(sketches), -1, 3)
