"""Which outputs in a folder a batch has made, and from what."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

_NAME = ".posewright-batch.json"


class Ledger:
    """A stamp is a command line, and the sizes and times of its files."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._path = folder, folder / _NAME
        self.commands: dict[Path, str] = {}  # by output, also of one that was only begun
        self.stamps: dict[Path, Any] = {}
        for entry in self._path.read_bytes().splitlines() if self._path.exists() else ():
            with suppress(ValueError, TypeError, LookupError):  # a line that a kill cut short
                name, stamp = json.loads(entry)
                self._learn(folder / name, stamp)

    def _learn(self, output: Path, stamp: Any) -> None:
        self.commands[output], self.stamps[output] = stamp[0][0], stamp

    def note(self, stamps: dict[Path, Any]) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with self._path.open("a", encoding="utf-8") as file:
            for output, stamp in stamps.items():
                file.write("\n" + json.dumps([output.relative_to(self.folder).as_posix(), stamp]))
                self._learn(output, stamp)
