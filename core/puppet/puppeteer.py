"""The tick: rows of trackers in, poses of the rig out. Live play and baking both run it."""

from collections.abc import Sequence

from ..motion.humanoid import Humanoid
from ..motion.model import Clip, Take
from ..work import Work
from .calibration import Calibration
from .library import Library, LibraryClip
from .nearest import NearestSolver
from .performer import Performer
from .settings import PuppetSettings

_BLOCK = 256  # rows solved at once in a bake; the result does not depend on it


class Puppeteer:
    """Drives one character. `calibrate` comes before the first tick."""

    def __init__(
        self, body: Humanoid, clips: Sequence[LibraryClip], settings: PuppetSettings
    ) -> None:
        self.body, self._settings = body, settings
        self.library = Library(body, clips, settings)

    def calibrate(self, performer: Performer) -> Work[None]:
        """Start afresh with this performer."""
        self.calibration = Calibration(self.body, performer)
        self._solver = NearestSolver(self.body, self.library, self._settings.smoothing)
        yield 1.0

    def tick(self, rows: Take) -> Clip:
        """A pose of the rig for each of the next rows."""
        return self.body.release(self._solver.solve(self.calibration.targets(rows)))

    def bake(self, take: Take, rate: float, name: str) -> Work[Clip]:
        """The whole take, with a pose at each frame."""
        take, poses = take.resampled(rate), []
        for start in range(0, len(take), _BLOCK):
            poses.append(self.tick(take[start : start + _BLOCK]))
            yield start / len(take)
        return Clip(*Clip.joined(poses).parts, rate, name)
