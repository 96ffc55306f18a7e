"""Puts the open file back as it was, when a job fails or is cancelled."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """If the block fails or is cancelled, every data-block that it made is removed."""
    before = {each.session_uid for each in bpy.data.all_ids}
    try:
        yield
    except BaseException:
        bpy.data.batch_remove([each for each in bpy.data.all_ids if each.session_uid not in before])
        raise


@contextmanager
def unless_it_fails(*groups: Any) -> Iterator[None]:
    """What the block changes in these property groups stands only if it ends well."""
    before = [_snapshot(group) for group in groups]
    try:
        yield
    except BaseException:
        for group, values in zip(groups, before, strict=True):
            _restore(group, values)
        raise


def _snapshot(value: Any) -> Any:
    if isinstance(value, bpy.types.PropertyGroup):
        names = set(value.bl_rna.properties.keys()) - {"rna_type"}
        return {name: _snapshot(getattr(value, name)) for name in names}
    if isinstance(value, bpy.types.bpy_prop_collection):
        return [_snapshot(item) for item in value]
    return tuple(value) if isinstance(value, bpy.types.bpy_prop_array) else value


def _restore(group: Any, values: dict[str, Any]) -> None:
    """Only what differs is set, so a library's items stay and no update function runs idly."""
    for name, value in values.items():
        now = getattr(group, name)
        if isinstance(value, dict):
            _restore(now, value)
        elif isinstance(value, list):
            for index in reversed(range(len(value), len(now))):
                now.remove(index)
            for index, item in enumerate(value):
                _restore(now[index] if index < len(now) else now.add(), item)
        elif _snapshot(now) != value:
            setattr(group, name, value)
