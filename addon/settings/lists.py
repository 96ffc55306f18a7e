"""Takes items off stored lists. A library override can add to a list, but not lose its
library's."""

from contextlib import suppress
from typing import Any

from ...core.errors import SettingError


def check_own(items: Any, index: int = 0) -> None:
    """Refuse unless the items from this one on were made in this file."""
    linked = ()
    if override := items.id_data.override_library:
        with suppress(ValueError):  # a list within an item of this file's
            linked = override.reference.path_resolve(items.path_from_id())
    if index < len(linked):
        kind = items.path_from_id().rpartition(".")[2]
        raise SettingError(
            f'"{items.id_data.name}" has its {kind} from {override.reference.library.name}. '
            "Change that file, or make the object local"
        )


def empty(items: Any) -> None:
    check_own(items)
    items.clear()


def drop(items: Any, index: int) -> None:
    check_own(items, index)
    items.remove(index)
