"""Blender properties made from the settings classes of the core, and read back into them."""

from typing import Any

from bpy import props

from ...core.settings import Setting, Settings

_WORDS = {
    "cm": "Centimetres",
    "mm": "Millimetres",
    "m": "Metres",
    "fc1024": "FC 1024",
    "fc2048": "FC 2048",
    "lstm": "LSTM",
}


def with_settings(*sources: type[Settings], updates: dict[str, Any] | None = None) -> Any:
    """A class decorator that adds a property for each setting, some with an update function."""

    def decorate[T: type](group: T) -> T:
        for source in sources:
            for name, default, about in source.described():
                made = _property(default, about, (updates or {}).get(name))
                group.__annotations__ = {**group.__annotations__, name: made}
        return group

    return decorate


def _property(default: Any, about: Setting, update: Any) -> Any:
    common: dict[str, Any] = {
        "name": about.label,
        "description": about.help,
        "default": default,
        "options": set(),
    }
    if update:
        common["update"] = update
    if about.choices:
        items = [
            (value, _WORDS.get(value, value.title()), text) for value, text in about.choices.items()
        ]
        return props.EnumProperty(items=items, **common)
    if about.limits:
        kind = type(default)
        make = props.IntProperty if kind is int else props.FloatProperty
        if about.limits == (0, 1):
            common["subtype"] = "FACTOR"
        return make(min=kind(about.limits[0]), max=kind(about.limits[1]), **common)
    return props.BoolProperty(**common)


def settings_from[T: Settings](kind: type[T], holder: Any, **overrides: Any) -> T:
    """The settings that a property group holds. An override of None changes nothing."""
    values = {name: getattr(holder, name) for name, _, _ in kind.described()}
    # Blender stores single precision, in which a limit such as 0.01 lies outside itself.
    values |= {name: round(value, 6) for name, value in values.items() if isinstance(value, float)}
    return kind(
        **{
            name: value if overrides.get(name) is None else overrides[name]
            for name, value in values.items()
        }
    )
