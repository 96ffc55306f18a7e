"""The settings of Key Poses."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..settings import Settings, setting

AMOUNTS = ("poses", "ratio", "tolerance")


def decided_by(given: Mapping[str, object]) -> str | None:
    """The amount that a script or a command line gives, if any."""
    return next((name for name in AMOUNTS if given.get(name) is not None), None)


@dataclass(frozen=True)
class KeySettings(Settings):
    by: str = setting(
        "tolerance",
        "By",
        "What decides how many poses are kept",
        choices={
            "tolerance": "As few as keep every bone within a distance of the original",
            "poses": "A number of poses",
            "ratio": "A share of the frames",
        },
    )
    tolerance: float = setting(
        1.0, "Tolerance", "Centimetres that any bone may stray at any frame", limits=(0.01, 1000)
    )
    poses: int = setting(20, "Poses", "How many poses to keep", limits=(2, 10_000_000))
    ratio: float = setting(0.1, "Ratio", "The share of the frames to keep", limits=(0, 1))
    method: str = setting(
        "optimal",
        "Method",
        "How the frames are chosen",
        choices={
            "optimal": "The frames from which curves best rebuild the motion",
            "minima": "The frames where the body slows down",
            "even": "At an even interval",
        },
    )
