"""Delimited text, as programs and spreadsheets save it."""

import csv
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import FileError
from ..motion.arrays import Floats

MOST_BYTES = 1 << 30
_MOST_TITLE_LINES = 50
_PLAIN = str.maketrans(",\N{MINUS SIGN}", ".-")
_GAPS = {"", "na", "n/a", "#n/a", "null", "none"}


@dataclass(frozen=True)
class Table:
    """Rows of text cells, all as long as the header."""

    path: Path
    header: list[str]  # in lower case, with _ between words
    rows: list[list[str]]
    lines: list[int]  # each row's line in the file
    cut_short: bool  # an unfinished last row was dropped
    open_ended: bool  # no line end follows the last row, so its last cell may be unfinished
    titles: list[str]  # the filled lines above the header

    def text(self, column: str) -> list[str]:
        index = self.header.index(column)
        return [row[index].strip() for row in self.rows]

    def numbers(self, columns: list[str]) -> Floats:
        """(rows, columns), NaN where a cell is empty. A decimal comma is read as a point."""
        for column in columns:
            if self.header.count(column) != 1:
                fault = "is there twice" if column in self.header else "is missing"
                raise FileError(f"{self.path.name}: the column {column} {fault}")
        return np.stack([self._column(column) for column in columns], axis=1)

    def _column(self, column: str) -> Floats:
        index = self.header.index(column)
        cells = [row[index] for row in self.rows]
        try:
            return np.array(cells, dtype=float)
        except ValueError:
            pass
        joined = "".join(cells)
        if "," in joined and "." in joined:
            raise FileError(
                f"{self.path.name}: the column {column} has both commas and points in its numbers. "
                "Save it with one decimal mark and no thousands separator"
            )
        numbers = np.empty(len(cells))
        for row, cell in enumerate(cells):
            try:
                gap = cell.strip().lower() in _GAPS
                numbers[row] = np.nan if gap else float(cell.translate(_PLAIN))
            except ValueError:
                raise self.fault(row, f'{column} is "{cell[:30]}", which is no number') from None
        return numbers

    def fault(self, row: int, what: str) -> FileError:
        return FileError(f"{self.path.name}, line {self.lines[row]}: {what}")


def plain_name(text: str) -> str:
    return re.sub(r"[\s.-]+", "_", text.strip().lower())


def check_size(path: Path) -> None:
    if not path.is_file():
        raise FileError(f"There is no file {path}")
    if path.stat().st_size > MOST_BYTES:
        raise FileError(f"{path.name} is larger than {MOST_BYTES >> 30} GB. Split it")


def read_text(path: Path) -> str:
    check_size(path)
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}") from error


def read_table(
    path: Path,
    telltale: str,
    wanted: str,
    mend: Callable[[list[str]], list[str]] = list,
    skip: str = "",
) -> Table:
    """The header is the first line with a cell that matches `telltale`, as `wanted` words it.

    `mend` may rewrite the header, and a second header line that matches `skip` is left out.
    """
    lines = read_text(path).split("\n")
    try:
        for start, line in enumerate(lines[:_MOST_TITLE_LINES]):
            separator = max(",;\t|", key=line.count) if re.search("[,;\t|]", line) else " "
            header = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            header = [plain_name(cell) for cell in header]
            if any(re.fullmatch(telltale, cell) for cell in header):
                for at in range(start + 1, min(start + 4, len(lines))) if skip else ():
                    lines[at] *= not re.match(skip, lines[at].lower())
                return _body(path, mend(header), lines, start + 1, separator)
    except csv.Error as error:
        raise FileError(f"{path.name} is not delimited text: {error}") from error
    raise FileError(f"{path.name} has no header line with {wanted}. It must be CSV text in UTF-8")


def _body(path: Path, header: list[str], lines: list[str], start: int, separator: str) -> Table:
    while not header[-1]:
        header.pop()
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
    filled = [(start + reader.line_num, row) for row in reader if "".join(row).strip()]
    open_ended = bool(lines[-1].strip())
    cut_short = bool(filled) and (
        len(filled[-1][1]) < len(header) or (open_ended and filled[-1][1][-1].endswith(("-", "e")))
    )
    if cut_short:
        filled.pop()
    if not filled:
        raise FileError(f"{path.name} has a header but no rows")
    for line, row in filled:
        if len(row) < len(header) or "".join(row[len(header) :]).strip():
            hint = separator == "," and len(row) > len(header)
            raise FileError(
                f"{path.name}, line {line}: {len(row)} cells under a header of {len(header)}"
                + (". If it has decimal commas, save it with semicolons between cells" * hint)
            )
    rows, numbers = [row for _, row in filled], [line for line, _ in filled]
    return Table(
        path,
        header,
        rows,
        numbers,
        cut_short,
        open_ended and not cut_short,
        [line.strip() for line in lines[: start - 1] if re.search(r"\w", line)],
    )
