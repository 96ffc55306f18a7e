"""What the user adds to the trackers: a mirror, a place to start, and travel by stick."""

import cmath
from dataclasses import dataclass, replace

import numpy as np

from ..motion import transforms
from ..motion.arrays import Complexes, Floats, off_ground, on_ground
from ..motion.model import CONTROLS, TRACKER_ROLES
from .calibration import Targets
from .roles import HEAD

_MOVE, _TURN = CONTROLS.index("left_stick_x"), CONTROLS.index("right_stick_x")
_DEAD_ZONE = 0.2
_TURN_SPEED = 2.0  # radians a second
_EASE_SECONDS = 0.25
_FLIP = np.array([-1.0, 1, 1])


def _twins(names: tuple[str, ...]) -> list[int]:
    """For each name, the index of the one on the other side."""
    swap = {"left": "right", "right": "left"}
    return [names.index("_".join(swap.get(w, w) for w in name.split("_"))) for name in names]


TWINS = _twins(TRACKER_ROLES)


def mirrored(targets: Targets) -> Targets:
    positions, turns = targets.positions[:, TWINS], targets.turns[:, TWINS]
    return Targets(
        targets.times, positions * _FLIP, turns * np.outer(_FLIP, _FLIP), targets.seen[:, TWINS]
    )


@dataclass(frozen=True)
class Home:
    """Where on the floor the character starts, and its turn from facing forward."""

    place: complex = 0j
    yaw: float = 0.0


class Steering:
    """The left stick moves the performer's room the way they look; the right one turns it."""

    def __init__(self, home: Home) -> None:
        self._slide, self._yaw, self._velocity = home.place, home.yaw, 0j
        self._time: float | None = None

    def __call__(self, targets: Targets, controls: Floats, speeds: Floats) -> Targets:
        """`speeds` are those of a stick pushed all the way, for each row."""
        before, self._time = self._time, float(targets.times[-1])
        pushes = controls[:, _MOVE] + 1j * controls[:, _MOVE + 1]
        if not (self._slide or self._yaw or self._velocity or controls.any()):
            return targets
        steps = np.diff(targets.times, prepend=targets.times[0] if before is None else before)
        looks = transforms.yaw_of(targets.turns[:, HEAD])
        wishes = -_live(pushes) * speeds * np.exp(1j * looks)  # a body's right is -X, ahead -Y
        rows = zip(
            steps.clip(0, 0.1).tolist(),
            wishes.tolist(),
            _live(controls[:, _TURN] + 0j).real.tolist(),
            on_ground(targets.positions[:, HEAD]).tolist(),
            strict=True,
        )
        slides, yaws, velocities = np.array([self._advance(*row) for row in rows]).T
        turns = transforms.yawed(yaws.real)
        return replace(
            targets,
            positions=targets.positions @ turns.mT + off_ground(slides)[:, None],
            turns=turns[:, None] @ targets.turns,
            glide=velocities,
        )

    def _advance(
        self, step: float, wish: complex, turn: float, head: complex
    ) -> tuple[complex, complex, complex]:
        pivot = head * cmath.rect(1, self._yaw)
        self._yaw -= turn * _TURN_SPEED * step
        facing = cmath.rect(1, self._yaw)
        self._velocity += (wish * facing - self._velocity) * min(step / _EASE_SECONDS, 1)
        if not wish and abs(self._velocity) < 0.02:
            self._velocity = 0j
        self._slide += pivot - head * facing + self._velocity * step
        return self._slide, self._yaw, self._velocity


def _live(pushes: Complexes) -> Complexes:
    sizes = np.abs(pushes)
    return pushes * np.clip((sizes - _DEAD_ZONE) / (1 - _DEAD_ZONE), 0, 1) / (sizes + 1e-9)
