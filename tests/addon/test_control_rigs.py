import bpy
import pytest
from posewright.addon.jobs.puppet import poser_for, prepare
from posewright.addon.sample.motions import sample_take
from posewright.addon.scene.actions import assign, curves_of
from posewright.addon.scene.clips import read_clip
from posewright.addon.scene.rig import Rig
from posewright.core.motion.arrays import length
from posewright.core.motion.kinematics import heads
from posewright.core.puppet.performer import find_performer
from posewright.core.work import finish


def misses(armature, deforming=lambda name: name):
    """How far Blender shows each joint from the solve; the action; and the notes."""
    rig, take = Rig(armature), sample_take()
    puppeteer = finish(prepare(rig))
    poser, notes = poser_for(rig, puppeteer)
    finish(puppeteer.calibrate(find_performer(take)))
    clip, skeleton = finish(puppeteer.bake(take, 30, "Take"))[::12], puppeteer.body.rig
    action = finish(poser.write(clip, 1))
    shown = heads(rig.skeleton, finish(read_clip(rig, action)))
    bones = [rig.skeleton.names.index(deforming(name)) for name in skeleton.names]
    return length(shown[:, bones] - heads(skeleton, clip)), action, notes


def rigify_deforming(name):
    return {"neck": "DEF-spine.004", "head": "DEF-spine.006"}.get(name, name.replace("ORG", "DEF"))


@pytest.mark.parametrize("limbs", ["IK", "FK"])
def test_rigify_gets_keys_on_its_controls_and_deforms_as_solved(limbs, rigify_file):
    bpy.ops.wm.open_mainfile(filepath=str(rigify_file))
    armature = bpy.data.objects["rig"]
    armature.location, armature.rotation_euler.z = (1, 2, 0), 0.7
    bpy.context.view_layer.update()
    armature.posewright.puppet.limbs = limbs
    armature.posewright.puppet.travel = "root" if limbs == "IK" else "hips"
    armature.pose.bones["chest"].rotation_quaternion.x = 0.2
    first, action, notes = misses(armature, rigify_deforming)
    assert first.max() < 0.005
    assert not notes
    keyed = {curve.group.name for curve in curves_of(action, action.slots[0])}
    assert {"hand_ik.L", "forearm_fk.R", "torso"} <= keyed
    assert not any(name[:3] in ("DEF", "ORG", "MCH", "jaw") for name in keyed)
    assign(armature, action, action.slots[0])  # now the rig has a clip of its own to read
    assert misses(armature, rigify_deforming)[0].max() < 0.005


def test_a_hand_made_ik_rig_is_driven_through_its_targets(sample):
    for action in list(bpy.data.actions):
        bpy.data.actions.remove(action)
    for bone in sample.pose.bones:
        bone.matrix_basis.identity()
    bpy.ops.object.mode_set(mode="EDIT")
    edited = sample.data.edit_bones
    for name in ("foot.L", "head"):
        control = edited.new(f"ctrl_{name}")
        control.head, control.tail = edited[name].head, edited[name].head + edited["root"].vector
        control.parent = edited["root"]
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone, kind, target in (
        ("shin.L", "IK", "foot.L"),
        ("foot.L", "COPY_ROTATION", "foot.L"),
        ("head", "COPY_ROTATION", "head"),
    ):
        constraint = sample.pose.bones[bone].constraints.new(kind)
        constraint.target, constraint.subtarget = sample, f"ctrl_{target}"
    sample.pose.bones["shin.L"].constraints[0].chain_count = 2
    found, _, notes = misses(sample)
    own = [not bone.name.startswith("ctrl") for bone in sample.pose.bones]
    assert found[:, own].max() < 0.005
    assert not notes

    limit = sample.pose.bones["upper_arm.R"].constraints.new("LIMIT_ROTATION")
    limit.use_limit_x = limit.use_limit_y = limit.use_limit_z = True
    assert "hand.R" in misses(sample)[2][0]
