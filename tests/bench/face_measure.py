"""Face rigs as black boxes: marker takes with the true control values behind them."""

import json

import bpy
import numpy as np
from measure import DATA
from posewright.addon.scene.importing import open_file
from posewright.addon.scene.rig import gather

FACE = DATA / "face"
ICT, FACE_CAP = FACE / "ict_facekit/ict_head.glb", FACE / "facecap/facecap_plain.glb"


def stem(name):
    name = name.lower().replace("_l", "left").replace("_r", "right")
    return (
        name.replace("browinnerupleft", "browinnerup")
        .replace("browinnerupright", "browinnerup")
        .replace("cheekpuffleft", "cheekpuff")
        .replace("cheekpuffright", "cheekpuff")
    )


def performance(name="alex_rom_3"):
    path = FACE / f"livelinkface/{name}.csv"
    names = path.read_text().partition("\n")[0].lower().split(",")[2:]
    return dict(
        zip(
            names,
            np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(2, 63)).T.clip(0, 1),
            strict=True,
        )
    )


def head(path):
    """Names, rest vertices and shapes, scaled to a real head."""
    open_file(path)
    owner = max(
        (each for each in bpy.data.objects if each.type == "MESH" and each.data.shape_keys),
        key=lambda each: len(each.data.shape_keys.key_blocks),
    )
    basis, *keys = owner.data.shape_keys.key_blocks
    points = (
        np.array([gather(key.data, "co", 3) for key in (basis, *keys)])
        @ np.array(owner.matrix_world)[:3, :3].T
    )
    points *= 0.17 / np.ptp(points[0, :, 0]) if path != ICT else 1
    return owner, [stem(key.name) for key in keys], points[0], points[1:] - points[0]


def spread_markers(rest, moves, seed):
    """99 vertices, far apart, of those on the front of the face that move."""
    front = rest[:, 1] < np.percentile(rest[:, 1], 60)
    choices = np.flatnonzero((moves > 0.002) & front)
    chosen = [np.random.default_rng(seed).choice(choices)]
    while len(chosen) < 99:
        gaps = np.linalg.norm(rest[choices, None] - rest[chosen], axis=2).min(axis=1)
        chosen.append(choices[(gaps * moves[choices] ** 0.25).argmax()])
    return chosen


def weights_for(names, curves):
    length = len(next(iter(curves.values())))
    return np.column_stack([curves.get(name, np.zeros(length)) for name in names])


def filmed(path, curves, seed):
    _, names, rest, shapes = head(path)
    markers = spread_markers(rest, np.linalg.norm(shapes, axis=2).max(axis=0), seed)
    return rest[markers] + np.tensordot(weights_for(names, curves), shapes[:, markers], 1)


def face_cap_curves():
    owner, names, _, _ = head(FACE_CAP)
    frames = []
    for frame in range(335):
        bpy.context.scene.frame_set(frame)
        frames.append([key.value for key in owner.data.shape_keys.key_blocks[1:]])
    return dict(zip(names, np.array(frames).T.clip(0, 1), strict=True))


def bone_face(curves, seed):
    """MakeHuman's pose units, driven by as many curves and blended as rotations; its bones are the controls."""
    from posewright.addon.levels.original import Original
    from posewright.core.lod.flesh import Flesh, as_rows, moves_of
    from posewright.core.motion import quaternions

    open_file(FACE / "makehuman_bone_face/makehuman_face_rig.glb", 24)
    original = Original(next(each for each in bpy.data.objects if each.pose))
    units, skeleton = original.read(bpy.data.actions["FacePoseUnits"]), original.skeleton
    from posewright.core.work import finish

    units = finish(units)
    turns = quaternions.to_vector(
        quaternions.multiply(quaternions.inverse(units.rotations[:1]), units.rotations)
    )
    names = json.loads((FACE / "makehuman_bone_face/face-poseunits.json").read_text())[
        "framemapping"
    ]
    drives = np.column_stack(
        [curves[UNITS[name]] if name in UNITS else 0 * curves["jawopen"] for name in names]
    )[::2]
    controls = np.tensordot(drives, turns, 1)
    clip = units[np.zeros(len(drives), dtype=int)]
    clip.rotations[:] = quaternions.multiply(clip.rotations, quaternions.from_vector(controls))
    flesh = Flesh(original.skin, np.ones(len(original.rigid)), original.rigid)
    features = flesh.features(len(skeleton))
    shapes = (as_rows(moves_of(skeleton, units)) @ features.T).reshape(len(units), 3, -1).mT
    moves = np.linalg.norm(shapes - shapes[0], axis=2).max(axis=0)
    near = np.flatnonzero(moves > 1e-4)
    markers = near[spread_markers(shapes[0, near], moves[near], seed)]
    points = (as_rows(moves_of(skeleton, clip)) @ features[markers].T).reshape(len(clip), 3, -1).mT
    controls = controls.reshape(len(clip), -1)
    return points, controls[:, np.ptp(controls, axis=0) > 0.02]


UNITS = {
    f"{side}{unit}": f"{curve}{side.lower()}".replace("browinnerupleft", "browinnerup").replace("browinnerupright", "browinnerup")
    for side in ("Left", "Right")
    for unit, curve in (("BrowDown", "browdown"), ("OuterBrowUp", "browouterup"), ("InnerBrowUp", "browinnerup"), ("UpperLidOpen", "eyewide"), ("UpperLidClosed", "eyeblink"), ("LowerLidUp", "eyesquint"), ("CheekUp", "cheeksquint"))
} | {
    "NoseWrinkler": "nosesneerleft", "CheeksPump": "cheekpuff", "JawDrop": "jawopen", "ChinLeft": "jawleft", "ChinRight": "jawright", "ChinForward": "jawforward",
    "LipsKiss": "mouthpucker", "lowerLipUp": "mouthshruglower", "lowerLipDown": "mouthlowerdownleft", "lowerLipBackward": "mouthrolllower", "UpperLipUp": "mouthupperupleft",
    "UpperLipBackward": "mouthrollupper", "MouthMoveLeft": "mouthleft", "MouthMoveRight": "mouthright", "MouthLeftPullUp": "mouthsmileleft", "MouthRightPullUp": "mouthsmileright",
    "MouthLeftPullDown": "mouthfrownleft", "MouthRightPullDown": "mouthfrownright", "MouthLeftPullSide": "mouthstretchleft", "MouthRightPullSide": "mouthstretchright",
}  # fmt: skip


def cases(seed=0):
    """By name: noisy markers, the true controls in a scrambled order, and their ranges."""
    alex, short, random = performance(), face_cap_curves(), np.random.default_rng(seed)
    ict = weights_for(head(ICT)[1], alex)
    found = {
        "ICT head": (filmed(ICT, alex, seed), ict),
        "Markers from another head": (filmed(FACE_CAP, alex, seed), ict),
        "Face Cap, 11 s": (filmed(FACE_CAP, short, seed), weights_for(head(FACE_CAP)[1], short)),
        "MakeHuman bones": bone_face(alex, seed),
    }
    for name, (markers, controls) in found.items():
        controls = controls[:, random.permutation(controls.shape[1])]
        ranges = (
            np.array([controls.min(0), controls.max(0)]).T
            if "bones" in name
            else np.tile((0.0, 1), (controls.shape[1], 1))
        )
        yield name, markers + random.normal(0, 2e-4, markers.shape), controls, ranges
