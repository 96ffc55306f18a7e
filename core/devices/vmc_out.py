"""Sends a body as VMC root and bone messages, for an avatar that rests in a T-pose."""

import struct
import time

import numpy as np

from ..motion import quaternions, transforms
from ..motion.arrays import apply
from ..motion.fingers import named_fingers
from ..motion.humanoid import Humanoid
from ..motion.kinematics import to_world
from ..motion.model import Clip
from . import osc
from .udp import Sender
from .unity_body import ARM, KNUCKLES, LEG, PARENTS, SIDES, TO_UNITY

_LIMB_PARTS = ("clavicle", "upper_arm", "forearm", "hand", "thigh", "shin", "foot", "toe")
_IN_A_BUNDLE = 15  # so that a packet fits a network's frame


def unity_bones(body: Humanoid) -> dict[str, int]:
    """The body's bone for each of Unity's that it has."""
    spine = body.frame.lineage(body.bones["chest"])
    bones = {"Hips": 0, "Spine": spine[1], "Head": body.bones["head"]}
    if len(spine) > 2:  # many avatars have no UpperChest, and would lose its turn
        bones["Chest"] = spine[-1]
    if "neck" in body.bones:
        bones["Neck"] = body.bones["neck"]
    for side in SIDES:
        for name, part in zip(ARM + LEG, _LIMB_PARTS, strict=True):
            if (bone := body.bones.get(f"{side.lower()}_{part}")) is not None:
                bones[side + name] = bone
        for finger, chain in named_fingers(body, side.lower()).items():
            names = (side + finger.title() + knuckle for knuckle in KNUCKLES)
            bones |= dict(zip(names, chain, strict=False))
    return bones


class VMCSender:
    def __init__(self, body: Humanoid, host: str, port: int) -> None:
        bones = unity_bones(body)
        self._body, self._bones = body, list(bones.values())
        self._parents = [list(bones).index(_parent(name, bones)) for name in list(bones)[1:]]
        self._axes = transforms.orientations(body.tpose[self._bones]).mT
        self._heads = [osc.padded("/VMC/Ext/Bone/Pos", ",sfffffff", name) for name in bones]
        self._sender, self._start = Sender(host, port), time.monotonic()

    def send(self, pose: Clip) -> None:
        """`pose` is one frame on the body's skeleton."""
        world = to_world(self._body.skeleton, pose)[0, self._bones]
        turns = TO_UNITY @ transforms.orientations(world) @ self._axes @ TO_UNITY.T
        places = transforms.positions(world) @ TO_UNITY.T
        root = places[0] * (1, 0, 1)
        above = turns[self._parents].mT
        turns[1:], places[1:] = above @ turns[1:], apply(above, places[1:] - places[self._parents])
        places[0] -= root
        poses = np.hstack([places, quaternions.from_matrix(turns)[:, [1, 2, 3, 0]]]).astype(">f4")
        messages = [
            osc.padded("/VMC/Ext/OK", ",i") + struct.pack(">i", 1),
            osc.padded("/VMC/Ext/T", ",f") + struct.pack(">f", time.monotonic() - self._start),
            osc.padded("/VMC/Ext/Root/Pos", ",sfffffff", "root")
            + struct.pack(">7f", *root, 0, 0, 0, 1),
            *(head + each.tobytes() for head, each in zip(self._heads, poses, strict=True)),
        ]
        for first in range(0, len(messages), _IN_A_BUNDLE):
            self._sender.send(osc.bundle(messages[first : first + _IN_A_BUNDLE]))

    def close(self) -> None:
        self._sender.close()


def _parent(name: str, present: dict[str, int]) -> str:
    return PARENTS[name] if PARENTS[name] in present else _parent(PARENTS[name], present)
