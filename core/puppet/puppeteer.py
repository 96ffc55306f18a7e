"""The tick: rows of trackers in, poses of the rig out. Live play and baking both run it."""

from collections.abc import Sequence

import numpy as np

from ..motion.humanoid import Humanoid
from ..motion.model import Clip, Take
from ..work import Work
from .calibration import Calibration
from .coverage import Coverage
from .guided import GuidedSolver, train
from .lessons import Lesson, lessons_of
from .library import Library, LibraryClip
from .nearest import NearestSolver
from .network import Network
from .performer import Performer
from .senses import Senses
from .settings import PuppetSettings
from .sketch import Sketcher
from .style import Style

_BLOCK = 256  # rows solved at once in a bake; the result does not depend on it


class Puppeteer:
    """Drives one character. `calibrate` comes before the first tick.

    `basics` are plain motions that the guided solver learns from too, but takes no style from.
    """

    def __init__(
        self,
        body: Humanoid,
        clips: Sequence[LibraryClip],
        settings: PuppetSettings,
        basics: Sequence[Clip] = (),
    ) -> None:
        self.body, self.settings = body, settings
        self.library = Library(body, clips, settings)
        self._sketcher = Sketcher(body)
        self._unlearnt = [*self.library.clips, *basics]
        self._lessons: list[Lesson] = []
        self._networks: dict[bytes, Network] = {}  # for each set of trackers

    def calibrate(self, performer: Performer) -> Work[None]:
        """Start afresh with this performer. A new set of trackers takes seconds to learn."""
        body, settings = self.body, self.settings
        solver: GuidedSolver | NearestSolver
        if settings.solver == "nearest":
            solver = NearestSolver(body, self.library, settings.smoothing)
        else:
            while self._unlearnt:
                self._lessons += lessons_of(body, self._sketcher, self._unlearnt.pop())
                yield 0.0
            senses, key = (
                Senses(body, np.flatnonzero(performer.tracked)),
                performer.tracked.tobytes(),
            )
            if key not in self._networks:
                self._networks[key] = yield from train(body, self._sketcher, self._lessons, senses)
            style = Style(body, self._sketcher, self.library, settings.style)
            solver = GuidedSolver(body, self._sketcher, senses, self._networks[key], style)
        self.calibration, self.solver = Calibration(body, performer), solver
        self.coverage = Coverage(self.library)

    def tick(self, rows: Take) -> Clip:
        """A pose of the rig for each of the next rows."""
        pose = self.solver.solve(self.calibration.targets(rows))
        self.coverage.note(rows.times, self.solver.found, self.solver.distances)
        return self.body.release(pose)

    def bake(self, take: Take, rate: float, name: str) -> Work[Clip]:
        """The whole take, with a pose at each frame."""
        take, poses = take.resampled(rate), []
        for start in range(0, len(take), _BLOCK):
            poses.append(self.tick(take[start : start + _BLOCK]))
            yield start / len(take)
        return Clip(*Clip.joined(poses).parts, rate, name)
