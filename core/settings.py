"""A setting's name, default, range and help, written once for the panel and the command line."""

from dataclasses import dataclass, field, fields
from typing import Any

from .errors import SettingError


@dataclass(frozen=True)
class Setting:
    """How one field of a `Settings` class is shown and checked."""

    label: str
    help: str
    limits: tuple[float, float] | None = None
    choices: dict[str, str] | None = None  # value: help. Append only: a .blend stores the index.


def setting[T](
    default: T,
    label: str,
    help: str,
    *,
    limits: tuple[float, float] | None = None,
    choices: dict[str, str] | None = None,
) -> T:
    """Declare a field of a `Settings` class."""
    return field(default=default, metadata={"setting": Setting(label, help, limits, choices)})


@dataclass(frozen=True)
class Settings:
    """Base of a tool's settings. Values are checked when it is made."""

    @classmethod
    def described(cls) -> list[tuple[str, Any, Setting]]:
        """Name, default and description of each setting."""
        return [(each.name, each.default, each.metadata["setting"]) for each in fields(cls)]

    def __post_init__(self) -> None:
        for name, _, about in self.described():
            value = getattr(self, name)
            if about.limits and not about.limits[0] <= value <= about.limits[1]:
                low, high = about.limits
                raise SettingError(f"{about.label} must be from {low:g} to {high:g}, not {value:g}")
            if about.choices and value not in about.choices:
                raise SettingError(f"{about.label} must be one of {', '.join(about.choices)}")
