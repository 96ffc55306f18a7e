"""The tick: rows of trackers in, poses of the rig out. Live play and baking both run it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..motion.humanoid import Humanoid
from ..motion.model import TRACKER_ROLES, Clip, Take
from ..work import Work, stage
from .buttons import Grip
from .calibration import Calibration, Targets
from .coverage import Coverage
from .foresight import ForeseeingSolver
from .guided import GuidedSolver, train
from .lessons import Lesson, lessons_of
from .library import Library, LibraryClip
from .nearest import NearestSolver
from .network import Network
from .performer import Performer
from .playback import Playback
from .senses import LAGS, LAGS_BOTH_WAYS, Senses
from .settings import PuppetSettings
from .sketch import Sketcher
from .steering import TWINS, Home, Steering, mirrored
from .style import Style

_BLOCK = 256  # rows solved at once in a bake; the result does not depend on it
_PERSONS_LEG = 0.84


class Puppeteer:
    """Drives one character. `calibrate` comes before the first tick.

    `basics` are plain motions that the guided solver learns from too, but takes no style from.
    A shallow copy shares what was learnt, and can be calibrated and run beside the original.
    """

    def __init__(
        self,
        body: Humanoid,
        clips: Sequence[LibraryClip],
        settings: PuppetSettings,
        basics: Sequence[Clip] = (),
        home: Home | None = None,
    ) -> None:
        self.body, self.settings, self._home = body, settings, home or Home()
        self.library = Library(body, clips, settings)
        self._sketcher = Sketcher(body)
        sets = [*self.library.favours.set_of_clip.tolist(), *[-1] * len(basics)]
        self._unlearnt = list(zip([*self.library.clips, *basics], sets, strict=True))
        self._lessons: list[Lesson] = []
        self._sets: list[int] = []  # of each lesson
        self._networks: dict[bytes, Network] = {}  # for each set of trackers and lags

    def calibrate(self, performer: Performer) -> Work[None]:
        """Start afresh with this performer. A new set of trackers takes seconds to learn."""
        body, settings = self.body, self.settings
        calibration = Calibration(body, performer)
        solver: GuidedSolver | NearestSolver
        sets = range(self.library.favours.set_of_clip.max() + 1)
        self._speeds = np.full(len(sets), settings.stick_speed * body.leg_length / _PERSONS_LEG)
        if settings.solver == "nearest":
            solver = NearestSolver(body, self.library, settings.smoothing)
        else:
            solver = yield from self._guided(performer)
            self._speeds = np.maximum(self._speeds, [solver.playback.top_speed(s) for s in sets])
        self.calibration, self.solver = calibration, solver
        self.coverage, self._grip = Coverage(self.library), Grip(body, mirror=settings.mirror)
        self.go_home()

    def _guided(self, performer: Performer) -> Work[GuidedSolver]:
        body, sketcher, settings = self.body, self._sketcher, self.settings
        while self._unlearnt:
            clip, favoured = self._unlearnt.pop()
            self._lessons += lessons_of(body, sketcher, clip)
            self._sets += [favoured, 0 if favoured > 0 else favoured]  # a mirror image is no set's
            yield 0.0
        tracked = performer.tracked[TWINS] if settings.mirror else performer.tracked
        lags = LAGS_BOTH_WAYS if settings.look_ahead else LAGS
        senses, key = (
            Senses(body, np.flatnonzero(tracked), lags),
            tracked.tobytes() + lags.tobytes(),
        )
        if key not in self._networks:
            self._networks[key] = yield from train(body, sketcher, self._lessons, senses)
        return (ForeseeingSolver if settings.look_ahead else GuidedSolver)(
            body,
            sketcher,
            senses,
            self._networks[key],
            Style(body, sketcher, self.library, settings.style),
            Playback(sketcher, self._lessons, self._sets, body.leg_length),
        )

    def columns_of(self, roles: list[str]) -> list[int]:
        """Where the performer's trackers are in `targets`."""
        columns = [TRACKER_ROLES.index(role) for role in roles]
        return [TWINS[column] for column in columns] if self.settings.mirror else columns

    def go_home(self) -> None:
        """Forget the travel by stick."""
        self._steering = Steering(self._home)

    def tick(self, rows: Take) -> Clip:
        """A pose of the rig for each of the next rows."""
        return self._solve(self._aim(rows), rows)

    def _aim(self, rows: Take) -> Targets:
        targets, controls = self.calibration.targets(rows), rows.pressed
        targets = mirrored(targets) if self.settings.mirror else targets
        favoured = self.library.favours.held(controls)
        sticks = controls * bool(self.settings.stick_speed)
        return replace(self._steering(targets, sticks, self._speeds[favoured]), favoured=favoured)

    def _solve(self, targets: Targets, rows: Take) -> Clip:
        body, pose = self.body, self.solver.solve(targets)
        self.coverage.note(rows.times, self.solver.found, self.solver.distances)
        if rows.controls is not None:
            self._grip.close(pose, rows.controls)
        if self.settings.travel == "none":
            pose = body.on_the_spot(pose)
            pose = body.moved(pose, np.full(len(pose), self._home.place), np.zeros(len(pose)))
        self.targets, self.pose = targets, pose  # for those who show or send them
        if self.settings.travel == "root":
            pose = body.with_root_motion(pose)
        elif self._home != Home():
            pose = pose.copy()
            rest = body.skeleton.rest
            home = np.array([self._home.place]), np.array([self._home.yaw])
            pose.put(body.carriers, body.moved(rest, *home, body.carriers)[:, body.carriers])
        return body.release(pose)

    def bake(self, take: Take, rate: float, name: str) -> Work[Clip]:
        """The whole take, with a pose at each frame."""
        take, poses = take.resampled(rate), []
        targets = self._aim(take)
        if isinstance(self.solver, ForeseeingSolver):
            yield from stage(self.solver.foresee(targets), 0, 0.1)
        for start in range(0, len(take), _BLOCK):
            rows = slice(start, start + _BLOCK)
            poses.append(self._solve(targets[rows], take[rows]))
            yield 0.1 + 0.9 * start / len(take)
        return Clip(*Clip.joined(poses).parts, rate, name)
