"""Stored settings as JSON files, for other .blend files."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy

from ...core.errors import FileError
from ..files import file_operation, write_json
from ..rollback import unless_it_fails
from .lists import empty

PRESET_VERSION = 1
_MOST_BYTES = 256 << 20


def as_data(group: Any, without: Collection[str] = ()) -> dict[str, Any]:
    """A property group as plain data. What it points to in the file is left out."""
    data: dict[str, Any] = {}
    for about in group.bl_rna.properties:
        name, value = about.identifier, getattr(group, about.identifier)
        if name == "rna_type" or name in without or (name == "name" and not value):
            continue
        if about.type == "COLLECTION":
            data[name] = [as_data(item) for item in value]
        elif isinstance(value, bpy.types.PropertyGroup):
            data[name] = as_data(value)
        elif about.type != "POINTER":
            many = isinstance(value, set) or getattr(about, "is_array", False)
            data[name] = list(value) if many else value
    return data


def fill(group: Any, data: dict[str, Any]) -> None:
    """The inverse of `as_data`. Data that does not fit raises TypeError, ValueError or KeyError."""
    for name, value in dict(data).items():
        about = group.bl_rna.properties[name]
        if about.type == "COLLECTION":
            empty(getattr(group, name))
            for item in value:
                fill(getattr(group, name).add(), item)
        elif about.type == "POINTER":
            if not isinstance(getattr(group, name), bpy.types.PropertyGroup):
                raise TypeError(name)
            fill(getattr(group, name), value)
        else:
            setattr(group, name, set(value) if about.is_enum_flag else value)


@contextmanager
def filling(path: Path, *groups: Any) -> Iterator[None]:
    """For a block that fills these groups from a preset. If that is damaged, they stay as they
    were."""
    try:
        with unless_it_fails(*groups):
            yield
    except (TypeError, ValueError, KeyError, AttributeError) as error:
        raise FileError(f"{path.name} is damaged: {error}") from error


def write_preset(path: Path, kind: str, data: dict[str, Any]) -> None:
    write_json(path, {"posewright": kind, "version": PRESET_VERSION, **data})


def read_preset(path: Path, kind: str, *parts: str) -> dict[str, Any]:
    """The preset, which holds a mapping under each of `parts`."""
    with file_operation(f"Cannot read {path}"):
        if path.stat().st_size > _MOST_BYTES:
            raise FileError(f"{path.name} is larger than {_MOST_BYTES >> 20} MB")
        try:
            data = json.loads(path.read_bytes())
        except ValueError as error:
            raise FileError(f"{path.name} is not JSON: {error}") from error
    if not isinstance(data, dict) or data.get("posewright") != kind:
        raise FileError(f"{path.name} is not a {kind} preset of Posewright")
    if data.get("version") not in range(1, PRESET_VERSION + 1):
        raise FileError(f"{path.name} is from a newer Posewright. Update the add-on")
    if missing := [part for part in parts if not isinstance(data.get(part), dict)]:
        raise FileError(f'{path.name} is damaged: it has no "{missing[0]}"')
    return data
