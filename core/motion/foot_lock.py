"""Holds planted feet still, and steps when the body leaves them behind."""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from .arrays import Complexes, Floats

_CATCH_UP = 12.0  # a second: how fast a foot in the air closes on where it should be
_STEP_SECONDS = 0.32
_CONTACT = (0.35, 0.6)  # the chances between which a foot goes from free to planted
_TWIST = 0.6  # radians that a planted foot lags a turn before it pivots
_GRIP_SECONDS = 0.035
_BALANCE = 0.5


@dataclass
class _Foot:
    wanted: complex
    heading: complex  # wanted, as a unit number
    behind: complex = 0j  # from where it is wanted to where it is
    twist: float = 0.0
    grip: float = 0.0
    stepping: float = 1.0  # the share of a step of its own that is done


def _firmness(chance: float) -> float:
    share = min(max((chance - _CONTACT[0]) / (_CONTACT[1] - _CONTACT[0]), 0), 1)
    return share * share * (3 - 2 * share)


class FootLock:
    """A foot moves with its goal in the air, and not at all on the floor.

    What it loses on the floor it makes up in the air. If that grows too large, it takes a step,
    one foot at a time.
    """

    def __init__(self, stray: float, step_height: float) -> None:
        """`stray`: the metres that a surely planted foot may be from its goal before it steps."""
        self._stray, self._step_height = stray, step_height
        self._feet: list[_Foot] = []

    def reset(self) -> None:
        self._feet = []

    def hold(
        self, places: Complexes, yaws: Floats, contacts: Floats, centres: Complexes, steps: Floats
    ) -> Floats:
        """From (rows, 2) goals and chances of contact: (rows, 2, 5) of the slide in x and y, lift,
        turn, and how firmly the foot stands. `centres` are under the body's weight, and `steps`
        are the seconds since the row before."""
        rows = []
        for step, centre, *goals in zip(
            steps.tolist(),
            centres.tolist(),
            places.tolist(),
            yaws.tolist(),
            contacts.tolist(),
            strict=True,
        ):
            if not self._feet:
                self._feet = [
                    _Foot(place, cmath.rect(1, yaw), grip=_firmness(c))
                    for place, yaw, c in zip(*goals, strict=True)
                ]
            feet = zip(self._feet, self._feet[::-1], *goals, strict=True)
            rows.append([self._advance(step, centre, *each) for each in feet])
        return np.array(rows)

    def _advance(
        self,
        step: float,
        centre: complex,
        foot: _Foot,
        other: _Foot,
        place: complex,
        yaw: float,
        chance: float,
    ) -> tuple[float, ...]:
        # The likelier it is that the foot is really planted, the more strain it bears.
        bearable = self._stray * (0.4 + 0.6 * min(chance, 1) ** 2)
        # A foot that bears the body better where it is has less reason to move.
        awkward = abs(place + foot.behind - centre) - abs(place - centre)
        strain = abs(foot.behind) + _BALANCE * awkward
        waits = other.stepping < 0.85 or other.grip < 0.5
        if foot.stepping >= 1 and foot.grip > 0.5 and strain > bearable * (1 + waits):
            foot.stepping = 0.0
        foot.stepping = min(foot.stepping + step / _STEP_SECONDS, 1)
        arc = math.sin(math.pi * foot.stepping) ** 2
        foot.grip += (_firmness(chance) * (1 - min(3 * arc, 1)) - foot.grip) * -math.expm1(
            -step / _GRIP_SECONDS
        )

        heading = cmath.rect(1, yaw)
        kept = math.exp(-_CATCH_UP * (1 - foot.grip) * step)
        foot.behind = (foot.behind - foot.grip * (place - foot.wanted)) * kept
        foot.twist = (foot.twist - foot.grip * cmath.phase(heading / foot.heading)) * kept
        foot.twist -= foot.twist * min((foot.twist / _TWIST) ** 4 * 8 * step, 0.5)
        foot.wanted, foot.heading = place, heading
        return (
            foot.behind.real,
            foot.behind.imag,
            arc * self._step_height,
            foot.twist,
            foot.grip,
        )
