"""Motion LoD beside dropping leaves and beside Dem Bones; its speed and its memory.

Arguments pick parts: errors, speed, large, dem_bones. The last needs `pip install py-dem-bones`.
"""

import resource
import sys
import time
from pathlib import Path

import bpy

import bmesh  # isort: skip (the wheel has it only after bpy)
import numpy as np
from leaf_baseline import leaf_error, leaf_heirs
from measure import DATA, QUATERNIUS, aim, rig_of, seconds
from posewright.addon.jobs.lod import make_levels, refit_levels
from posewright.addon.levels.original import Original
from posewright.addon.scene.actions import actions_of
from posewright.core.lod.analysis import Analysis
from posewright.core.lod.flesh import as_rows, moves_of
from posewright.core.lod.levels import make_level
from posewright.core.lod.settings import LodSettings
from posewright.core.motion.arrays import length
from posewright.core.motion.model import Clip
from posewright.core.work import finish

sys.path.append(str(Path(__file__).parent.parent))
from evaluated import level_error, level_motions

CHARACTERS = [
    QUATERNIUS,
    *(p for p in sorted(DATA.glob("characters/*/*.glb")) if "vroid" not in p.name),
]


def ratios(path, held_out, **settings):
    """Blender's RMS error over the baseline's, at a half and a quarter of the bones."""
    armature, settings = rig_of(path).armature, LodSettings(lock_sockets=False, **settings)
    actions, original = actions_of(armature), Original(armature)
    scored = actions[1::3] if held_out else actions
    fitted = [each for each in actions if not held_out or each not in scored]
    if not scored:
        return []
    analysis = finish(original.analyse(fitted, settings, {}))
    motion = Clip.joined([finish(original.read(action))[::6] for action in scored])
    counts = analysis.most // 2, analysis.most // 4
    levels = finish(make_levels(armature, "bones", counts, settings, fitted)).figures["levels"]
    finish(refit_levels(armature, scored))
    found = []
    for number, (count, level) in enumerate(zip(counts, levels, strict=True), 1):
        suffix = f" LOD{number}" * (settings.mode == "refit")
        ours = level_error(armature, level, {each.name: each.name + suffix for each in scored}, 6)
        found.append(ours / leaf_error(analysis, leaf_heirs(analysis, count), motion))
        print(f"  {path.stem[:12]}, {count} bones: {ours * 1e3:.1f} mm, {found[-1]:.2f}x")
    return found


def errors():
    for name, held_out, settings, mean, worst in (
        ("Mesh refit", False, {}, 1 / 3, 0.5),
        ("Joint refit", False, {"solver": "joints"}, None, None),
        ("Mesh refit, held-out clips", True, {}, 0.5, None),
        ("Engine, held-out clips", True, {"mode": "engine"}, 0.8, None),
    ):
        found = [each for path in CHARACTERS for each in ratios(path, held_out, **settings)]
        print(
            f"{name}: {aim(np.exp(np.log(found).mean()), 'x', most=mean)} the baseline, "
            f"at worst {aim(max(found), 'x', most=worst)}"
        )


def steadiness():
    armature = rig_of(QUATERNIUS).armature
    for level in finish(make_levels(armature, "bones", (26, 13), LodSettings())).figures["levels"]:
        walk = {"Walk_Loop": level["actions"]["Walk_Loop"]}
        ((theirs, mine),) = level_motions(armature, level, walk, 1)
        jerks = [length(np.diff(each, 3, axis=0)).mean() for each in (mine, theirs)]
        slips = (
            length(np.diff(mine - theirs, axis=0))[theirs[1:, :, 2] < 0.01]
            * bpy.context.scene.render.fps
        )
        print(
            f"Walk, {level['bones']} bones: jitter {jerks[0] / jerks[1]:.2f}x; soles slip "
            f"{slips.mean() * 100:.1f} cm/s; the loop opens {length(mine[0] - mine[-1]).max() * 1e3:.2f} mm"
        )


def speed():
    importing = seconds(lambda: rig_of(QUATERNIUS), 2)
    for solver, most in (("mesh", 3), ("joints", 10)):
        work = make_levels(
            rig_of(QUATERNIUS).armature, "bones", (26, 13, 7), LodSettings(solver=solver)
        )
        spent = seconds(lambda work=work: finish(work), 1)
        print(
            f"Three levels by {solver}: {spent:.1f} s, {aim(spent / importing, 'x', most=most)} importing"
        )


def large():
    armature = rig_of(QUATERNIUS).armature
    body = armature.children[0]
    mesh = bmesh.new()
    mesh.from_mesh(body.data)
    bmesh.ops.subdivide_edges(mesh, edges=mesh.edges, cuts=5, use_grid_fill=True)
    mesh.to_mesh(body.data)
    mesh.free()
    for name, character in (
        ("Subdivided", lambda: armature),
        ("VRoid", lambda: rig_of(DATA / "characters/vroid/vroid_plain.glb").armature),
    ):
        began = time.perf_counter()
        level = finish(make_levels(character(), "ratio", [0.25], LodSettings())).figures["levels"][
            0
        ]
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(
            f"{name}, {level['vertices']} vertices: {time.perf_counter() - began:.1f} s, {aim(peak, ' GB', most=2)}"
        )


def dem_bones():
    """On 300 frames, with its default of 30 iterations."""
    from py_dem_bones import solve_skinning

    for path in (QUATERNIUS, DATA / "characters/mesh2motion/fox-animations.glb"):
        armature = rig_of(path).armature
        original = Original(armature)
        motion = Clip.joined([finish(original.read(action)) for action in actions_of(armature)])
        motion = motion[np.linspace(0, len(motion) - 1, 300).astype(int)]
        study = Analysis(original.skeleton, [motion], LodSettings(), original.skin)
        features, rest = study.flesh.features(len(original.skeleton)), study.flesh.skin.vertices
        poses = (as_rows(moves_of(original.skeleton, motion)) @ features.T).reshape(300, 3, -1).mT
        mesh = bpy.data.objects[original.worn[0].name].data
        faces = [study.rows[list(face.vertices)].tolist() for face in mesh.polygons]
        faces = [face for face in faces if len(set(face)) == len(face)]
        for count in (study.most // 2, study.most // 4):
            began = time.perf_counter()
            theirs = solve_skinning(rest, poses, count, faces=faces)
            middle = time.perf_counter()
            ours = finish(
                make_level(
                    Analysis(original.skeleton, [motion], LodSettings(), original.skin), count
                )
            )
            faster = (middle - began) / (time.perf_counter() - middle)
            points = np.column_stack([rest, np.ones(len(rest))])
            fitted = np.einsum(
                "bv,fbij,vj->fvi",
                theirs.weights,
                theirs.transforms[:, :, :3],
                points,
                optimize=True,
            )
            error = np.sqrt(
                np.average((length(fitted - poses) ** 2).mean(axis=0), weights=study.counts)
            )
            print(
                f"{path.stem[:12]}, {count} bones (it used {len(theirs.weights)}): {aim(ours.error / error, 'x', most=1.1)} Dem Bones' error, {aim(faster, 'x', least=2)} as fast"
            )


if __name__ == "__main__":
    for part in sys.argv[1:] or ("errors", "steadiness", "speed", "large"):
        globals()[part]()
