import bpy
import numpy as np
import pytest
from posewright.addon.scene.actions import actions_of
from posewright.addon.scene.bodies import find_body, read_clips
from posewright.addon.scene.importing import main_armature, open_file
from posewright.addon.scene.rig import Rig
from posewright.core.errors import NotHumanoidError
from posewright.core.motion.arrays import length
from posewright.core.motion.kinematics import heads
from posewright.core.work import finish
from real_files import KNIGHT, QUATERNIUS, ROBOT, ROCKETBOX, VROID, real

PARTS = ("hips", "chest", "neck", "head", "left_clavicle", "left_upper_arm", "left_forearm", "left_hand", "left_thigh", "left_shin", "left_foot")  # fmt: skip
EXPECTED = {
    KNIGHT: "hips|chest||head||upperarm.l|lowerarm.l|hand.l|upperleg.l|lowerleg.l|foot.l",
    ROBOT: "Body|Torso|Neck|Head|Shoulder.L|UpperArm.L|LowerArm.L||UpperLeg.L|LowerLeg.L|Foot.L",
    VROID: "Hips|Spine2|Neck|Head|LeftShoulder|LeftArm|LeftForeArm|LeftHand|LeftUpLeg|LeftLeg|LeftFoot",
    ROCKETBOX: "Pelvis|Spine2|Neck|Head|L Clavicle|L UpperArm|L Forearm|L Hand|L Thigh|L Calf|L Foot",
    "mocap/100style/rushed.bvh": "Hips|Chest4|Neck|Head|LeftCollar|LeftShoulder|LeftElbow|LeftWrist|LeftHip|LeftKnee|LeftAnkle",
}  # fmt: skip
OTHERS = [
    QUATERNIUS,
    "characters/mesh2motion/human-addon-animations.glb",
    "characters/khronos/CesiumMan.glb",
    "characters/vrm/cryptovoxels.vrm",
    "face/makehuman_bone_face/makehuman_face_rig.glb",
    "mocap/cmu_60fps/16_15.bvh",
    "mocap/cmu_cgspeed/09_01.bvh",
    "mocap/bandai_namco/walk_normal_001.bvh",
    "mocap/assimp_boxing/Boxing_Toes.bvh",
    *(f"mocap/dialects/{name}.bvh" for name in ("max_131_01", "daz_09_01", "iclone_02_01")),
    *(
        f"mocap/dialects/{name}.bvh"
        for name in ("neuron_golf", "rokoko_jesse_dance", "fair_zombie")
    ),
]


def body_of(name):
    open_file(real(name))
    rig = Rig(main_armature())
    clips = finish(read_clips(rig, actions_of(rig.armature), most=50))
    return find_body(rig, clips), clips


@pytest.mark.parametrize("name", [*EXPECTED, *OTHERS])
def test_every_humanoid_is_mapped_and_stands_in_a_tpose(name):
    body, clips = body_of(name)
    if name in EXPECTED:
        found = [
            body.rig.names[body.bone_map[part]] if part in body.bone_map else "" for part in PARTS
        ]
        assert "|".join(found).replace("Bip01 ", "") == EXPECTED[name]
    height = body.joint("head")[2]
    assert 1.1 < height < (3.2 if name == ROBOT else 1.8)
    for side, sign in (("left", 1), ("right", -1)):
        assert 0.35 < sign * body.joint(f"{side}_hand")[0] / height < 0.9
        assert body.joint(f"{side}_hand")[2] == pytest.approx(
            body.joint(f"{side}_upper_arm")[2], abs=0.1 if "mocap" in name else 0.01
        )
        assert 0 < body.joint(f"{side}_foot")[2] < 0.16
    assert (body.toes[:, 1] < body.joint("left_foot")[1]).all()
    assert (body.rig.placement[:3, :3] @ body.to_body[2, :3])[2] > 0.99
    for clip in clips[:3]:
        moving = [
            bone
            for bone in range(len(body.rig))
            if bone not in body.rig.lineage(body.bone_map["hips"])
        ]
        back = body.release(body.adopt(clip))
        assert length(heads(body.rig, back) - heads(body.rig, clip))[:, moving].max() < 1e-3


@pytest.mark.parametrize("name", ["khronos/Fox.glb", "mesh2motion/fox-animations.glb"])
def test_a_fox_is_no_humanoid(name):
    with pytest.raises(NotHumanoidError, match="not a humanoid"):
        body_of(f"characters/{name}")


@pytest.mark.parametrize(
    ("name", "dropped"), [("cmu_cgspeed/09_01", True), ("dialects/neuron_golf", False)]
)
def test_a_bvh_loses_only_a_leading_tpose(name, dropped):
    path = real(f"mocap/{name}.bvh")
    frames = int(path.read_text().split("Frames:")[1].split()[0])
    notes = open_file(path)
    assert any("T-pose" in note for note in notes) == dropped
    assert np.allclose(bpy.data.actions[0].frame_range, (1, frames - dropped))
