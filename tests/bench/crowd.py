"""A camera moves through a crowd at 1080p: beside full copies, and beside a full-detail pool."""

import json
import sys
import tempfile

import bpy
import numpy as np
from measure import QUATERNIUS, aim, rig_of, timings
from posewright.addon.crowds import gauging
from posewright.addon.crowds.crowd import Crowd, attribute
from posewright.addon.crowds.real import real_agent
from posewright.addon.crowds.viewing import read_view
from posewright.addon.jobs.crowd import make_crowd, update_crowd
from posewright.addon.levels.thinning import triangles
from posewright.core.lod.control import sight
from posewright.core.lod.settings import CrowdSettings
from posewright.core.work import finish

CLIPS = "Idle_Loop Walk_Loop Walk_Formal_Loop Jog_Fwd_Loop Dance_Loop Idle_Talking_Loop Idle_Torch_Loop Sprint_Loop"
FRAMES = 120


def staged(count):
    armature, scene = rig_of(QUATERNIUS).armature, bpy.context.scene
    scene.frame_start, scene.frame_end = 1, FRAMES
    scene.render.engine, scene.display.render_aa = "BLENDER_WORKBENCH", "OFF"
    scene.camera = camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(camera)
    camera.data.lens, camera.data.clip_end, camera.rotation_euler = 35, 1000, (1.45, 0, 0)
    edge = np.sqrt(count) * 0.92
    for frame, y in ((1, -edge - 3), (FRAMES, -edge + 12)):
        camera.location = 0, y, 2.6
        camera.keyframe_insert("location", frame=frame)
    actions = [bpy.data.actions[name] for name in CLIPS.split()]
    made = finish(make_crowd([armature], CrowdSettings(count=count), actions))
    print(made.summary, np.round(made.figures["level_shares"], 2))
    for each in (armature, *armature.children):
        each.hide_viewport = each.hide_render = True
    return bpy.data.objects[made.figures["object"]]


def frame_time(step=3):
    bpy.context.scene.frame_set(1)
    return timings(bpy.context.scene.frame_set, range(2, FRAMES, step)).mean()


def drawn(picture=None):
    """Triangles of the agents, and seconds for a Workbench picture."""
    scene, counts = bpy.context.scene, []
    for frame in (1, 60, 120):
        scene.frame_set(frame)
        instances = bpy.context.evaluated_depsgraph_get().object_instances
        counts.append(sum(triangles(each.object.data) for each in instances if each.is_instance))
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = picture or f"{folder}/frame.png"
        scene.frame_set(60)
        return np.mean(counts), timings(
            lambda _: bpy.ops.render.render(write_still=True), range(2)
        ).min()


def screen_errors(crowd):
    """Between each slot's surface and the true agent's, in pixels: as it is, and over its allowance."""
    snapshot, setup = Crowd(crowd), crowd.posewright.crowd
    view, paths = finish(read_view(crowd, snapshot.frames)), snapshot.paths()
    slots = attribute(setup.plan.data, "slot").reshape(FRAMES, -1)
    pool, full = (
        sorted(setup.slots.objects, key=lambda each: each.name),
        setup.cast[0].stand_ins[0].object,
    )
    clips, plain, allowed, random = snapshot.agents.clips, [], [], np.random.default_rng(0)
    with gauging._alone([full]) as at:
        for row in range(0, FRAMES, 17):
            bpy.context.scene.frame_set(row + 1)
            graph = bpy.context.evaluated_depsgraph_get()
            scales, allowances = sight(
                view, row, paths, snapshot.of_clips("height")[clips], bpy.context.scene.render.fps
            )
            for agent in random.choice(np.flatnonzero(scales), 50, replace=False):
                clip = snapshot.clips[clips[agent]]
                time = (snapshot.agents.phases[agent] * clip["length"] + row + 1) % clip["length"]
                gaps = gauging.gaps(
                    gauging.surface(full, at(clip["start"] + time)),
                    gauging.surface(pool[slots[row, agent]], graph),
                )
                plain += list(np.multiply(gaps, scales[agent]))
                allowed += list(np.multiply(gaps, scales[agent] / allowances[agent]))
    return np.percentile(plain, 99), np.percentile(allowed, 99)


def thousand(pictures=(None, None)):
    crowd = staged(1000)
    ours, (few, quick) = frame_time(1), drawn(pictures[0])
    plain, allowed = screen_errors(crowd)
    print(
        f"99th percentile of error: {plain:.2f} px; {aim(allowed, ' px', most=2)} over the allowance"
    )
    setup = crowd.posewright.crowd
    setup.clips = json.dumps([clip | {"errors": [0]} for clip in json.loads(setup.clips)])
    print("Full-detail pool:", finish(update_crowd(crowd)).summary)
    pool, (many, slow) = frame_time(), drawn(pictures[1])
    print(
        f"Triangles {aim(few / many, 'x', most=0.25)} and Workbench {quick:.1f} s = {aim(quick / slow, 'x', most=0.5)} the pool's"
    )
    snapshot = Crowd(crowd)
    paths = snapshot.paths()
    for agent in range(1000):
        for each in real_agent(snapshot, paths[:, agent], agent).children:
            each.hide_viewport = False
    crowd.modifiers[0].show_viewport = False
    copies = frame_time(12)
    print(
        f"A frame: {ours * 1e3:.0f} ms; the pool {pool * 1e3:.0f}; copies {copies * 1e3:.0f}, {aim(copies / ours, 'x', least=10)}"
    )


def ten_thousand():
    crowd = staged(10_000)
    ours = frame_time(1)
    for slot in crowd.posewright.crowd.slots.objects:
        slot.modifiers.clear()
        del slot["bones"]
    print(
        f"10,000 agents: {ours * 1e3:.0f} ms a frame, of which the nodes take {aim(frame_time() / ours, 'x', most=0.1)}"
    )


if __name__ == "__main__":
    for part in sys.argv[1:] or ("thousand", "ten_thousand"):
        globals()[part]()
