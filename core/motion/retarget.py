"""Carries a clip from one humanoid to another, of other bones and proportions."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from . import quaternions, transforms
from .arrays import UP, Floats, Ints, apply, length
from .bone_map import LIMBS
from .fingers import copy_fingers
from .humanoid import Humanoid
from .ik import Limbs
from .model import Clip
from .posture import Posture


def retarget(clip: Clip, source: Humanoid, target: Humanoid) -> Clip:
    """Both clips are on their humanoid's `skeleton`.

    Bones turn as their counterparts do. Travel and the paths of the feet scale with the legs, and
    IK puts the feet on those paths, so a foot that was planted stays planted.
    """
    theirs = source.posture(clip)
    posture, result = target.still(len(clip))
    posture.turns[:] = _turns(theirs, source, target)
    scale = target.leg_length / source.leg_length
    their_limbs, limbs = Limbs(source), Limbs(target, wrist_twist=0)
    their_joints = source.joints(theirs)
    their_soles, soles = source.soles, target.soles

    # The thighs, not the hips bone, which rigs put at any height.
    thighs = their_joints[:, their_limbs.bones[2:, 0]].mean(axis=1)
    lift = (soles[:, 0, 2].mean() - scale * their_soles[:, 0, 2].mean()) * UP
    posture.offsets[:, 0] += (
        thighs * scale + lift - target.joints(posture)[:, limbs.bones[2:, 0]].mean(axis=1)
    )
    joints = target.joints(posture)

    # A foot rolls over its ball, so that is the point whose path is kept.
    turns = posture.turns[:, limbs.bones[:, 2]]
    their_balls = their_joints[:, their_limbs.bones[2:, 2]] + apply(
        turns[:, 2:], their_soles[:, 1] - their_soles[:, 0]
    )
    stance = (soles[:, 1] - scale * their_soles[:, 1]) * (1, 1, 0)
    stance[:, 1] -= (_thighs(target) - scale * _thighs(source))[1]
    levelled = transforms.yawed(transforms.yaw_of(turns[:, 2:]))
    balls = (
        (their_balls - their_soles[:, 1] * UP) * scale + soles[:, 1] * UP + apply(levelled, stance)
    )
    goals = joints[:, limbs.bones[:, 2]]
    goals[:, 2:] = balls - apply(turns[:, 2:], soles[:, 1] - soles[:, 0])

    # Where a leg would fall short, the body comes down to it.
    legs = joints[:, limbs.bones[2:, 0]] - goals[:, 2:]
    longest = length(np.diff(joints[:, limbs.bones[2:]], axis=2)).sum(axis=2)
    heights = np.sqrt(np.maximum(longest**2 - length(legs[..., :2]) ** 2, 0))
    drop = np.clip((legs[..., 2] - heights).max(axis=1), 0, 0.1 * target.leg_length)
    posture.offsets[:, 0, 2] -= drop
    goals[:, :2, 2] -= drop[:, None]
    limbs.reach(posture, joints - drop[:, None, None] * UP, goals, turns)
    copy_fingers(clip, source, result, target)
    return replace(target.pose(posture, result), rate=clip.rate, name=clip.name)


def _thighs(body: Humanoid) -> Floats:
    return (body.joint("left_thigh") + body.joint("right_thigh")) / 2


def _turns(theirs: Posture, source: Humanoid, target: Humanoid) -> Floats:
    """The turn of each of the target's bones. One with no counterpart follows its parent."""
    turns = np.full((len(theirs), len(target.frame), 3, 3), np.nan)
    for part in target.bones.keys() & source.bones.keys():
        turns[:, target.bones[part]] = theirs.turns[:, source.bones[part]]
    for limb in LIMBS:  # one T-pose may droop where the other does not
        for part, below in pairwise(limb):
            mine, other = (body.joint(below) - body.joint(part) for body in (target, source))
            turns[:, target.bones[part]] @= quaternions.to_matrix(quaternions.between(mine, other))
    for lower, upper in (("hips", "chest"), ("chest", "head")):
        (bones, places), (others, marks) = (_chain(body, lower, upper) for body in (target, source))
        at = np.interp(places[1:-1], marks, np.arange(len(others)))
        before, after = (
            quaternions.from_matrix(theirs.turns[:, others[each.astype(int)]])
            for each in (np.floor(at), np.ceil(at))
        )
        turns[:, bones[1:-1]] = quaternions.to_matrix(
            quaternions.slerp(before, after, at[:, None] % 1)
        )
    for bones, parents in target.frame.levels[1:]:
        missing = np.isnan(turns[0, bones, 0, 0])
        turns[:, bones[missing]] = turns[:, parents[missing]]
    return turns


def _chain(body: Humanoid, lower: str, upper: str) -> tuple[Ints, Floats]:
    """The bones from one part to another, and each one's share of the way."""
    lineage = body.frame.lineage(body.bones[upper])
    bones = np.array(lineage[lineage.index(body.bones[lower]) :])
    way = np.append(0, np.cumsum(length(np.diff(body.tpose[bones, :3, 3], axis=0)) + 1e-6))
    return bones, way / way[-1]
