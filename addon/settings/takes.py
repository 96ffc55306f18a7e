"""The scene's list of recorded takes, and the takes that no saved file lists yet.

A note in the user's folder names each such take, so that it is offered back after a crash.
"""

import time
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import bpy

from ..files import file_operation
from .stored import studio

handlers: Any = bpy.app.handlers
_PREFIXES = {"puppet": "Take", "face": "Face"}


def user_folder(name: str) -> Path:
    return Path(bpy.utils.user_resource("DATAFILES"), "posewright", name)


def new_take(tool: str) -> Path:
    """A free path: beside the .blend, or in the user's folder while that has no name."""
    folder = Path(bpy.path.abspath("//takes")) if bpy.data.filepath else user_folder("takes")
    stem = f"{_PREFIXES[tool]} {time.strftime('%Y-%m-%d %H-%M-%S')}"
    while (folder / f"{stem}.csv").exists():
        stem += "b"
    path, note = folder / f"{stem}.csv", user_folder("unsaved") / f"{stem}.txt"
    with file_operation(f"Cannot record to {folder}"):
        for each in (folder, note.parent):
            each.mkdir(parents=True, exist_ok=True)
        path.touch()
        note.write_text(str(path), encoding="utf-8")
    return path


def tool_of(path: Path) -> str:
    return next((tool for tool, word in _PREFIXES.items() if path.name.startswith(word)), "puppet")


def path_of(entry: Any) -> Path:
    return Path(bpy.path.abspath(entry.path))


def list_take(tool: str, path: Path, start: int) -> Any:
    """The take's entry in the scene's list, which is added if need be, and made the active one."""
    paths = [path_of(entry) for entry in studio().takes]
    if path not in paths:
        entry = studio().takes.add()
        inside = bpy.data.filepath and path.is_relative_to(Path(bpy.data.filepath).parent)
        entry.path = bpy.path.relpath(str(path)) if inside else str(path)
        entry.name, entry.tool, entry.start = path.stem, tool, start
        paths.append(path)
    studio().active_take = paths.index(path)
    return studio().takes[studio().active_take]


def _listed() -> set[Path]:
    return {path_of(entry) for scene in bpy.data.scenes for entry in studio(scene).takes}


@cache
def unsaved() -> list[Path]:
    notes = sorted(user_folder("unsaved").glob("*.txt"))
    paths = (Path(note.read_text(encoding="utf-8", errors="replace")) for note in notes)
    return [path for path in paths if path.is_file() and path.stat().st_size]


def lost() -> list[Path]:
    """The takes to offer back."""
    listed = _listed() if unsaved() else set()
    return [path for path in unsaved() if path not in listed]


def settle(paths: Iterable[Path]) -> None:
    """Stop offering these takes. Their files stay."""
    for path in paths:
        (user_folder("unsaved") / f"{path.stem}.txt").unlink(missing_ok=True)
    unsaved.cache_clear()


@handlers.persistent  # type: ignore[untyped-decorator]
def _saved(*_: object) -> None:
    settle(_listed())


def register() -> None:
    unsaved.cache_clear()
    handlers.save_post.append(_saved)


def unregister() -> None:
    handlers.save_post.remove(_saved)
