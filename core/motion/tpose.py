"""Finds a humanoid's up, forward, floor and T-pose, whatever its rest pose.

Everything here is in the skeleton's own space. Its limbs must be unbroken chains.
"""

from dataclasses import dataclass

import numpy as np

from ..errors import NotHumanoidError
from . import quaternions, transforms
from .arrays import FORWARD, LEFT, UP, Bools, Floats, across, cross, dot, length, unit
from .bone_map import LIMBS, BoneMap
from .bone_names import SIDES, BoneNames
from .kinematics import from_world, to_world
from .model import Clip, Skeleton

_UPRIGHT = np.cos(np.radians(50))  # between each leg and the spine; a fox has about 90 degrees
_SPLAYED = np.cos(np.radians(15))  # no one stands like this: the legs were swung out, feet and all
_ANKLE_HEIGHT = 0.09  # of a person's leg


@dataclass(frozen=True)
class TPose:
    """The pose, and the body's space: it stands on the origin, Z up, facing -Y."""

    pose: Clip
    to_body: Floats  # (4, 4), from the skeleton's space
    hover: float  # of its feet above the floor; only a pose that was given may have any


def find_tpose(
    skeleton: Skeleton, bones: BoneMap, samples: Clip, scene_origin: Floats, given: Clip | None
) -> TPose:
    """Start from the rest pose, or from the clips where that is no human pose, and straighten."""
    rest, posed = to_world(skeleton, given or skeleton.rest), to_world(skeleton, samples)
    upright = _is_upright(bones, posed)
    if _is_on_all_fours(skeleton, bones, rest[0]):
        raise NotHumanoidError("This is not a humanoid: it stands on four legs")
    if _is_upright(bones, rest)[0] and _is_symmetric(bones, rest[0]):
        start, frame = rest[0], _snapped(_body_axes(bones, rest)[0])
    elif upright.mean() > 0.25:
        start, frame = _typical_stance(skeleton, bones, posed[upright])
    else:
        raise NotHumanoidError("This is not a humanoid: it does not stand upright on two legs")
    to_body = np.eye(4)
    to_body[:3, :3] = frame.T
    start = to_body @ start
    world = start.copy() if given else _straightened(skeleton, bones, start)
    floor = _stand(bones, world, to_body @ posed[upright], float(frame[:, 2] @ scene_origin))
    hover = float((start - world)[bones["hips"], 2, 3])
    if given and abs(hover) < 0.25 * length(np.ptp(transforms.positions(start), axis=0)[1:]):
        world = start  # the file's motion sets out from there
    else:
        hover = 0.0
    pose = from_world(skeleton, (to_body.T @ world)[None])
    to_body[:3, 3] = -np.append(world[bones["hips"], :2, 3], floor)
    return TPose(pose, to_body, hover)


def _joints(bones: BoneMap, world: Floats, part: str) -> Floats:
    """(..., 2, 3): the left and the right."""
    return transforms.positions(world)[..., [bones[f"{side}_{part}"] for side in SIDES], :]


def _spine(bones: BoneMap, world: Floats) -> Floats:
    return unit(world[..., bones["head"], :3, 3] - _joints(bones, world, "thigh").mean(axis=-2))


def _is_upright(bones: BoneMap, world: Floats) -> Bools:
    legs = unit(_joints(bones, world, "thigh") - _joints(bones, world, "foot"))
    return (dot(legs, _spine(bones, world)[:, None]) > _UPRIGHT).all(axis=(1, 2))


def _is_on_all_fours(skeleton: Skeleton, bones: BoneMap, world: Floats) -> bool:
    """All limbs point one way, to their very tips, and the spine lies across it."""
    at, pointing = transforms.positions(world), []
    for upper, _, _ in LIMBS:
        below = at[skeleton.descendants(bones[upper])] - at[bones[upper]]
        pointing.append(unit(below[length(below).argmax()]))
    arms, legs = unit(np.reshape(pointing, (2, 2, 3)).sum(axis=1))
    return bool(arms @ legs > _UPRIGHT > abs(unit(arms + legs) @ _spine(bones, world)))


def _is_symmetric(bones: BoneMap, world: Floats) -> bool:
    hips, shoulders = (_joints(bones, world, part) for part in ("thigh", "upper_arm"))
    return bool(unit(hips[0] - hips[1]) @ unit(shoulders[0] - shoulders[1]) > _UPRIGHT)


def _body_axes(bones: BoneMap, world: Floats) -> Floats:
    """(frames, 3, 3): columns to the left, to the back and up."""
    sides = _joints(bones, world, "thigh") + _joints(bones, world, "upper_arm")
    up = world[:, bones["head"], :3, 3] - _joints(bones, world, "foot").mean(axis=1)
    return transforms.axes(cross(up, sides[:, 0] - sides[:, 1]), up)


def _nearest_axis(direction: Floats) -> Floats:
    """The axis of the skeleton's space, where one is near: bodies lean, floors do not."""
    axis = np.where(np.abs(direction) == np.abs(direction).max(), np.sign(direction), 0)
    return unit(axis if unit(direction) @ axis > np.cos(np.radians(20)) else direction)


def _snapped(frame: Floats) -> Floats:
    up = _nearest_axis(frame[:, 2])
    return transforms.axes(across(_nearest_axis(frame[:, 1]), up), up)


def _typical_stance(skeleton: Skeleton, bones: BoneMap, posed: Floats) -> tuple[Floats, Floats]:
    """The mean of upright poses, all turned to face one way, and that way's axes."""
    body = _body_axes(bones, posed)
    up = _nearest_axis(body[..., 2].mean(axis=0))
    frame = transforms.axes(across(-FORWARD if abs(up[1]) < 0.7 else -UP, up), up)
    facing = np.tile(np.eye(4), (len(posed), 1, 1, 1))
    facing[:, 0, :3, :3] = frame @ transforms.axes(across(body[..., 1], up), up).mT
    turned = facing @ posed
    clip = from_world(skeleton, turned)
    parts = clip.translations.mean(0), quaternions.mean(clip.rotations), clip.scales.mean(0)
    stance = to_world(skeleton, Clip(parts[0][None], parts[1][None], parts[2][None]))[0]
    stance[:, :3, 3] -= across(stance[bones["hips"], :3, 3], up)
    for side in SIDES:  # a foot is flat when it is lowest
        foot = bones[f"{side}_foot"]
        lowest = np.argsort(turned[:, foot, :3, 3] @ up)[: len(turned) // 4 + 1]
        flat = quaternions.mean(transforms.decompose(turned[lowest, foot])[1])
        now = transforms.decompose(stance[foot])[1]
        _turn(skeleton, stance, foot, quaternions.multiply(flat, quaternions.inverse(now)))
    return stance, frame


def _turn(skeleton: Skeleton, world: Floats, bone: int, rotation: Floats) -> None:
    """Rotate a bone about its head, with all that it carries."""
    pivot = world[bone, :3, 3]
    carried = [bone, *skeleton.descendants(bone)]
    move = transforms.compose(pivot - quaternions.rotate(rotation, pivot), rotation)
    world[carried] = move @ world[carried]


def _straightened(skeleton: Skeleton, bones: BoneMap, start: Floats) -> Floats:
    """Arms out with the palms down, legs straight down with the feet as flat as they were."""
    world = start.copy()
    at = transforms.positions(world)
    for parts, direction in zip(LIMBS, (LEFT, -LEFT, -UP, -UP), strict=True):
        upper, lower, end = (bones[part] for part in parts)
        standing = unit(at[upper] - at[end]) @ UP > _SPLAYED
        for bone, child in ((upper, lower), (lower, end)):
            _turn(skeleton, world, bone, quaternions.between(at[child] - at[bone], direction))
        if not direction[2]:
            _flatten_hand(skeleton, world, end, direction)
        elif standing:
            was, now = (transforms.orientations(each[end]) for each in (start, world))
            _turn(skeleton, world, end, quaternions.from_matrix(was @ now.T))
    return world


def _flatten_hand(skeleton: Skeleton, world: Floats, hand: int, outward: Floats) -> None:
    """Lay the knuckles level, where named fingers show which way the palm faces."""
    names = BoneNames(skeleton)
    parent = int(skeleton.parents[hand])
    wrist = hand if skeleton.children(hand) else parent  # with no hand bone, the forearm has them
    fingers = skeleton.descendants(wrist)
    index, outer = names.first(fingers, "index"), names.first(fingers, "pinky|little|ring")
    if index is not None and outer is not None:
        knuckles = across(world[index, :3, 3] - world[outer, :3, 3], outward)
        if length(knuckles) > 0.01 * length(world[hand, :3, 3] - world[parent, :3, 3]):
            angle = np.arctan2(cross(knuckles, FORWARD) @ outward, knuckles @ FORWARD)
            _turn(skeleton, world, wrist, quaternions.about(outward, angle))


def _stand(bones: BoneMap, world: Floats, posed: Floats, scene_floor: float) -> float:
    """Move the pose to stand where the clips stand, and give the floor's height."""
    feet = _joints(bones, world, "foot")
    leg = length(_joints(bones, world, "thigh") - feet).mean()
    ankle = feet[:, 2].mean()
    lowest = _joints(bones, posed, "foot")[..., 2].min(axis=1)
    planted = np.percentile(lowest, 25) if len(lowest) else ankle
    if abs(planted - ankle) > 0.15 * leg:  # the rest pose is not where the character performs
        world[:, :2, 3] -= world[bones["hips"], :2, 3]
    world[:, 2, 3] += planted - ankle
    has_toes = all(f"{side}_toe" in bones for side in SIDES)
    sole = min(planted, _joints(bones, world, "toe")[:, 2].mean()) if has_toes else planted
    for floor in (0.0, scene_floor):
        if -0.05 < (sole - floor) / leg < (0.15 if has_toes else 0.5):
            return floor
    return float(min(planted - _ANKLE_HEIGHT * leg, sole))
