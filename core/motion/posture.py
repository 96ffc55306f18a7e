"""A humanoid's pose in the form that solvers work on, the same on every rig."""

from dataclasses import dataclass

from .arrays import Floats, Ints


@dataclass(frozen=True)
class Posture:
    """For each frame, and each bone of a `Humanoid`'s frame. Solvers change the arrays in place.

    Turns are in the world, so a posture mirrors and retargets by copying, and its joints are sums.
    """

    turns: Floats  # (frames, bones, 3, 3): the rotation since the T-pose
    offsets: Floats  # (frames, bones, 3): from the parent, unturned; for the hips, their place

    def __len__(self) -> int:
        return len(self.turns)

    def __getitem__(self, frames: slice | Ints) -> "Posture":
        return Posture(self.turns[frames], self.offsets[frames])
