"""A mapped skeleton, rearranged so that solvers see the same body on every rig."""

from dataclasses import replace

import numpy as np

from . import quaternions, transforms
from .arrays import FORWARD, UP, Complexes, Floats, Ints, apply, length, off_ground, on_ground
from .bone_map import LIMBS, BoneMap
from .bone_names import SIDES
from .kinematics import Regraft, from_world, tails, to_world
from .model import Clip, Skeleton
from .posture import Posture
from .tpose import find_tpose


class Humanoid:
    """The body of a rig.

    In `skeleton`, the hips are bone 0 and a root, every limb is one chain down to a hand or foot,
    and the T-pose stands on the origin, Z up, facing -Y. The bones that shape the body come first
    and make up `frame`; fingers, hair, props and helpers follow. `adopt` and `release` carry clips
    from the rig to `skeleton` and back.
    """

    def __init__(
        self, rig: Skeleton, bone_map: BoneMap, samples: Clip, tpose: Clip | None = None
    ) -> None:
        """`samples` are poses from the rig's clips. A `tpose` is taken as it is, not worked out."""
        self.rig, self.bone_map = rig, bone_map
        scene_origin = np.linalg.inv(rig.placement)[:3, 3]
        rig = replace(rig, placement=np.eye(4))  # the result plays wherever the object is put
        whole, bones, carriers = _unbroken(rig, bone_map)
        origins = np.where(np.arange(len(whole)) < len(rig), np.arange(len(whole)), -1)
        mend = Regraft(rig, whole, origins)
        found = find_tpose(whole, bones, mend(samples), scene_origin, tpose and mend(tpose))
        self.to_body = found.to_body

        shaping = [
            bones["hips"],
            *(b for b in whole.carrying(bones.values()) if b != bones["hips"]),
        ]
        order = np.array([*shaping, *(bone for bone in range(len(whole)) if bone not in shaping)])
        position = np.argsort(order)
        world = (found.to_body @ to_world(whole, found.pose))[:, order]
        ordered = whole.subset(order)
        self.skeleton = replace(ordered, rest=from_world(ordered, world))
        self.frame = self.skeleton.subset(np.arange(len(shaping)))
        self.bones: BoneMap = {part: int(position[bone]) for part, bone in bones.items()}
        self.tpose: Floats = world[0]  # (bones, 4, 4)
        self.hover = found.hover  # how far above the floor the T-pose's feet are
        self._axes = transforms.orientations(self.tpose[: len(shaping)])
        self._parents = self.frame.parents[1:]
        self._parent_axes = np.concatenate([[np.eye(3)], self._axes[self._parents]])
        self.lineages = self.frame.lineages * 1.0
        self.rest = self.posture(self.skeleton.rest)

        self.carriers = position[carriers]  # the bones above the hips, from the top down
        roots = np.flatnonzero(self.skeleton.parents < 0)
        self._travellers = np.setdiff1d(roots, self.carriers)
        self.has_loose_bones = len(self._travellers) > 1  # beside the hips, such as IK helpers
        placed = replace(rig, placement=found.to_body)
        self._adopt = Regraft(placed, self.skeleton, origins[order])
        self.release = Regraft(self.skeleton, placed, position[: len(rig)])

    def adopt(self, clip: Clip) -> Clip:
        """A clip of the rig, on `skeleton`. Bones above the hips hand their motion down."""
        adopted = self._adopt(clip)
        adopted.put(self.carriers, self.skeleton.rest[:, self.carriers])
        return adopted

    def posture(self, clip: Clip) -> Posture:
        world = to_world(self.frame, clip[:, : len(self.frame)])
        turns = transforms.orientations(world) @ self._axes.mT
        offsets = transforms.positions(world).copy()
        offsets[:, 1:] = apply(
            turns[:, self._parents].mT, offsets[:, 1:] - offsets[:, self._parents]
        )
        return Posture(turns, offsets)

    def joints(self, posture: Posture) -> Floats:
        """(frames, bones, 3), in the world."""
        steps = posture.offsets.copy()
        steps[:, 1:] = apply(posture.turns.take(self._parents, axis=1), steps[:, 1:])
        return self.lineages @ steps

    def pose(self, posture: Posture, clip: Clip) -> Clip:
        """Give the clip, in place, the posture's rotations and the place of its hips."""
        local = posture.turns.copy()
        local[:, 1:] = local.take(self._parents, axis=1).mT @ local[:, 1:]
        clip.rotations[:, : len(self.frame)] = quaternions.from_matrix(
            self._parent_axes.mT @ local @ self._axes
        )
        clip.translations[:, 0] = posture.offsets[:, 0]
        return clip

    def still(self, frames: int) -> tuple[Posture, Clip]:
        """The T-pose for so many frames, to build a motion on."""
        first = np.zeros(frames, dtype=int)
        return self.rest[first], self.skeleton.rest[first]

    def mirrored(self, posture: Posture) -> Posture:
        """Left for right, through the plane x = 0."""
        twins = np.arange(len(self.frame))
        for left, right in ((p, p.replace("left", "right")) for p in self.bones if "left" in p):
            if right in self.bones:
                chains = (self.frame.lineage(self.bones[part])[::-1] for part in (left, right))
                for a, b in zip(*chains, strict=False):
                    twins[a], twins[b] = b, a
        flip = np.array([-1.0, 1, 1])
        slides = (posture.offsets - self.rest.offsets)[:, twins] * flip
        return Posture(posture.turns[:, twins] * np.outer(flip, flip), self.rest.offsets + slides)

    def joint(self, part: str) -> Floats:
        """Where a part's joint is in the T-pose."""
        return self.tpose[self.bones[part], :3, 3]

    @property
    def leg_length(self) -> float:
        return float(length(self.joint("left_thigh") - self.joint("left_foot")))

    @property
    def arm_length(self) -> float:
        return float(length(self.joint("left_upper_arm") - self.joint("left_hand")))

    @property
    def soles(self) -> Floats:
        """(2, 2, 3): each side's ankle and ball of the foot, in a T-pose on the floor."""
        ankles = np.array([self.joint(f"{side}_foot") for side in SIDES])
        return np.stack([ankles, self.toes], axis=1) - self.hover * UP

    @property
    def toes(self) -> Floats:
        """(2, 3): the balls of the feet in the T-pose, guessed where there are no toe bones."""
        if all(f"{side}_toe" in self.bones for side in SIDES):
            return np.array([self.joint(f"{side}_toe") for side in SIDES])
        ankles = np.array([self.joint(f"{side}_foot") for side in SIDES])
        return ankles * (1, 1, 0.25) + 0.15 * self.leg_length * FORWARD

    def ground(self, clip: Clip) -> tuple[Complexes, Floats]:
        """The place on the floor under the hips, and their turn about the vertical."""
        rest = self.skeleton.rest.rotations[0, 0]
        turn = quaternions.multiply(clip.rotations[:, 0], quaternions.inverse(rest))
        return on_ground(clip.translations[:, 0]), 2 * np.arctan2(turn[:, 3], turn[:, 0])

    def moved(self, clip: Clip, slides: Complexes, yaws: Floats, roots: Ints | None = None) -> Clip:
        """Each pose turned about the vertical through the origin, then slid along the floor."""
        turn = quaternions.about(UP, yaws)[:, None]
        roots = self._travellers if roots is None else roots
        translations, rotations = clip.translations.copy(), clip.rotations.copy()
        turned = apply(quaternions.to_matrix(turn), translations[:, roots])
        translations[:, roots] = turned + off_ground(slides)[:, None]
        rotations[:, roots] = quaternions.multiply(turn, rotations[:, roots])
        return Clip(translations, rotations, clip.scales, clip.rate, clip.name)

    def with_root_motion(self, clip: Clip) -> Clip:
        """The same poses, with any bones above the hips kept under them."""
        places, yaws = self.ground(clip)
        rest = self.skeleton.rest[np.zeros(len(clip), dtype=int)]
        clip.put(self.carriers, self.moved(rest, places, yaws, self.carriers)[:, self.carriers])
        return clip

    def on_the_spot(self, clip: Clip) -> Clip:
        """The same poses, with the middle of the feet over the origin."""
        feet = self.joints(self.posture(clip))[:, [self.bones[f"{side}_foot"] for side in SIDES]]
        slides = on_ground(self.soles[:, 0].mean(axis=0) - feet.mean(axis=1))
        return self.moved(clip, slides, np.zeros(len(clip)))

    def centred(self, clip: Clip) -> Clip:
        """Each pose over the origin, facing forward."""
        places, yaws = self.ground(clip)
        return self.moved(clip, -places * np.exp(-1j * yaws), -yaws)


def _unbroken(rig: Skeleton, bone_map: BoneMap) -> tuple[Skeleton, BoneMap, Ints]:
    """The rig with its limbs made whole and the hips as a root, its map, and the bones above."""
    bones, names, parents = dict(bone_map), list(rig.names), rig.parents.tolist()
    world = to_world(rig, rig.rest)
    for _, lower_part, end_part in LIMBS:
        lower = bones[lower_part]
        if end_part not in bones:  # a stand-in hand, where the fingers start or the forearm ends
            hand = world[:, [lower]]
            fingers = rig.children(lower)
            tip = (
                world[0, fingers, :3, 3].mean(0)
                if fingers
                else tails(rig, world[0, : len(rig)])[lower]
            )
            hand[..., :3, 3] = tip
            world = np.concatenate([world, hand], axis=1)
            bones[end_part] = len(names)
            names.append(end_part)
            parents.append(lower)
        elif lower not in rig.lineage(bones[end_part]):
            parents[bones[end_part]] = lower

    *above, hips = rig.lineage(bones["hips"])
    rider = hips
    while rig.connected[rider] and above:  # it can only travel by taking its parent along
        rider = above.pop()
        parents[rider] = hips
    for bone, parent in enumerate(parents):
        if parent in above or bone == hips:
            parents[bone] = -1
    added = (0, len(names) - len(rig))
    lengths, connected = np.pad(rig.lengths, added), np.pad(rig.connected, added)
    whole = Skeleton(tuple(names), np.array(parents), rig.rest, lengths, connected)
    return replace(whole, rest=from_world(whole, world)), bones, np.array(above, dtype=int)
