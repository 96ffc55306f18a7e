"""Mappings to start from with no examples: by ARKit's names, and for Rigify's face."""

from typing import Any

import numpy as np

from ...core.face.arkit import coefficient_for, gain_of
from ...core.motion.arrays import Floats
from .controls import Control

# Moves of the left side's controls, as (outwards, back, up) in distances between the eyes. `#` is
# the side; a coefficient that ends in it has one for each side.
_RIGIFY: dict[str, dict[str, tuple[float, float, float]]] = {
    "eyewide#": {"lid.T.#.002": (0, 0, 0.05)},
    "eyesquint#": {"lid.B.#.002": (0, 0, 0.04)},
    "eyelookup#": {"eye.#": (0, 0, 0.7)},
    "eyelookdown#": {"eye.#": (0, 0, -0.7)},
    "eyelookout#": {"eye.#": (0.9, 0, 0)},
    "eyelookin#": {"eye.#": (-0.9, 0, 0)},
    "browdown#": {"brow.T.#.003": (-0.04, 0, -0.1), "brow.T.#.002": (-0.02, 0, -0.08)},
    "browinnerup": {"brow.T.#.003": (0, 0, 0.12), "brow.T.#.002": (0, 0, 0.06)},
    "browouterup#": {"brow.T.#.001": (0, 0, 0.12), "brow.T.#.002": (0, 0, 0.06)},
    "cheeksquint#": {"cheek.T.#.001": (0, 0, 0.05)},
    "cheekpuff": {"cheek.B.#.001": (0.12, -0.06, 0)},
    "nosesneer#": {"nose.#.001": (0, 0, 0.05), "nose.#": (0, 0, 0.04)},
    "jawleft": {"jaw_master": (0.08, 0, 0)},
    "jawright": {"jaw_master": (-0.08, 0, 0)},
    "jawforward": {"jaw_master": (0, -0.08, 0)},
    "mouthsmile#": {"lips.#": (0.12, 0.08, 0.12), "cheek.B.#.001": (0.04, 0, 0.06)},
    "mouthfrown#": {"lips.#": (0, 0, -0.09)},
    "mouthdimple#": {"lips.#": (0.05, 0.05, 0)},
    "mouthstretch#": {"lips.#": (0.09, 0.03, -0.05)},
    "mouthpucker": {"lips.#": (-0.14, -0.1, 0), "lip.T": (0, -0.06, 0), "lip.B": (0, -0.06, 0)},
    "mouthfunnel": {
        "lips.#": (-0.08, -0.05, 0),
        "lip.T": (0, -0.05, 0.04),
        "lip.B": (0, -0.05, -0.04),
    },
    "mouthleft": {
        "lip.T": (0.12, 0, 0),
        "lip.B": (0.12, 0, 0),
        "lips.L": (0.12, 0.04, 0),
        "lips.R": (-0.12, 0, 0),
    },
    "mouthright": {
        "lip.T": (-0.12, 0, 0),
        "lip.B": (-0.12, 0, 0),
        "lips.R": (0.12, 0.04, 0),
        "lips.L": (-0.12, 0, 0),
    },
    "mouthupperup#": {"lip.T.#.001": (0, 0, 0.07), "lip.T": (0, 0, 0.03)},
    "mouthlowerdown#": {"lip.B.#.001": (0, 0, -0.07), "lip.B": (0, 0, -0.03)},
    "mouthrolllower": {"lip.B": (0, 0.06, 0.02)},
    "mouthrollupper": {"lip.T": (0, 0.06, -0.02)},
    "mouthshruglower": {"lip.B": (0, -0.02, 0.04), "chin.002": (0, -0.02, 0.04)},
    "mouthshrugupper": {"lip.T": (0, -0.01, 0.03)},
    "mouthclose": {"lip.B": (0, 0, 0.3), "lip.B.#.001": (0, 0, 0.15)},
    "tongueout": {"tongue_master": (0, -0.5, 0)},
}
_JAW_OPEN = 0.42  # radians
type Start = dict[tuple[int, bool, str], tuple[Control, dict[str, Floats]]]


def start_for(rig: Any, posable: list[Control], names: tuple[str, ...]) -> Start:
    """For each control that has a start: what each of these coefficients adds to it."""
    start: Start = {}
    for control in posable:
        if control.on_keys and (name := coefficient_for(control.name)) in names:
            start[control.key] = control, {name: np.array([gain_of(name)])}
    if (
        not start
        and rig.pose
        and all(each in rig.pose.bones for each in ("jaw_master", "lid.B.L.002", "eye.R"))
    ):
        for bone, kind, name, move in _rigify_moves(rig.data.bones):
            if bone in rig.pose.bones and name in names:
                control = Control(rig, False, f"{rig.pose.bones[bone].path_from_id()}.{kind}")
                moves = start.setdefault(control.key, (control, {}))[1]
                own = rig.data.bones[bone]
                axes = (
                    own.matrix_local
                    if own.use_local_location or kind == "rotation"
                    else own.parent.matrix_local
                )
                moves[name] = move @ np.array(axes)[:3, :3] * gain_of(name)
    return start


def _rigify_moves(bones: Any) -> list[tuple[str, str, str, Floats]]:
    size = (bones["lid.T.L.002"].head_local - bones["lid.T.R.002"].head_local).length
    found = [("jaw_master", "rotation", "jawopen", np.array([_JAW_OPEN, 0, 0]))]
    for side, word in (("L", "left"), ("R", "right")):
        gap = np.array(
            bones[f"lid.B.{side}.002"].head_local - bones[f"lid.T.{side}.002"].head_local
        )
        found += [
            (f"lid.{lid}.{side}.002", "location", f"eyeblink{word}", gap * share)
            for lid, share in (("T", 0.8), ("B", -0.2))
        ]
        for name, moves in _RIGIFY.items():
            for bone, move in ((bone.replace("#", side), move) for bone, move in moves.items()):
                flip = (-1 if ".R" in bone else 1, 1, 1)
                found.append(
                    (bone, "location", name.replace("#", word), np.multiply(move, flip) * size)
                )
    return found
