"""Fits a level's bones to the source's flesh, at a cost that no vertex count changes.

A pose's result depends on that pose alone, so nothing flickers and loops stay closed.
"""

from dataclasses import dataclass

import numpy as np

from ..motion.arrays import Floats, Ints
from .flesh import Flesh, as_rows, from_rows
from .rigid import Bodies

_NORMAL_REACH = 0.004  # of the body's size: what a normal counts as, beside a position
_MOMENTUM = 0.55
_ANCHOR = 2e-4  # how firmly a bone holds to its original's motion, beside its flesh


@dataclass(frozen=True)
class Refit:
    originals: Ints  # each level bone's source bone
    thaws: Floats  # (bones, 4, 4): from the level's rest to the source's
    mixed: Floats  # Gram matrix of the source's features with the level's
    own: Floats  # and of the level's with themselves
    moments: Floats  # (bones, 4, 4); they bound `own` from above

    @classmethod
    def of(
        cls,
        source: Flesh,
        level: Flesh,
        originals: Ints,
        thaws: Floats,
        anchors: Floats,
        bones: int,
        size: float,
    ) -> "Refit":
        """`anchors` are moments of unit mass around each level bone. `bones` are the source's."""
        count = len(originals)
        mixed, own = np.zeros((4 * bones, 4 * count)), np.zeros((4 * count, 4 * count))
        moments = np.zeros((count, 4, 4))
        for normals, share in ((False, 1.0), (True, (_NORMAL_REACH * size) ** 2)):
            features = level.features(count, normals=normals)
            weighted = features * (share * level.masses)[:, None]
            mixed += (source.features(bones, normals=normals).T @ weighted).toarray()
            own += (features.T @ weighted).toarray()
            moments += share * level.moments(count, normals=normals)
        anchors = anchors * (_ANCHOR * moments[:, 3:, 3:] + 1e-7 * level.masses.sum())
        mixed.reshape(bones, 4, count, 4)[originals, :, range(count)] += thaws @ anchors
        own.reshape(count, 4, count, 4)[range(count), :, range(count)] += anchors
        return cls(originals, thaws, mixed, own, moments + anchors)

    def start(self, source_moves: Floats) -> Floats:
        return source_moves[:, self.originals] @ self.thaws

    def pulls(self, goals: Floats, moves: Floats) -> Floats:
        """Half the error's downhill slope for each bone. `goals` is from `goals`."""
        return from_rows(goals - as_rows(moves) @ self.own)

    def goals(self, source_moves: Floats) -> Floats:
        return as_rows(source_moves) @ self.mixed

    def solve(self, source_moves: Floats, sweeps: int, moves: Floats | None = None) -> Floats:
        """Least squares on positions and normals. Every bone takes its best rigid step at once."""
        moves = self.start(source_moves) if moves is None else moves
        goals, bodies = self.goals(source_moves), Bodies(self.moments)
        steps = np.zeros((*moves.shape[:2], 2, 3))
        for sweep in range(sweeps):
            steps = bodies.wanted(moves, self.pulls(goals, moves)) + steps * _MOMENTUM * (sweep > 1)
            moves = bodies.moved(moves, steps)
        return moves
