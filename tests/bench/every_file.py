"""Every tool on every character that suits it, plain and under each hardship. Prints the failures."""

import sys
import tempfile
import traceback
from pathlib import Path

import bpy
from measure import DATA, aim, rig_of
from posewright.addon.scene.actions import actions_of
from posewright.core.errors import PosewrightError

sys.path.append(str(Path(__file__).parent.parent))
from hardships import HARDSHIPS, TOOLS

PATTERNS = (
    "characters/*/*.gl*",
    "characters/*/*.vrm",
    "face/*/*.fbx",
    "face/makehuman*/*.glb",
    "mocap/dialects/*.bvh",
    "mocap/assimp*/*.bvh",
    "mocap/*/*_01.bvh",
    "mocap/bandai*/bow*.bvh",
)


def run(path, hardship, folder):
    armature = rig_of(path).armature
    bpy.data.batch_remove(actions_of(armature)[3:])
    armature = hardship(armature, folder)
    bpy.context.view_layer.update()
    for tool in TOOLS:
        try:
            tool(armature, folder)
            yield "right"
        except PosewrightError as error:
            yield "refused"
            if hardship is HARDSHIPS[0]:
                print(f"  {path.name}, {tool.__name__}: {error}")
        except Exception:
            yield "wrong"
            print(
                f"WRONG {path.name}, {hardship.__name__}, {tool.__name__}:",
                *traceback.format_exc().splitlines()[-4:],
            )


if __name__ == "__main__":
    paths = dict.fromkeys(
        path for pattern in sys.argv[1:] or PATTERNS for path in sorted(DATA.glob(pattern))[:8]
    )
    with tempfile.TemporaryDirectory() as scratch:
        ends = [
            end
            for path in paths
            for hardship in HARDSHIPS
            for end in run(path, hardship, Path(scratch))
        ]
    print(
        f"{len(paths)} files:",
        *(f"{ends.count(end)} {end}," for end in ("right", "refused")),
        aim(ends.count("wrong"), " wrong", most=0),
    )
