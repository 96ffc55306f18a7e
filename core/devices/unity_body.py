"""Unity's humanoid bones, by which VMC sends a body."""

from collections.abc import Mapping

import numpy as np

from ..motion import quaternions, transforms
from ..motion.arrays import Floats, length
from ..motion.mounts import STANDARD_AXES, STANDARD_MOUNTS

SIDES = ("Left", "Right")
FINGERS = ("Thumb", "Index", "Middle", "Ring", "Little")
KNUCKLES = ("Proximal", "Intermediate", "Distal")
ARM, LEG = ("Shoulder", "UpperArm", "LowerArm", "Hand"), ("UpperLeg", "LowerLeg", "Foot", "Toes")
TRUNK = ("root", "Hips", "Spine", "Chest", "UpperChest", "Neck", "Head")
# Unity's axes, with an avatar that faces +Z, from ours, with one that faces -Y.
TO_UNITY = np.array([[-1.0, 0, 0], [0, 0, 1], [0, -1, 0]])

_CHAINS = [
    TRUNK,
    *(("UpperChest", *(side + bone for bone in ARM)) for side in SIDES),
    *(("Hips", *(side + bone for bone in LEG)) for side in SIDES),
    *(
        (f"{side}Hand", *(side + finger + knuckle for knuckle in KNUCKLES))
        for side in SIDES
        for finger in FINGERS
    ),
]
PARENTS = {chain[at]: chain[at - 1] for chain in _CHAINS for at in range(1, len(chain))}
_TRACKED = (  # in the order of the roles
    *("Head", "LeftHand", "RightHand", "Hips", "LeftFoot", "RightFoot", "UpperChest"),
    *("LeftLowerArm", "RightLowerArm", "LeftLowerLeg", "RightLowerLeg"),
)
_BODY = ["root", *(bone for chain in _CHAINS[:5] for bone in chain[1:])]
_NO_MOVE = (0.0, 0, 0, 0, 0, 0, 1)
_MOUNTS = np.tile(np.eye(4), (len(_TRACKED), 1, 1))
_MOUNTS[:3] = transforms.compose(STANDARD_MOUNTS, STANDARD_AXES)


def trackers_on(bones: Mapping[str, tuple[float, ...]]) -> tuple[Floats, Floats]:
    """Positions and rotations, for every role, of trackers worn by an avatar in this pose.

    `bones` holds local positions and xyzw quaternions. An avatar may lack some, such as UpperChest.
    """
    poses = np.array([bones.get(name, _NO_MOVE) for name in _BODY])
    local = transforms.compose(poses[:, :3], poses[:, [6, 3, 4, 5]] / length(poses[:, None, 3:]))
    local[:, :3] = TO_UNITY.T @ local[:, :3]
    local[..., :3] @= TO_UNITY
    world = {"root": local[0]}
    for name, matrix in zip(_BODY[1:], local[1:], strict=True):
        world[name] = world[PARENTS[name]] @ matrix
    worn = np.array([world[name] for name in _TRACKED]) @ _MOUNTS
    gaps = np.array([[0 if name in bones or name == "UpperChest" else np.nan] for name in _TRACKED])
    return transforms.positions(worn) + gaps, quaternions.from_matrix(worn[:, :3, :3]) + gaps
