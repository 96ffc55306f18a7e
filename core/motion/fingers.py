"""Finds a humanoid's fingers, curls them, and copies them between rigs."""

import numpy as np

from . import quaternions, transforms
from .arrays import UP, cross, length, unit
from .bone_names import SIDES, BoneNames
from .humanoid import Humanoid
from .model import Clip

_RELAXED = 0.3  # of a fist
_FIST = np.radians([75, 90, 55])  # from the knuckle out


def fingers(body: Humanoid, side: str) -> list[list[int]]:
    """Any thumb, then the fingers from index to little; each from its knuckle out."""
    skeleton, at, names = body.skeleton, transforms.positions(body.tpose), BoneNames(body.skeleton)
    hand = body.bones[f"{side}_hand"]
    wrist = hand if f"{side}_hand" in body.bone_map else int(skeleton.parents[hand])
    chains: list[list[int]] = []
    for tip in skeleton.descendants(wrist):
        chain = skeleton.lineage(tip)[len(skeleton.lineage(wrist)) :]
        chain = [bone for bone in chain if not names.says(bone, "^$|carpal|palm|inhand|base$")]
        if (
            len(chain) >= 2
            and not skeleton.children(tip)
            and chain[0] not in (c[0] for c in chains)
        ):
            chains.append(chain[:3])
    return sorted(
        chains,
        key=lambda chain: (
            length(at[chain[0]] - at[hand])
            > 0.7 * max(length(at[[c[0] for c in chains]] - at[hand])),
            at[chain[0], 1],
        ),
    )


def named_fingers(body: Humanoid, side: str) -> dict[str, list[int]]:
    chains = fingers(body, side)
    has_thumb = len(chains) >= 5 or any(
        "thumb" in body.skeleton.names[c[0]].lower() for c in chains
    )
    names = ("thumb", "index", "middle", "ring", "little")[0 if has_thumb else 1 :]
    return dict(zip(names, chains, strict=False))


def curl(body: Humanoid, clip: Clip, side: str, amount: float = _RELAXED) -> None:
    """Set one hand's fingers in the clip, from 0 for the T-pose to 1 for a fist."""
    at = transforms.positions(body.tpose)
    for name, chain in named_fingers(body, side).items():
        axis = unit(cross(at[chain[-1]] - at[chain[0]], -UP))
        axes = axis @ transforms.orientations(body.tpose[chain])  # in each bone's own space
        angles = amount * _FIST[: len(chain)] * (0.4 if name == "thumb" else 1)
        bend = quaternions.about(axes, angles)
        clip.rotations[:, chain] = quaternions.multiply(
            body.skeleton.rest.rotations[:, chain], bend
        )


def copy_fingers(clip: Clip, source: Humanoid, result: Clip, target: Humanoid) -> None:
    """Bend the result's fingers as the clip's are bent, or relax them if the source has none."""
    for side in SIDES:
        theirs, mine = fingers(source, side), fingers(target, side)
        curl(target, result, side)
        if len(theirs) < 3 or len(mine) < 3:
            continue
        for chain, index in zip(
            mine, np.linspace(0, len(theirs) - 1, len(mine)).round(), strict=True
        ):
            other, bones = map(
                list, zip(*zip(theirs[int(index)], chain, strict=False), strict=True)
            )
            bend = quaternions.multiply(
                quaternions.inverse(source.skeleton.rest.rotations[:, other]),
                clip.rotations[:, other],
            )
            across = quaternions.from_matrix(
                transforms.orientations(target.tpose[bones]).mT
                @ transforms.orientations(source.tpose[other])
            )
            bend = quaternions.multiply(
                across, quaternions.multiply(bend, quaternions.inverse(across))
            )
            result.rotations[:, bones] = quaternions.multiply(
                target.skeleton.rest.rotations[:, bones], bend
            )
