"""Forward kinematics and its inverse: between a clip and (frames, bones, 4, 4) world matrices."""

import numpy as np

from . import transforms
from .arrays import Floats, Ints
from .model import Clip, Skeleton


def to_world(skeleton: Skeleton, clip: Clip) -> Floats:
    world = clip.matrices()
    (roots, _), *lower = skeleton.levels
    world[:, roots] = skeleton.placement @ world[:, roots]
    for bones, parents in lower:
        world[:, bones] = world.take(parents, axis=1) @ world.take(bones, axis=1)
    return world


def from_world(skeleton: Skeleton, world: Floats, rate: float = 30.0, name: str = "") -> Clip:
    """The clip with these heads and tails.

    A clip holds no shear, so each bone is placed in its parent as rebuilt, not as given.
    """
    shape = world.shape[:2]
    clip = Clip(np.empty((*shape, 3)), np.empty((*shape, 4)), np.empty((*shape, 3)), rate, name)
    rebuilt = np.empty((shape[0], shape[1] + 1, 4, 4))
    rebuilt[:, -1] = skeleton.placement
    for bones, parents in skeleton.levels:
        level = Clip.of_matrices(transforms.relative(rebuilt[:, parents], world[:, bones]))
        clip.put(bones, level)
        rebuilt[:, bones] = rebuilt[:, parents] @ level.matrices()
    return clip


def heads(skeleton: Skeleton, clip: Clip) -> Floats:
    return transforms.positions(to_world(skeleton, clip))


def tails(skeleton: Skeleton, world: Floats) -> Floats:
    return transforms.positions(world) + world[..., :3, 1] * skeleton.lengths[:, None]


class Regraft:
    """Carries clips to a skeleton with the same bones in another order or under other parents.

    Every bone stays where it is in the world. `origins` gives each target bone's source bone, or
    -1 for a new leaf, which stays at rest.
    """

    def __init__(self, source: Skeleton, target: Skeleton, origins: Ints) -> None:
        self._origins, self._placement = origins, target.placement
        self._new = np.flatnonzero(origins < 0)
        self._new_rest = target.rest[:, self._new]
        wanted_parents = np.append(origins, -1)[target.parents]
        differs = (wanted_parents != source.parents[origins]) | (wanted_parents < 0)
        self._moved = np.flatnonzero(differs & (origins >= 0))
        bones, parents = origins[self._moved], wanted_parents[self._moved]
        self._needed = source.carrying([*bones, *parents])
        self._source = source.subset(self._needed)
        self._bones = np.searchsorted(self._needed, bones)
        self._parents = np.searchsorted(self._needed, parents)
        self._rooted = parents < 0

    def __call__(self, clip: Clip) -> Clip:
        world = to_world(self._source, clip[:, self._needed])
        parents = world[:, self._parents]
        parents[:, self._rooted] = self._placement
        result = clip[:, self._origins]
        moved = transforms.relative(parents, world[:, self._bones])
        result.put(self._moved, Clip.of_matrices(moved))
        if len(self._new):
            result.put(self._new, self._new_rest)
        return result
