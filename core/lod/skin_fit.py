"""A level's weights and rest shape: for each vertex, the best for all frames at once."""

from dataclasses import dataclass, replace

import numpy as np

from ..motion.arrays import Bools, Floats, Ints
from ..motion.model import Skin
from .flesh import Flesh, as_rows, homogeneous

MOST_WEIGHTS = 4
_CANDIDATES = 7
_EXCHANGES = 5
_STEADY = 0.003  # of the body's size: a weight moves all the way only to gain more than this


@dataclass(frozen=True)
class History:
    """Sums over frames of products of the level's moves and the source's."""

    own: Floats
    mixed: Floats
    source: Floats
    frames: float

    @classmethod
    def of(cls, level_moves: Floats, source_moves: Floats) -> "History":
        level, source = as_rows(level_moves), as_rows(source_moves)
        return cls(level.T @ level, source.T @ level, source.T @ source, len(level_moves))

    def __add__(self, other: "History") -> "History":
        return History(
            *(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def __mul__(self, weight: float) -> "History":
        return History(*(each * weight for each in vars(self).values()))


class SkinFit:
    """Vertices that follow one source bone most share a short list of the level's bones."""

    def __init__(
        self, source: Flesh, frozen: Flesh, heirs: Ints, distances: Floats, size: float
    ) -> None:
        """`heirs` gives each source bone's bone in the level, and `distances` ranks all of those
        for it, with infinity for bones that may take no weights."""
        self.source, self._frozen, self._steady = source, frozen, (_STEADY * size) ** 2
        skin, rows = source.skin, np.arange(len(source))
        self._features = source.features(len(heirs))
        leaders = skin.bones[rows, skin.weights.argmax(axis=1)]
        shares = np.zeros(distances.shape)
        np.add.at(shares, (leaders[:, None], heirs[skin.bones]), skin.weights)
        ranks = np.where(shares > 0, -shares, distances)
        lists = np.argsort(ranks, axis=1, kind="stable")[:, :_CANDIDATES]
        self._groups = [
            (np.flatnonzero(leaders == bone), lists[bone]) for bone in np.unique(leaders)
        ]
        self._blocks = [self._features[group] for group, _ in self._groups]
        self._bones = lists[leaders]
        self._fixed: Bools = source.rigid
        self._barred = np.isinf(np.take_along_axis(ranks, lists, 1))[leaders] | self._fixed[:, None]
        inherited = np.einsum(
            "vi,vic->vc", skin.weights, heirs[skin.bones][..., None] == self._bones[:, None]
        )
        inherited[inherited < np.sort(inherited, axis=1)[:, -MOST_WEIGHTS:][:, :1]] = 0
        self._inherited = inherited / inherited.sum(axis=1, keepdims=True)
        self._weights, self._points = self._inherited.copy(), homogeneous(frozen.skin.vertices)

    @property
    def flesh(self) -> Flesh:
        top = np.argsort(-self._weights, axis=1)[:, :MOST_WEIGHTS]
        bones, weights = (np.take_along_axis(each, top, 1) for each in (self._bones, self._weights))
        weights /= weights.sum(axis=1, keepdims=True)
        skin = Skin(self._points[:, :3].copy(), self._frozen.skin.normals, bones, weights)
        return replace(self.source, skin=skin)

    def improve(self, history: History, rounds: int = 1, *, weights: bool = True) -> None:
        count = len(history.own) // 4
        own = history.own.reshape(count, 4, count, 4).swapaxes(1, 2) / history.frames
        mixed = history.mixed.reshape(-1, count, 4) / history.frames
        goals = np.empty((*self._bones.shape, 4))
        for (rows, bones), block in zip(self._groups, self._blocks, strict=True):
            goals[rows] = (block @ mixed[:, bones].reshape(len(mixed), -1)).reshape(
                len(rows), -1, 4
            )
        tables: list[Floats] = [
            own[np.ix_(bones, bones)].reshape(-1, 16) for _, bones in self._groups
        ]
        self._reshape(tables, goals)
        for _ in range(rounds * weights):
            self._reweigh(tables, goals)
            self._reshape(tables, goals)

    def _reshape(self, tables: list[Floats], goals: Floats) -> None:
        pairs = (self._weights[:, :, None] * self._weights[:, None]).reshape(len(goals), -1)
        squares: Floats = np.empty((len(goals), 16))
        for (rows, _), table in zip(self._groups, tables, strict=True):
            squares[rows] = pairs[rows] @ table
        squares, stiff = squares.reshape(-1, 4, 4), 1e-4
        sides = np.einsum("vc,vci->vi", self._weights, goals[..., :3]) - squares[:, :3, 3]
        sides += stiff * self._frozen.skin.vertices
        found = np.linalg.solve(squares[:, :3, :3] + stiff * np.eye(3), sides[..., None])[..., 0]
        self._points[~self._fixed, :3] = found[~self._fixed]

    def _reweigh(self, tables: list[Floats], goals: Floats) -> None:
        """Pass weight between the two bones that gain most by it, a few times over."""
        points, weights = self._points, self._weights
        pairs = (points[:, :, None] * points[:, None]).reshape(-1, 16)
        every, count = np.arange(len(points)), weights.shape[1]
        squares = np.empty((len(points), count * count))
        for (rows, _), table in zip(self._groups, tables, strict=True):
            squares[rows] = pairs[rows] @ table.T
        squares[:, :: count + 1] += self._steady
        diagonal, squares = squares[:, :: count + 1], squares.reshape(-1, count, count)
        slopes = np.einsum("vcd,vd->vc", squares, weights) - np.einsum("vci,vi->vc", goals, points)
        slopes -= self._steady * self._inherited
        for _ in range(_EXCHANGES):
            used = weights > 0
            giver = np.where(used, slopes, -np.inf).argmax(axis=1)
            row, has = squares[every, giver], weights[every, giver, None]
            gaps = slopes[every, giver, None] - slopes
            curves = np.maximum(diagonal[every, giver, None] + diagonal - 2 * row, 1e-15)
            amounts = np.clip(gaps / curves, 0, has)
            full = (used.sum(axis=1, keepdims=True) >= MOST_WEIGHTS) & ~used
            amounts = np.where(full, has, amounts) * ~self._barred
            gains = amounts * (2 * gaps - amounts * curves)
            taker = gains.argmax(axis=1)
            amount = amounts[every, taker] * (gains[every, taker] > 0)
            weights[every, giver] -= amount
            weights[every, taker] += amount
            slopes += amount[:, None] * (squares[every, taker] - row)


def vertex_errors(source: Flesh, level: Flesh, history: History) -> Floats:
    """Each vertex's RMS distance from where it should be."""
    theirs, mine = source.features(len(history.source) // 4), level.features(len(history.own) // 4)
    squares = np.empty(len(source))
    for start in range(0, len(source), 8192):
        a, c = theirs[start : start + 8192], mine[start : start + 8192]
        squares[start : start + 8192] = a.multiply(a @ history.source).sum(axis=1) + c.multiply(
            c @ history.own - 2 * (a @ history.mixed)
        ).sum(axis=1)
    return np.sqrt(squares.clip(0) / history.frames)
