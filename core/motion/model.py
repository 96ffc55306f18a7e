"""The data model. Arrays are shaped (frames, bones, ...) and are not changed once shared."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from . import quaternions, transforms
from .arrays import Bools, Floats, Ints

TRACKER_ROLES = (
    *("head", "left_hand", "right_hand", "waist", "left_foot", "right_foot"),
    *("chest", "left_elbow", "right_elbow", "left_knee", "right_knee"),
)
_ON_EACH_HAND = ("trigger", "grip", "stick_x", "stick_y", "primary", "secondary")
CONTROLS = (  # 0 to 1; a stick -1 to 1, positive to the right and ahead
    *(f"{side}_{control}" for side in ("left", "right") for control in _ON_EACH_HAND),
    *("key_1", "key_2", "key_3", "key_4"),
)


def _neighbours(times: Floats, wanted: Floats) -> tuple[Ints, Ints, Floats]:
    """The samples before and after each wanted time, and its share of the way between them."""
    place = np.interp(wanted, times, np.arange(len(times))).round(6)
    before = place.astype(int)
    return before, np.ceil(place).astype(int), (place - before)[:, None, None]


@dataclass(frozen=True)
class Clip:
    """Each bone's transform in its parent's space, at each frame. A pose is a clip of one frame."""

    translations: Floats  # (frames, bones, 3)
    rotations: Floats  # (frames, bones, 4)
    scales: Floats  # (frames, bones, 3)
    rate: float = 30.0
    name: str = ""

    @classmethod
    def of_matrices(cls, matrices: Floats, rate: float = 30.0, name: str = "") -> Self:
        return cls(*transforms.decompose(matrices), rate, name)

    @classmethod
    def joined(cls, clips: Sequence["Clip"]) -> Self:
        """The clips one after another, with the first one's rate and name."""
        parts = zip(*(clip.parts for clip in clips), strict=True)
        translations, rotations, scales = (np.concatenate(part) for part in parts)
        return cls(translations, rotations, scales, clips[0].rate, clips[0].name)

    @property
    def parts(self) -> tuple[Floats, Floats, Floats]:
        return self.translations, self.rotations, self.scales

    def __len__(self) -> int:
        return len(self.rotations)

    def __getitem__(self, index: slice | Ints | Bools | tuple[slice, slice | Ints]) -> "Clip":
        """Some frames, or `[frames, bones]`. As in numpy, a slice is a view and the rest copy."""
        parts = self.translations[index], self.rotations[index], self.scales[index]
        return Clip(*parts, self.rate, self.name)

    def copy(self) -> "Clip":
        return self[np.arange(len(self))]

    def put(self, bones: slice | Ints, other: "Clip") -> None:
        """Overwrite some bones, in a clip that is still being built."""
        for mine, theirs in zip(self.parts, other.parts, strict=True):
            mine[:, bones] = theirs

    def matrices(self) -> Floats:
        return transforms.compose(*self.parts)

    def blended(self, other: "Clip", share: Floats | float) -> "Clip":
        """Part of the way to another clip: lerp, and slerp for rotations."""
        return Clip(
            self.translations + (other.translations - self.translations) * share,
            quaternions.slerp(self.rotations, other.rotations, share),
            self.scales + (other.scales - self.scales) * share,
            self.rate,
            self.name,
        )

    def at(self, times: Floats) -> "Clip":
        """The poses at these seconds from the start."""
        before, after, share = _neighbours(np.arange(len(self)) / self.rate, times)
        return self[before].blended(self[after], share) if share.any() else self[before]

    def resampled(self, rate: float) -> "Clip":
        times = np.arange(round((len(self) - 1) / self.rate * rate) + 1) / rate
        return replace(self.at(times), rate=rate)


@dataclass(frozen=True)
class Skeleton:
    """Bones in any order. Each points along its own Y axis."""

    names: tuple[str, ...]
    parents: Ints  # -1 for a root
    rest: Clip
    lengths: Floats
    connected: Bools  # such a bone cannot slide away from its parent
    placement: Floats = field(default_factory=lambda: np.eye(4))  # the roots' space, in the world

    def __len__(self) -> int:
        return len(self.names)

    def lineage(self, bone: int) -> list[int]:
        """The bones from the root down to this one."""
        chain = []
        while bone >= 0:
            chain.append(bone)
            bone = int(self.parents[bone])
        return chain[::-1]

    def children(self, bone: int) -> list[int]:
        return np.flatnonzero(self.parents == bone).tolist()

    def descendants(self, bone: int) -> list[int]:
        """All bones below this one, nearest first."""
        found = self.children(bone)
        for each in found:
            found += self.children(each)
        return found

    def fork(self, *bones: int) -> int:
        """The lowest bone that carries all of these, or -1."""
        rungs = zip(*(self.lineage(bone) for bone in bones), strict=False)
        return [-1, *(rung[0] for rung in rungs if len(set(rung)) == 1)][-1]

    def carrying(self, bones: Iterable[int]) -> Ints:
        """These bones and all above them."""
        return np.array(sorted({each for bone in bones for each in self.lineage(bone)}), dtype=int)

    @cached_property
    def lineages(self) -> Bools:
        """(bones, bones): whether the second is the first or carries it."""
        lineages = np.eye(len(self), dtype=bool)
        for bones, parents in self.levels[1:]:
            lineages[bones] |= lineages[parents]
        return lineages

    @cached_property
    def levels(self) -> list[tuple[Ints, Ints]]:
        """The bones at each depth, with their parents, from the roots down."""
        depths = np.array([len(self.lineage(bone)) for bone in range(len(self))])
        rows = [np.flatnonzero(depths == depth) for depth in np.unique(depths)]
        return [(row, self.parents[row]) for row in rows]

    def subset(self, bones: Ints) -> "Skeleton":
        """These bones in this order. The parent of each must be among them."""
        position = np.full(len(self) + 1, -1)
        position[bones] = np.arange(len(bones))
        return replace(
            self,
            names=tuple(self.names[bone] for bone in bones),
            parents=position[self.parents[bones]],
            rest=self.rest[:, bones],
            lengths=self.lengths[bones],
            connected=self.connected[bones],
        )


@dataclass(frozen=True)
class Channels:
    """Numbers of any animatable properties, at each frame."""

    ids: tuple[tuple[str, int], ...]  # each column's property, and its component
    values: Floats  # (frames, columns)
    rate: float


@dataclass(frozen=True)
class Skin:
    """A mesh at rest, in the world, with each vertex's few bones."""

    vertices: Floats  # (vertices, 3)
    normals: Floats  # (vertices, 3)
    bones: Ints  # (vertices, influences)
    weights: Floats  # (vertices, influences); each row sums to 1


@dataclass(frozen=True)
class Take:
    """Timed tracker poses in the room. A device keeps OpenXR's own axes. A gap is all NaN."""

    roles: tuple[str, ...]
    times: Floats  # (rows,), rising
    positions: Floats  # (rows, roles, 3)
    rotations: Floats  # (rows, roles, 4)
    controls: Floats | None = None  # (rows, CONTROLS)

    @classmethod
    def joined(cls, takes: Sequence["Take"]) -> "Take":
        """The rows one after another, with every role that any of them has."""
        if len(takes) == 1:
            return takes[0]
        roles = tuple(dict.fromkeys(role for take in takes for role in take.roles))
        alike = [take.with_roles(roles) for take in takes]
        parts = ((each.times, each.positions, each.rotations, each.pressed) for each in alike)
        return cls(roles, *(np.concatenate(part) for part in zip(*parts, strict=True)))

    @property
    def pressed(self) -> Floats:
        """The controls, all at rest if the take has none."""
        return np.zeros((len(self), len(CONTROLS))) if self.controls is None else self.controls

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, rows: slice | Ints | Bools) -> "Take":
        poses = self.positions[rows], self.rotations[rows]
        controls = None if self.controls is None else self.controls[rows]
        return Take(self.roles, self.times[rows], *poses, controls)

    @property
    def seen(self) -> Bools:
        """(rows, roles): whether the tracker has a pose."""
        return ~np.isnan(self.positions[..., 0])

    @property
    def rate(self) -> float:
        """Rows a second, leaving pauses out."""
        steps = np.diff(self.times)
        return float(1 / steps[steps <= 3 * np.median(steps)].mean()) if len(steps) else 30.0

    def with_roles(self, roles: Sequence[str]) -> "Take":
        """The take of just these roles. One that it lacks is a gap throughout."""
        if tuple(roles) == self.roles:
            return self
        columns = [self.roles.index(role) if role in self.roles else 0 for role in roles]
        gaps = np.array([[0.0 if role in self.roles else np.nan] for role in roles])
        poses = self.positions[:, columns] + gaps, self.rotations[:, columns] + gaps
        return Take(tuple(roles), self.times, *poses, self.controls)

    def moved(self, matrix: Floats) -> "Take":
        """Every pose under one rigid 4x4 transform."""
        return replace(
            self,
            positions=self.positions @ matrix[:3, :3].T + matrix[:3, 3],
            rotations=quaternions.multiply(quaternions.from_matrix(matrix[:3, :3]), self.rotations),
        )

    def at(self, times: Floats) -> "Take":
        """The poses at other times. Next to a gap is a gap."""
        before, after, share = _neighbours(self.times, times)
        positions = self.positions[before] * (1 - share) + self.positions[after] * share
        rotations = quaternions.slerp(self.rotations[before], self.rotations[after], share)
        controls = None if self.controls is None else self.controls[before]
        return Take(self.roles, times, positions, rotations, controls)

    def resampled(self, rate: float) -> "Take":
        """One row a frame, from the first row on."""
        frames = int((self.times[-1] - self.times[0]) * rate + 0.5) + 1
        return self.at(self.times[0] + np.arange(frames) / rate)
