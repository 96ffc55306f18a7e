from dataclasses import replace

import numpy as np
import pytest
from posewright.addon.sample.figure import sample_body
from posewright.addon.sample.motions import sample_clips
from posewright.core.errors import NotHumanoidError, RigError
from posewright.core.motion import quaternions, transforms
from posewright.core.motion.bone_map import checked_bone_map, find_bone_map
from posewright.core.motion.humanoid import Humanoid
from posewright.core.motion.kinematics import from_world, heads, to_world

BODY = sample_body()
RIG = BODY.rig
NAMES = {part: RIG.names[bone] for part, bone in BODY.bone_map.items()}


def test_structure_decides_when_names_say_nothing():
    numbered = replace(RIG, names=tuple(f"Bone.{number:03}" for number in range(len(RIG))))
    found = find_bone_map(numbered, RIG.rest)
    assert {
        part: bone for part, bone in found.items() if part != "head"
    }.items() <= BODY.bone_map.items()
    assert len(found) == len(BODY.bone_map)


def test_a_chain_is_no_humanoid():
    with pytest.raises(NotHumanoidError, match="not a humanoid"):
        find_bone_map(RIG.subset(np.arange(5)), RIG.rest[:, :5])


def test_the_tpose_is_found_from_a_lying_rest_pose_with_hanging_arms():
    idle = BODY.release(sample_clips()[0][:1])
    tipped = transforms.compose(np.array([1.0, 2, 3]), quaternions.about(np.eye(3)[0], -np.pi / 2))
    rig = replace(RIG, rest=from_world(RIG, tipped @ to_world(RIG, idle)))
    body = Humanoid(rig, find_bone_map(rig, rig.rest), rig.rest)
    for part in ("head", "left_hand", "right_hand", "left_foot"):
        assert body.joint(part) == pytest.approx(BODY.joint(part), abs=0.02)


def test_a_body_with_connected_hips_travels_by_its_root():
    """Adopting and releasing must not slide a bone that cannot slide."""
    rig = replace(RIG, connected=np.arange(len(RIG)) == 1)
    body = Humanoid(rig, find_bone_map(rig, rig.rest), rig.rest)
    moved = body.release(body.moved(body.adopt(rig.rest), np.array([2 + 1j]), np.array([1.0])))
    assert np.allclose(moved.translations[0, 1], rig.rest.translations[0, 1])
    assert heads(rig, moved)[0, 1] == pytest.approx((2, 1, 0.94))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"left_foot": ""}, "Left Foot in the bone map is empty"),
        ({"head": "skull"}, '"skull", which is not a bone'),
        ({"left_forearm": "shin.L"}, "does not hang under Left Upper Arm"),
        ({"right_toe": "toe.L"}, "twice"),
    ],
)
def test_a_broken_bone_map_names_its_fault(change, message):
    assert checked_bone_map(RIG, NAMES) == BODY.bone_map
    with pytest.raises(RigError, match=message):
        checked_bone_map(RIG, NAMES | change)
