"""Meshes as Blender shows them."""

import bpy
import numpy as np
from posewright.addon.scene.actions import assign, set_frame, slot_for
from posewright.addon.scene.rig import gather


def vertices(names):
    graph, parts = bpy.context.evaluated_depsgraph_get(), []
    for name in names:
        shown = bpy.data.objects[name].evaluated_get(graph)
        matrix = np.array(shown.matrix_world)
        parts.append(gather(shown.data.vertices, "co", 3) @ matrix[:3, :3].T + matrix[:3, 3])
    return np.concatenate(parts)


def level_motions(source, level, actions=None, step=4):
    """For a level of a report, action by action: the original's vertices, and the level's."""
    armature, originals = (
        bpy.data.objects[level["object"]],
        [name.rpartition(" ")[0] for name in level["meshes"]],
    )
    source.animation_data.use_nla = False
    for theirs, mine in (actions or level["actions"]).items():
        theirs, mine = bpy.data.actions[theirs], bpy.data.actions[mine]
        assign(source, theirs, slot_for(source, theirs))
        assign(armature, mine, slot_for(source, mine) or mine.slots[0])
        frames = []
        for frame in np.arange(theirs.frame_range[0], theirs.frame_range[1] + 1e-3, step):
            set_frame(frame)
            frames.append((vertices(originals), vertices(level["meshes"])))
        yield np.array(frames).swapaxes(0, 1)


def level_error(source, level, actions=None, step=4):
    squares = [
        ((a - b) ** 2).sum(-1).mean(-1) for a, b in level_motions(source, level, actions, step)
    ]
    return np.sqrt(np.concatenate(squares).mean())
