"""Reading and writing files, with errors in the user's words."""

import contextlib
import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..core.drafts import drafted
from ..core.errors import FileError


@contextlib.contextmanager
def file_operation(failure: str) -> Iterator[None]:
    """Keeps an importer's or exporter's chatter off the terminal, and words its errors."""
    try:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            yield
    except OSError as error:
        raise FileError(f"{failure}: {error.strerror}") from error
    except RuntimeError as error:
        lines = [
            line for line in str(error).splitlines() if line and not line.startswith("Location")
        ]
        raise FileError(f"{failure}: {lines[-1].removeprefix('Error: ')}") from error


def write_text(path: Path, text: str) -> None:
    with file_operation(f"Cannot write {path}"), drafted(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")


def write_json(path: Path, data: Any) -> None:
    write_text(path, json.dumps(data, ensure_ascii=False, indent=1) + "\n")
