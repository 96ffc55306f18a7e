"""The paper's solver: the nearest library pose, IK onto the trackers, and a blend with the last."""

import numpy as np

from ..motion import transforms
from ..motion.humanoid import Humanoid
from ..motion.ik import Limbs
from ..motion.model import Clip
from ..motion.posture import Posture
from .calibration import Targets
from .library import Library
from .roles import BENDS, ENDS, FEET, HEAD, WAIST, tracked_bones
from .search import PoseSearch


class NearestSolver:
    def __init__(self, body: Humanoid, library: Library, half_life: float) -> None:
        self._body, self._library, self._half_life = body, library, half_life
        joints = library.joints[:, tracked_bones(body)]
        self._search, self._heights = PoseSearch(joints), joints[..., 2]
        self._limbs = Limbs(body)
        self._last: tuple[float, Clip] | None = None

    def solve(self, targets: Targets) -> Clip:
        """The body's pose for each of the next rows."""
        body, seen = self._body, targets.seen.copy()
        seen[:, HEAD] = True  # a lost head is held where it was
        barred = None
        if (favours := targets.favours[:, None]).any():
            barred = (favours > 0) & (
                self._library.favours.set_of_clip[self._library.clip_of] != favours
            )
        self.found, slides, yaws, self.distances = self._search(targets.positions, seen, barred)
        pose = body.moved(self._library.poses[self.found], slides, yaws)
        centred = self._library.postures[self.found]
        posture = Posture(transforms.yawed(yaws)[:, None] @ centred.turns, centred.offsets)
        posture.offsets[:, 0] = pose.translations[:, 0]
        if (standing := seen[:, FEET].all(axis=1)).any():  # the library may hold no squat
            above = targets.positions[..., 2] - self._heights[self.found]
            posture.offsets[:, 0, 2] += standing * np.where(
                seen[:, WAIST], above[:, WAIST], above[:, HEAD]
            )

        joints, ends = body.joints(posture), self._limbs.bones[:, 2]
        goals = np.where(seen[:, ENDS, None], targets.positions[:, ENDS], joints[:, ends])
        turns = np.where(seen[:, ENDS, None, None], targets.turns[:, ENDS], posture.turns[:, ends])
        poles = None
        if seen[:, BENDS].any():
            poles = np.where(seen[:, BENDS, None], targets.positions[:, BENDS], np.nan)
        self._limbs.reach(posture, joints, goals, turns, poles)
        posture.turns[:, body.bones["head"]] = targets.turns[:, HEAD]
        pose = body.pose(posture, pose)
        if not self._half_life:
            return pose
        blended = [self._blend(time, pose[row : row + 1]) for row, time in enumerate(targets.times)]
        return Clip.joined(blended)

    def _blend(self, time: float, pose: Clip) -> Clip:
        if self._last:
            then, last = self._last
            pose = pose.blended(last, 0.5 ** (max(time - then, 0) / self._half_life))
        self._last = time, pose
        return pose
