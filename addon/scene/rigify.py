"""A generated Rigify human: the plain body inside it, and the controls that pose that body."""

import re
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from ...core.motion import transforms
from ...core.motion.bone_map import LIMBS, BoneMap
from ...core.motion.humanoid import Humanoid
from ...core.motion.kinematics import from_world, to_world
from ...core.motion.model import Clip, Skeleton
from .controls import Wiring
from .rig import Rig

_TRUNK = ("root", "DEF-spine", "DEF-spine.001", "DEF-spine.002", "DEF-spine.003", "neck", "head")
_TRUNK_CONTROLS = {
    **{"root": 0, "spine_fk": 1, "torso": 2, "spine_fk.002": 3, "spine_fk.003": 4},
    **{"neck": 5, "head": 6},
}
_ARM, _LEG = ("shoulder", "upper_arm", "forearm", "hand"), ("thigh", "shin", "foot", "toe")
_FINGERS = ("thumb", "f_index", "f_middle", "f_ring", "f_pinky")
_SIDES = {"left": "L", "right": "R"}
_SWITCHES = {"FK_limb_follow": 0, "IK_Stretch": 0, "pole_vector": 1, "IK_parent": 1}
_SWITCHES |= {"pole_parent": 1, "neck_follow": 1, "head_follow": 1, "torso_parent": 1}
_HELPS_THE_BODY = re.compile(
    r"hips|chest|(tweak_)?spine.*|.*_(tweak|ik|master)\.[LR].*|palm\.[LR]|(f_|thumb).*"
)


def is_rigify(rig: Rig) -> bool:
    limbs = (f"ORG-{bone}.{side}" for bone in (*_ARM, *_LEG[:3]) for side in _SIDES.values())
    return {*_TRUNK, *_TRUNK_CONTROLS, *limbs} <= set(rig.skeleton.names)


class RigifyBody(Humanoid):
    """Its `rig` is the few bones that the mesh follows, as one skeleton that does not stretch."""

    def __init__(self, rig: Rig, samples: Clip) -> None:
        self._whole = whole = rig.skeleton
        chains: list[tuple[str, ...]] = [_TRUNK]
        for side in _SIDES.values():
            chains.append((_TRUNK[4], *(f"ORG-{bone}.{side}" for bone in _ARM)))
            chains.append((_TRUNK[1], *(f"ORG-{bone}.{side}" for bone in _LEG)))
            chains += [
                (f"ORG-hand.{side}", *(f"ORG-{finger}.0{joint}.{side}" for joint in "123"))
                for finger in _FINGERS
            ]
        above = {_TRUNK[0]: ""}
        for chain in chains:
            for parent, bone in pairwise(chain):
                if bone in whole.names and parent in above:
                    above[bone] = parent
        names = tuple(above)
        self._bones = np.array([whole.names.index(name) for name in names])
        parents = np.array([names.index(each) if each else -1 for each in above.values()])
        loose = np.zeros(len(names), dtype=bool)
        plain = Skeleton(
            names, parents, whole.rest, whole.lengths[self._bones], loose, whole.placement
        )
        self._plain = replace(
            plain, rest=from_world(plain, to_world(whole, whole.rest)[:, self._bones])
        )
        super().__init__(self._plain, _bone_map(names), self._within(samples))

    def _within(self, clip: Clip) -> Clip:
        needed = self._whole.carrying(self._bones)
        world = to_world(self._whole.subset(needed), clip[:, needed])
        world = world[:, np.searchsorted(needed, self._bones)]
        world[..., :3, :3] = transforms.orientations(world)
        plain = from_world(self._plain, world, clip.rate, clip.name)
        plain.translations[:, 2:] = self._plain.rest.translations[:, 2:]
        return plain

    def adopt(self, clip: Clip) -> Clip:
        """From a clip of all the rig's bones, or of `rig`."""
        whole = clip.rotations.shape[1] == len(self._whole)
        return super().adopt(self._within(clip) if whole else clip)


def _bone_map(names: tuple[str, ...]) -> BoneMap:
    bones = {"hips": _TRUNK[1], "chest": _TRUNK[4], "neck": "neck", "head": "head"}
    for side, letter in _SIDES.items():
        for bone in (*_ARM, *_LEG):
            bones[f"{side}_{bone.replace('shoulder', 'clavicle')}"] = f"ORG-{bone}.{letter}"
    return {part: names.index(name) for part, name in bones.items() if name in names}


def wire(rig: Rig, body: RigifyBody, *, ik: bool) -> Wiring:
    """Both sets of limb controls are posed, so that the animator can switch without a jump."""
    names, plain = rig.skeleton.names, body.rig.names
    carriers = dict(_TRUNK_CONTROLS)
    for bone, name in enumerate(plain[len(_TRUNK) :], len(_TRUNK)):
        stem, _, side = name.removeprefix("ORG-").rpartition(".")
        kinds = ("", "_fk", "_ik") if stem in ("hand", "foot", "toe") else ("", "_fk")
        carriers |= {f"{stem}{kind}.{side}": bone for kind in kinds}
    wiring = Wiring({names.index(name): bone for name, bone in carriers.items() if name in names})
    for limb in LIMBS:
        bones = [body.bone_map[part] for part in limb]
        stem, _, side = plain[bones[0]].removeprefix("ORG-").rpartition(".")
        if (pole := f"{stem}_ik_target.{side}") in names:
            wiring.poles[names.index(pole)] = bones
            wiring.squashed += [names.index(f"{stem}_ik.{side}")] * ik
    stems = {name[4:]: bone for bone, name in enumerate(plain)}
    posed: Any
    for bone, posed in enumerate(rig.armature.pose.bones):
        if posed.name[:4] in ("ORG-", "DEF-") and posed.name[4:] in stems:
            wiring.stand_ins[bone] = stems[posed.name[4:]]
        elif posed.name.startswith("MCH-") and posed.parent is None:  # the switches pick the root
            wiring.stand_ins[bone] = 0
        elif _HELPS_THE_BODY.fullmatch(posed.name) and posed.name[:4] not in ("MCH-", "VIS_"):
            wiring.idle += [bone] * (bone not in wiring.carriers)
        for switch, value in (_SWITCHES | {"IK_FK": int(not ik)}).items():
            if switch in posed:
                wiring.switches[posed.name, switch] = posed[switch].__class__(value)
    return wiring
