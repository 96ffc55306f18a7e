"""Finds the humanoid in an armature object."""

from collections.abc import Mapping, Sequence

import bpy
import numpy as np

from ...core.motion.bone_map import checked_bone_map, find_bone_map
from ...core.motion.humanoid import Humanoid
from ...core.motion.model import Clip
from ...core.work import Work, stage
from .actions import frames_of
from .clips import read_clip, shown_pose
from .rig import Rig
from .rigify import RigifyBody, is_rigify

_TPOSE = "posewright_tpose"  # each bone's matrix in its parent
_SAMPLES = 240


def read_clips(rig: Rig, actions: Sequence[bpy.types.Action], most: int = 0) -> Work[list[Clip]]:
    """Each action at every frame, or at `most` frames spread over it."""
    clips = []
    for done, action in enumerate(actions):
        frames = frames_of(action)
        frames = frames[:: len(frames) // most + 1] if most else frames
        clips.append(
            (
                yield from stage(
                    read_clip(rig, action, frames), done / len(actions), (done + 1) / len(actions)
                )
            )
        )
        yield (done + 1) / len(actions)
    return clips


def sample_poses(rig: Rig, clips: Sequence[Clip]) -> Clip:
    """Poses that show how the rig is used: from its clips, or as it stands."""
    if not clips:
        return shown_pose(rig)
    each = _SAMPLES // len(clips) + 2
    return Clip.joined([clip[np.linspace(0, len(clip) - 1, each).astype(int)] for clip in clips])


def find_body(rig: Rig, clips: Sequence[Clip], chosen: Mapping[str, str] | None = None) -> Humanoid:
    """By the user's bone map if there is one, or else by itself."""
    samples = sample_poses(rig, clips)
    if is_rigify(rig):
        return RigifyBody(rig, samples)
    skeleton, stored = rig.skeleton, np.array(rig.armature.get(_TPOSE, ()))
    bones = checked_bone_map(skeleton, chosen) if chosen else find_bone_map(skeleton, samples)
    tpose = None
    if len(stored) == 16 * len(skeleton):
        tpose = Clip.of_matrices(rig.in_metres(stored.reshape(1, -1, 4, 4)))
    return Humanoid(skeleton, bones, samples, tpose)


def remember_tpose(rig: Rig, pose: Clip) -> None:
    """Keep a T-pose that came with the file, which is better than one worked out."""
    matrices = pose.matrices()
    matrices[..., :3, 3] /= rig.size
    rig.armature[_TPOSE] = matrices.ravel().tolist()
