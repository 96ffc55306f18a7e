"""Refits a level by its joints alone: sequential quadratic programming, on all frames at once.

The objective is the distance of every original joint, and of points that show each bone's angle.
Bone lengths are the constraints. Each step's quadratic problem is posed in joint rotations, which
leave the lengths as they are, so its solution needs no multipliers.
"""

import numpy as np

from ..motion import quaternions, transforms
from ..motion.arrays import Bools, Floats, apply, cross
from ..motion.kinematics import from_world, to_world
from ..motion.model import Clip, Skeleton
from .refit import Refit
from .rigid import torque

_STEPS = 4
_DAMPING = 0.02
_MOST_NUMBERS = 1 << 22


def solve_joints(
    refit: Refit, skeleton: Skeleton, source_moves: Floats, fleshed: Bools, bridged: Bools
) -> Clip:
    """`bridged` bones have lost their parent, and keep their rest's distance from the new one."""
    step = max(_MOST_NUMBERS // (3 * len(skeleton)) ** 2, 1)
    blocks = (source_moves[start : start + step] for start in range(0, len(source_moves), step))
    return Clip.joined([_solve(refit, skeleton, block, fleshed, bridged) for block in blocks])


def _solve(
    refit: Refit, skeleton: Skeleton, source_moves: Floats, fleshed: Bools, bridged: Bools
) -> Clip:
    count, rest = len(skeleton), to_world(skeleton, skeleton.rest)
    carries = skeleton.lineages.T
    tops = fleshed & (carries[fleshed].sum(axis=0) == 1)  # with no flesh above, they may travel
    clip = from_world(skeleton, refit.start(source_moves) @ rest)
    clip.translations[:, bridged & ~tops] = skeleton.rest.translations[:, bridged & ~tops]
    turning, sliding = np.flatnonzero(fleshed), np.flatnonzero(tops)
    owners = np.append(turning, sliding).repeat(3)
    related = carries[np.ix_(owners, owners)]
    goals, unrest = refit.goals(source_moves), np.linalg.inv(rest)
    for _ in range(_STEPS):
        world = to_world(skeleton, clip)
        moves = world @ unrest
        # Each unknown's turn, and the velocity that it gives the origin.
        twists = np.zeros((len(clip), len(owners) // 3, 3, 6))
        twists[:, : len(turning), :, :3] = twists[:, len(turning) :, :, 3:] = np.eye(3)
        twists[:, : len(turning), :, 3:] = cross(
            transforms.positions(world)[:, turning, None], np.eye(3)
        )
        pulls = refit.pulls(goals, moves)
        wrenches = np.concatenate([torque(pulls @ moves[:, :, :3].mT), pulls[..., 3]], axis=-1)
        moments = (moves @ refit.moments @ moves.mT).reshape(len(clip), count, 16)
        carried = carries[owners[::3]] * 1.0
        resistances = (twists @ _inertias(carried @ moments)).reshape(len(clip), -1, 6)
        sides = apply(twists, carried @ wrenches).reshape(len(clip), -1, 1)
        products = twists.reshape(len(clip), -1, 6) @ resistances.mT
        squares = np.where(related, products, products.mT * related.T)
        np.einsum("fii->fi", squares)[:] *= 1 + _DAMPING
        steps = np.linalg.solve(squares + 1e-12 * np.eye(len(owners)), sides).reshape(
            len(clip), -1, 3
        )

        placed = np.concatenate(
            [world, np.broadcast_to(skeleton.placement, (len(clip), 1, 4, 4))], 1
        )
        above = placed[:, skeleton.parents]
        turns = apply(transforms.orientations(above[:, turning]).mT, steps[:, : len(turning)])
        turns = quaternions.from_vector(turns.clip(-0.7, 0.7))
        clip.rotations[:, turning] = quaternions.multiply(turns, clip.rotations[:, turning])
        clip.translations[:, sliding] += apply(
            np.linalg.pinv(above[:, sliding][..., :3, :3]), steps[:, len(turning) :]
        )
    return clip


def _inertias(moments: Floats) -> Floats:
    """6x6, about the origin, from flat 4x4 moments."""
    moments = moments.reshape(*moments.shape[:-1], 4, 4)
    spread, inertias = moments[..., :3, :3], np.empty((*moments.shape[:-2], 6, 6))
    inertias[..., :3, :3] = (
        np.trace(spread, axis1=-2, axis2=-1)[..., None, None] * np.eye(3) - spread
    )
    inertias[..., :3, 3:] = cross(np.eye(3), moments[..., None, :3, 3])
    inertias[..., 3:, :3] = inertias[..., :3, 3:].mT
    inertias[..., 3:, 3:] = moments[..., 3:, 3:] * np.eye(3)
    return inertias
