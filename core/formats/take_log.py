"""A take file that grows as the rows come, so that a crash costs none of them."""

from dataclasses import replace
from pathlib import Path

from ..errors import FileError
from ..motion.face_take import COEFFICIENTS
from ..motion.model import Take
from .takes import MOST_SECONDS, take_header, take_lines


class TakeLog:
    """Raises `FileError` when it can take no more. What it holds by then stays readable."""

    def __init__(self, path: Path, roles: list[str]) -> None:
        self.path, self._roles = path, roles
        self._start: float | None = None

    def add(self, rows: Take) -> None:
        header, is_face = "", self._roles[0] in COEFFICIENTS
        if not is_face:
            rows = replace(rows, controls=rows.pressed).with_roles(self._roles)
        if self._start is None:
            self._start = float(rows.times[0])
            header = ",".join(["time", *self._roles]) + "\n" if is_face else take_header(rows)
        if rows.times[-1] - self._start >= MOST_SECONDS:
            raise FileError(f"A take ends after {MOST_SECONDS // 3600} hours")
        try:
            with self.path.open("a", encoding="utf-8") as file:
                file.write(header + take_lines(replace(rows, times=rows.times - self._start)))
        except OSError as error:
            raise FileError(f"Cannot write {self.path}: {error.strerror}") from error
