"""A BVH file's joints and channels as arrays."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..errors import FileError
from ..motion.arrays import Floats
from .table import read_text

MOST_JOINTS = 2000
_LARGEST = 1e9
_OFFSET = r"\s*\{\s*OFFSET((?:[\s;]+[^\s;}]+){3})"
_PIECE = re.compile(
    rf"\s*(?:(?:ROOT|JOINT)[ \t]+([^\n{{]*[^\s{{]){_OFFSET}"
    r"(?:\s+CHANNELS\s+\d+((?:\s+[xyz](?:position|rotation))*))?"
    rf"|End\s+Site[^\n{{]*{_OFFSET}\s*\}}|(\}}))",
    re.IGNORECASE,
)
_MOTION = re.compile(
    r"\s*MOTION\s+(?:Frames\s*:\s*(\d{1,9})\s+)?(?:Frame\s*Time\s*:\s*(\S+))?", re.IGNORECASE
)


@dataclass
class Joint:
    name: str
    parent: int
    offset: Floats
    columns: dict[str, int]  # by channel, such as "xposition", in the file's order
    end: Floats | None = None

    def axes(self, kind: str) -> dict[int, int]:
        """The column of each axis that has a `position` or a `rotation`."""
        return {"xyz".index(name[0]): at for name, at in self.columns.items() if name[1:] == kind}


@dataclass
class Bvh:
    joints: list[Joint]  # depth first
    rows: Floats  # in the file's unit, and degrees
    rate: float | None
    notes: list[str] = field(default_factory=list)


def read_bvh(path: Path) -> Bvh:
    text = read_text(path)
    if not (start := re.search(r"^[ \t]*HIERARCHY\b", text, re.IGNORECASE | re.MULTILINE)):
        raise FileError(f"{path.name} has no line HIERARCHY. It must be BVH text in UTF-8")
    reader = _Reader(path, text, start.end())
    joints, width = reader.joints()
    if not (joints and width and (motion := _MOTION.match(text, reader.at))):
        raise reader.fault("a joint with OFFSET and CHANNELS, or MOTION, should come here")
    reader.at = motion.end()
    step = float(reader.numbers(motion[2] or "0")[0])
    if step and not 1e-4 <= step <= 10:
        raise reader.fault(f"a Frame Time of {step:g} s cannot be played")
    bvh = Bvh(joints, reader.rows(width), 1 / step if step else None)
    if len(bvh.rows) < int(motion[1] or 0):
        bvh.notes.append(f"it ends after {len(bvh.rows)} of its {int(motion[1])} frames")
    return bvh


class _Reader:
    def __init__(self, path: Path, text: str, at: int) -> None:
        self._path, self._text, self.at = path, text, at

    def fault(self, what: str, below: int = 0) -> FileError:
        line = self._text.count("\n", 0, self.at) + 1 + below
        return FileError(f"{self._path.name}, line {line}: {what}")

    def numbers(self, words: str, below: int = 0) -> Floats:
        for word in (cells := _plain(words).split()):
            try:
                fits = abs(float(word)) < _LARGEST
            except ValueError:
                fits = False
            if not fits:
                raise self.fault(f'"{word[:30]}" is no usable number', below)
        return np.array(cells or ["0"], dtype=float)

    def joints(self) -> tuple[list[Joint], int]:
        """And how many channels they have in all."""
        joints, above, width = list[Joint](), list[int](), 0
        while (piece := _PIECE.match(self._text, self.at)) and (above or piece[1]):
            self.at = piece.end()
            name, offset, channels, end, closing = piece.groups("")
            if closing:
                above.pop()
                continue
            if len(point := self.numbers(offset or end)) != 3:
                raise self.fault("an OFFSET must have three numbers")
            if end:
                joints[above[-1]].end = point
                continue
            if len(joints) == MOST_JOINTS:
                raise self.fault(f"there are more than {MOST_JOINTS:,} joints")
            columns = {each: width + at for at, each in enumerate(channels.lower().split())}
            joints.append(Joint("_".join(name.split()), [-1, *above][-1], point, columns))
            above.append(len(joints) - 1)
            width += len(channels.split())
        ahead = self._text[self.at : self.at + 999]
        self.at += len(ahead) - len(ahead.lstrip())  # so that a fault names the next filled line
        return joints, width

    def rows(self, width: int) -> Floats:
        """A last row that was cut short is dropped."""
        lines = _plain(self._text[self.at :]).split("\n")
        filled = {at: line for at, line in enumerate(lines) if line.strip()}
        if filled and len(filled[last := next(reversed(filled))].split()) < width:
            del filled[last]
        if not filled:
            raise self.fault(f"no row of {width} numbers follows")
        try:
            rows = np.loadtxt(filled.values(), ndmin=2, comments=None)
            if rows.shape[1] == width and (np.abs(rows) < _LARGEST).all():
                return rows
        except ValueError:
            pass
        for at, line in filled.items():  # only to name the fault
            if (count := len(self.numbers(line, at))) != width:
                raise self.fault(f"{count} numbers, where the joints have {width} channels", at)
        raise self.fault("the rows below are not plain numbers")


def _plain(numbers: str) -> str:
    """With spaces between them. Commas are decimal marks where there is no point."""
    return numbers.replace(";", " ").replace(",", " " if "." in numbers else ".")
