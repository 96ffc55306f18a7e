"""Which library frame is in use, and the moments of a take that the library covered worst."""

from dataclasses import dataclass

from ..motion.arrays import Floats, Ints
from .library import Library

_KEPT = 5
_APART = 2.0  # seconds between two moments


@dataclass(frozen=True)
class Moment:
    seconds: float  # from the start of the take
    distance: float  # from the nearest frame; only the order means anything
    clip: str  # which that frame is in


class Coverage:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._start: float | None = None
        self._pose = 0
        self.worst: list[Moment] = []  # the worst first

    @property
    def in_use(self) -> tuple[str, float]:
        """A clip's name, and seconds from its start."""
        return self._library.origin(self._pose)

    def note(self, times: Floats, poses: Ints, distances: Floats) -> None:
        self._start = float(times[0]) if self._start is None else self._start
        for time, pose, distance in zip(
            times.tolist(), poses.tolist(), distances.tolist(), strict=True
        ):
            self._pose, seconds = pose, time - self._start
            if len(self.worst) == _KEPT and distance <= self.worst[-1].distance:
                continue
            near = [each for each in self.worst if seconds - each.seconds < _APART]
            if all(each.distance < distance for each in near):
                others = [each for each in self.worst if each not in near]
                moments = [*others, Moment(seconds, distance, self.in_use[0])]
                self.worst = sorted(moments, key=lambda each: -each.distance)[:_KEPT]
