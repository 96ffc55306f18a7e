"""Files that appear whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def _folder(path: Path) -> Path:
    return path.with_name(f".{path.name}.part")


def discard_draft(path: Path) -> None:
    """Remove what a process that was killed had written so far."""
    shutil.rmtree(_folder(path), ignore_errors=True)


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """Where to write instead. If the block ends well, that moves to `path`, after all that was
    written beside it."""
    discard_draft(path)
    folder = _folder(path)
    folder.mkdir(parents=True)
    try:
        yield (draft := folder / f"{path.stem}{path.suffix.lower()}")
        for beside in [each for each in folder.rglob("*") if each.is_file() and each != draft]:
            place = path.parent / beside.relative_to(folder)
            place.parent.mkdir(parents=True, exist_ok=True)
            beside.replace(place)
        draft.replace(path)
    finally:
        discard_draft(path)
