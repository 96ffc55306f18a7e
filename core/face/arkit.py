"""What the names of coefficients tell: where they act on a face, and which controls they match."""

import re

import numpy as np

from ..motion.arrays import Floats
from ..motion.face_take import COEFFICIENTS

_PLACES = (  # to one side and up, in metres
    ("brow|angry|sorrow", 0.03, 0.06),
    ("look|yaw|pitch|eyeroll", 0.03, 0.03),
    ("eye|blink", 0.033, 0.036),
    ("cheek|nose", 0.035, 0.0),
    ("jaw|tongue", 0.0, -0.075),
    ("smile|frown|dimple|stretch|joy|fun", 0.028, -0.035),
    ("", 0.01, -0.04),
)
_SHUT = 0.85  # what a closed eye reads as, at the least


def layout_of(names: tuple[str, ...]) -> Floats:
    places = []
    for name in names:
        _, aside, up = next(each for each in _PLACES if re.search(each[0], name))
        places.append(
            (
                aside * (bool(re.search("left|_l$", name)) - bool(re.search("right|_r$", name))),
                0,
                up,
            )
        )
    return np.array(places)


def coefficient_for(control: str) -> str | None:
    """The coefficient that a control of this name stands for, whatever its prefix and case."""
    name = re.sub(
        r"[_. -]([lr])$", lambda found: {"l": "left", "r": "right"}[found[1]], control.lower()
    )
    name = re.sub(r"[_. -]", "", name)
    unsided = re.sub("(left|right)$", "", name)
    matches = [each for each in COEFFICIENTS[:52] if name.endswith(each) or unsided.endswith(each)]
    preset = re.sub("^(fcl_(mth|all)_|vrc.v_)", "", control.lower())
    return max(matches, key=len, default=preset if preset in COEFFICIENTS[61:] else None)


def gain_of(coefficient: str) -> float:
    return 1 / _SHUT if "blink" in coefficient else 1.0
