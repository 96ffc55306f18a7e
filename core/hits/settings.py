"""A hit, and the settings of Hits."""

from dataclasses import dataclass

from ..errors import SettingError
from ..settings import Settings, setting

MOST_FORCE = 10_000.0


@dataclass(frozen=True)
class Hit:
    seconds: float  # from the start of the base clip
    part: int  # of the ragdoll
    direction: float  # radians: where it comes from, 0 in front, a quarter turn from the left
    force: float  # newtons
    choice: int = 0  # among the ranked reactions

    def __post_init__(self) -> None:
        if not 0 <= self.force <= MOST_FORCE:
            raise SettingError(
                f"A hit's force must be from 0 to {MOST_FORCE:.0f} N, not {self.force:g}"
            )
        if not abs(self.direction) < 1e6:
            raise SettingError("A hit's direction must be a number of degrees")


@dataclass(frozen=True)
class HitSettings(Settings):
    impact: float = setting(0.1, "Impact", "Seconds for which the force acts", limits=(0.02, 0.3))
    mass: float = setting(70.0, "Mass", "The character's, in kilograms", limits=(10, 1000))
    tone: float = setting(1.0, "Tone", "How tense the muscles are", limits=(0.2, 3))
    knock_down: float = setting(
        1500.0,
        "Knock-down",
        "The force in newtons from which a hit fells the character",
        limits=(1, MOST_FORCE),
    )
