"""Which bone plays which part of a humanoid: by names, and by structure where names fail."""

from collections.abc import Mapping

import numpy as np

from ..errors import NotHumanoidError, RigError
from .arrays import FORWARD, Floats, cross, length
from .bone_names import SIDES, BoneNames, Limb
from .bone_structure import crown, mirrored_limbs
from .kinematics import heads
from .model import Clip, Skeleton

type BoneMap = dict[str, int]

LIMBS = tuple(
    (f"{side}_{upper}", f"{side}_{lower}", f"{side}_{end}")
    for upper, lower, end in (("upper_arm", "forearm", "hand"), ("thigh", "shin", "foot"))
    for side in SIDES
)
_SIDED = ("clavicle", "upper_arm", "forearm", "hand", "thigh", "shin", "foot", "toe")
PARTS = ("hips", "chest", "neck", "head", *(f"{side}_{part}" for side in SIDES for part in _SIDED))
OPTIONAL_PARTS = {"neck"} | {f"{s}_{part}" for s in SIDES for part in ("clavicle", "hand", "toe")}


def find_bone_map(skeleton: Skeleton, samples: Clip) -> BoneMap:
    """Map a skeleton. `samples` are some of the poses that its clips hold."""
    names = BoneNames(skeleton)
    rest, posed = heads(skeleton, skeleton.rest)[0], heads(skeleton, samples)
    named = [names.limb(side, kind) for kind in ("arm", "leg") for side in SIDES]
    limbs = [limb for limb in named if limb]
    if len(limbs) < len(LIMBS):
        limbs = _limbs_by_shape(skeleton, names, rest, posed)
    found = _torso(skeleton, names, limbs, np.concatenate([rest[None], posed]))
    for limb, parts in zip(limbs, LIMBS, strict=True):
        found |= dict(zip(parts, (limb.upper, limb.lower, limb.end), strict=True))
    shoulders = skeleton.fork(limbs[0].upper, limbs[1].upper)
    for side, arm, leg in zip(SIDES, limbs[:2], limbs[2:], strict=True):
        found[f"{side}_clavicle"] = _first_between(skeleton, shoulders, arm.upper)
        found[f"{side}_toe"] = _toe(skeleton, names, leg)
    return {part: bone for part in PARTS if (bone := found[part]) is not None}


def checked_bone_map(skeleton: Skeleton, chosen: Mapping[str, str]) -> BoneMap:
    """A map from the user's bone names, if it is whole and its bones hang together."""
    bones = {}
    for part in PARTS:
        name = chosen.get(part, "")
        if name in skeleton.names:
            bones[part] = skeleton.names.index(name)
        elif name or part not in OPTIONAL_PARTS:
            fault = f'names "{name}", which is not a bone' if name else "is empty"
            raise RigError(f"{part_label(part)} in the bone map {fault}. Pick a bone for it")
    links = [("hips", "chest"), ("chest", "head"), *(limb[:2] for limb in LIMBS)]
    links += [("hips", upper) for upper, _, _ in LIMBS]
    for above, below in links:
        if bones[above] not in skeleton.lineage(bones[below])[:-1]:
            raise RigError(
                f'{part_label(below)} ("{skeleton.names[bones[below]]}") does not hang under '
                f'{part_label(above)} ("{skeleton.names[bones[above]]}"). Correct the bone map'
            )
    for part, bone in bones.items():
        if list(bones.values()).count(bone) > 1:
            raise RigError(
                f'"{chosen[part]}" is in the bone map twice. Give each part its own bone'
            )
    return bones


def part_label(part: str) -> str:
    return part.replace("_", " ").title()


def _limbs_by_shape(
    skeleton: Skeleton, names: BoneNames, rest: Floats, posed: Floats
) -> list[Limb]:
    pairs = mirrored_limbs(skeleton, rest)
    if len(pairs) < 2:
        raise NotHumanoidError(
            "This is not a humanoid: it has no two arms and two legs that can be told by name or "
            "shape. If it is one, fill in the bone map"
        )
    legs, arms = pairs
    up = posed[:, arms[0].upper] + posed[:, arms[1].upper]
    up -= posed[:, legs[0].upper] + posed[:, legs[1].upper]
    ahead = np.zeros_like(up) + FORWARD * 1e-6  # where nothing tells, as Blender has it
    for leg in legs:  # knees and toes point forward
        ahead += 2 * posed[:, leg.lower] - posed[:, leg.upper] - posed[:, leg.end]
        if (toe := _toe(skeleton, names, leg)) is not None:
            ahead += posed[:, toe] - posed[:, leg.end]
    leftward = cross(up, ahead)

    def left_first(pair: tuple[Limb, Limb]) -> list[Limb]:
        a, b = pair
        if {names.sides[a.upper], names.sides[b.upper]} == set(SIDES):
            return [a, b] if names.sides[a.upper] == "left" else [b, a]
        return [a, b] if np.vdot(posed[:, a.upper] - posed[:, b.upper], leftward) > 0 else [b, a]

    return left_first(arms) + left_first(legs)


def _torso(
    skeleton: Skeleton, names: BoneNames, limbs: list[Limb], poses: Floats
) -> dict[str, int | None]:
    shoulders = skeleton.fork(limbs[0].upper, limbs[1].upper)
    hips = skeleton.fork(*(limb.upper for limb in limbs))
    if hips < 0 or hips == shoulders:
        raise NotHumanoidError(
            "This is not a humanoid: no spine joins its arms to its legs. If it is one, fill in "
            "the bone map"
        )
    middle = [bone for bone in skeleton.descendants(shoulders) if not names.sides[bone]]
    head = names.first(middle, "head")
    if head is None:
        head = crown(skeleton, poses[0], shoulders, limbs)
    if head is None:
        raise NotHumanoidError("This is not a humanoid: it has no head bone above the shoulders")
    chest = shoulders
    while names.says(chest, "neck") and skeleton.parents[chest] != hips:
        chest = int(skeleton.parents[chest])
    # A pelvis may sit above the bone where the thighs fork. Unlike a root, it never leaves them.
    leg = limbs[2]
    near = 0.7 * length(poses[0, leg.upper] - poses[0, leg.lower])
    for above in skeleton.lineage(hips)[-2::-1]:
        if names.says(hips, "hip|pelvis") or length(poses[:, above] - poses[:, hips]).max() > near:
            break
        hips = above
    neck = _first_between(skeleton, chest, head)
    return {"hips": hips, "chest": chest, "neck": neck, "head": head}


def _first_between(skeleton: Skeleton, above: int, below: int) -> int | None:
    chain = skeleton.lineage(below)
    return next(iter(chain[chain.index(above) + 1 : -1]), None)


def _toe(skeleton: Skeleton, names: BoneNames, leg: Limb) -> int | None:
    children = [] if leg.end is None else skeleton.children(leg.end)
    toe = names.first(children, "toe|ball")
    if toe is None and len(children) == 1 and not names.says(children[0], "heel"):
        return children[0]
    return toe
