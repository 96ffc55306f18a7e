"""Reading beside `frame_set`, and writing beside `keyframe_insert`."""

import bpy
from measure import DATA, KNIGHT, QUATERNIUS, aim, rig_of, seconds
from posewright.addon.scene.actions import actions_of, assign, frames_of, set_frame, slot_for
from posewright.addon.scene.bodies import read_clips
from posewright.addon.scene.clips import write_clip
from posewright.addon.scene.rig import gather, transform_properties
from posewright.core.work import finish


def compare(path):
    rig = rig_of(path)
    armature, actions = rig.armature, actions_of(rig.armature)
    bpy.data.batch_remove(list(bpy.data.meshes))  # stepping would skin them too

    def step():
        for action in actions:
            assign(armature, action, slot_for(armature, action))
            for frame in frames_of(action):
                set_frame(frame)
                gather(armature.pose.bones, "matrix", 4, 4)

    reading = seconds(step) / seconds(lambda: finish(read_clips(rig, actions)))
    clip = max(finish(read_clips(rig, actions)), key=len)[:1000]
    values = rig.to_values(clip)

    def insert():
        armature.animation_data.action = None
        for frame, row in enumerate(values):
            rig.show(row[None])
            for bone in armature.pose.bones:
                for name, _ in transform_properties(bone.rotation_mode):
                    bone.keyframe_insert(name, frame=frame, group=bone.name)

    writing = seconds(insert, 1) / seconds(lambda: finish(write_clip(rig, clip, 1)))
    print(
        f"{path.name}: reading {aim(reading, 'x', least=3)}; writing {len(clip)} frames {aim(writing, 'x', least=20)}"
    )


for each in (
    KNIGHT,
    QUATERNIUS,
    DATA / "mocap/cmu_60fps/16_15.bvh",
    DATA / "mocap/100style/angry.bvh",
):
    compare(each)
