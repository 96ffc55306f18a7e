"""Reads and replaces the animation samplers of a glTF file that Blender has just written."""

import json
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from ..motion.arrays import Floats

_FLOAT = 5126


@dataclass(frozen=True)
class Sampler:
    animation: str
    node: int
    path: str  # translation, rotation, scale or weights
    times: Floats
    values: Floats  # (rows, components); a cubic sampler has three rows for each time
    entry: dict[str, Any]


class GltfFile:
    """A .glb, or a .gltf with one .bin beside it."""

    def __init__(self, path: Path) -> None:
        self._path, data = path, path.read_bytes()
        if path.suffix == ".glb":
            size = struct.unpack_from("<I", data, 12)[0]
            self.tree, buffer = json.loads(data[20 : 20 + size]), data[28 + size :]
        else:
            self.tree = json.loads(data)
            buffer = self._bin.read_bytes()
        self._views = [
            bytes(memoryview(buffer)[view.get("byteOffset", 0) :][: view["byteLength"]])
            for view in self.tree["bufferViews"]
        ]

    @property
    def _bin(self) -> Path:
        return self._path.with_name(unquote(self.tree["buffers"][0]["uri"]))

    def samplers(self) -> Iterator[Sampler]:
        for animation in self.tree.get("animations", ()):
            for channel in animation["channels"]:
                entry, target = animation["samplers"][channel["sampler"]], channel["target"]
                times = self._numbers(entry["input"])
                rows = len(times) * (3 if entry.get("interpolation") == "CUBICSPLINE" else 1)
                values = self._numbers(entry["output"]).reshape(rows, -1)
                yield Sampler(
                    animation["name"], target["node"], target["path"], times, values, entry
                )

    def _numbers(self, accessor: int) -> Floats:
        return np.frombuffer(
            self._views[self.tree["accessors"][accessor]["bufferView"]], "<f4"
        ).astype(float)

    def write(self, samplers: list[Sampler]) -> None:
        """Save the file with these in place of all of its samplers."""
        accessors = self.tree["accessors"]
        # Blender shares equal accessors. Their places are reused, so that no dense data stays.
        spare = sorted({sampler.entry[key] for sampler in samplers for key in ("input", "output")})
        stored: dict[tuple[str, bytes], int] = {}
        for sampler in samplers:
            kind = {"rotation": "VEC4", "weights": "SCALAR"}.get(sampler.path, "VEC3")
            for key, values, shape in (
                ("input", sampler.times, "SCALAR"),
                ("output", sampler.values, kind),
            ):
                data = values.astype("<f4").tobytes()
                if spare or (key + shape, data) not in stored:
                    stored[key + shape, data] = spare.pop() if spare else self._new_accessor()
                    view = accessors[stored[key + shape, data]]["bufferView"]
                    self._views[view] = data
                    count = values.size if shape == "SCALAR" else len(values)
                    accessor = {
                        "bufferView": view,
                        "componentType": _FLOAT,
                        "count": count,
                        "type": shape,
                    }
                    if key == "input":
                        accessor["min"], accessor["max"] = values.astype("<f4")[
                            [0, -1], None
                        ].tolist()
                    accessors[stored[key + shape, data]] = accessor
                sampler.entry[key] = stored[key + shape, data]
        self._save()

    def _new_accessor(self) -> int:
        self.tree["accessors"].append({"bufferView": len(self._views)})
        self.tree["bufferViews"].append({"buffer": 0})
        self._views.append(b"")
        return len(self.tree["accessors"]) - 1

    def _save(self) -> None:
        buffer = bytearray()
        for view, data in zip(self.tree["bufferViews"], self._views, strict=True):
            view["byteOffset"], view["byteLength"] = len(buffer), len(data)
            buffer += data + bytes(-len(data) % 4)
        self.tree["buffers"][0]["byteLength"] = len(buffer)
        text = json.dumps(self.tree, separators=(",", ":")).encode()
        if self._path.suffix == ".glb":
            text += b" " * (-len(text) % 4)
            header = struct.pack(
                "<4sIII4s", b"glTF", 2, 28 + len(text) + len(buffer), len(text), b"JSON"
            )
            self._path.write_bytes(
                header + text + struct.pack("<I4s", len(buffer), b"BIN") + buffer
            )
        else:
            self._bin.write_bytes(buffer)
            self._path.write_bytes(text)
