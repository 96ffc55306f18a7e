"""The controls of a rig with constraints, and where they go for the body to take a pose."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...core.motion import transforms
from ...core.motion.arrays import Floats, apply, cross, unit
from ...core.motion.bone_map import LIMBS
from ...core.motion.humanoid import Humanoid
from ...core.motion.kinematics import to_world
from ...core.motion.model import Clip
from .rig import Rig

_COPIES = ("COPY_TRANSFORMS", "COPY_ROTATION", "COPY_LOCATION")


@dataclass
class Wiring:
    """Keys are bones of the rig. Values are bones of the skeleton that the body was found on."""

    carriers: dict[int, int] = field(default_factory=dict)  # a control moves as this bone does
    poles: dict[int, list[int]] = field(default_factory=dict)  # or with the plane of this limb
    stand_ins: dict[int, int] = field(default_factory=dict)  # a bone that will move as this one
    copied: set[int] = field(default_factory=set)  # controls whose very axes the carrier takes
    idle: list[int] = field(default_factory=list)  # controls that must be at rest
    squashed: list[int] = field(default_factory=list)  # each limb's first IK control
    switches: dict[tuple[str, str], Any] = field(default_factory=dict)  # by bone and property


def trace(rig: Rig, body: Humanoid, driven: list[int]) -> Wiring:
    """Follow Copy and IK constraints from the driven bones to the controls behind them."""
    armature, names = rig.armature, rig.skeleton.names
    wiring = Wiring(stand_ins={bone: bone for bone in driven})
    limbs = [[body.bone_map.get(part, -1) for part in limb] for limb in LIMBS]

    def aims(constraint: Any, what: str = "") -> int | None:
        target, name = (getattr(constraint, what + each, None) for each in ("target", "subtarget"))
        return names.index(name) if target == armature and name in names else None

    shaping = rig.skeleton.carrying(body.bone_map.values()).tolist()
    pending = [(bone, bone) for bone in driven]
    for bone, carrier in pending:
        for constraint in armature.pose.bones[bone].constraints:
            target = aims(constraint)
            if not constraint.enabled or constraint.influence < 0.5 or target is None:
                continue
            limb = next((each for each in limbs if carrier == each[1] and each[2] >= 0), None)
            if constraint.type in _COPIES and target not in (*shaping, *wiring.copied):
                wiring.carriers.setdefault(target, carrier)
                pending.append((target, carrier))
                if constraint.type != "COPY_LOCATION" and constraint.owner_space != "LOCAL":
                    wiring.copied.add(target)
            elif constraint.type == "IK" and limb:
                wiring.carriers[target] = limb[2]
                if (pole := aims(constraint, "pole_")) is not None:
                    wiring.poles[pole] = limb
        if len(pending) > 4 * len(names):  # constraints that copy each other
            break
    return wiring


class Controls:
    """Gives poses of the rig's controls, in `bones`, for poses of `body.rig`."""

    def __init__(self, rig: Rig, body: Humanoid, wiring: Wiring) -> None:
        self._skeleton, skeleton = body.rig, rig.skeleton
        self.bones = np.array([*wiring.carriers, *wiring.poles], dtype=int)
        self._carriers = list(wiring.carriers.values())
        self._limbs = np.array(list(wiring.poles.values()), dtype=int).reshape(-1, 3)
        self._rest = to_world(body.rig, body.rig.rest)
        self._unrest = np.linalg.inv(self._rest)
        self._unposed = to_world(skeleton, skeleton.rest)[:, self.bones]
        self._anchors = self._unposed.copy()
        for column, (control, carrier) in enumerate(wiring.carriers.items()):
            if control in wiring.copied:
                self._anchors[0, column, :3, :3] = self._rest[0, carrier, :3, :3]
        self._offsets = skeleton.rest[:, self.bones].matrices()
        self._unrests = np.linalg.inv(self._unposed)
        at = transforms.positions(self._rest)[:, self._limbs]
        self._hinges = unit(cross(at[:, :, 1] - at[:, :, 0], at[:, :, 2] - at[:, :, 1]))
        toward = transforms.positions(self._unposed)[:, len(self._carriers) :] - at[:, :, 0]
        self._hinges = unit(self._hinges + 1e-3 * cross(toward, at[:, :, 2] - at[:, :, 0]))
        self._unplanes = np.linalg.inv(self._planes(self._rest, self._rest @ self._unrest))

        # Each control's parent moves as the nearest bone above it whose motion is known.
        known = wiring.stand_ins | {b: len(body.rig) + i for i, b in enumerate(self.bones.tolist())}
        self._parents = [
            next((known[b] for b in skeleton.lineage(bone)[-2::-1] if b in known), -1)
            for bone in self.bones.tolist()
        ]

    def _planes(self, world: Floats, moves: Floats) -> Floats:
        """For each limb, a frame at its root, along its reach and across its bend."""
        at = transforms.positions(world)[:, self._limbs]
        bend = cross(unit(at[:, :, 1] - at[:, :, 0]), unit(at[:, :, 2] - at[:, :, 1]))
        hinge = apply(moves[:, self._limbs[:, 0], :3, :3], self._hinges)
        planes = world[:, self._limbs[:, 0]]
        planes[..., :3, :3] = transforms.axes(at[:, :, 2] - at[:, :, 0], bend + 0.005 * hinge)
        return planes

    def __call__(self, clip: Clip) -> Clip:
        world = to_world(self._skeleton, clip)
        moves = world @ self._unrest
        carried = [moves[:, self._carriers], self._planes(world, moves) @ self._unplanes]
        wanted = np.concatenate(carried, axis=1) @ self._anchors
        still = np.broadcast_to(np.eye(4), (len(clip), 1, 4, 4))
        moves = np.concatenate([moves, wanted @ self._unrests, still], axis=1)
        own = transforms.relative(moves[:, self._parents] @ self._unposed, wanted)
        return Clip.of_matrices(self._offsets @ own)
