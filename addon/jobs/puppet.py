"""Puppet's jobs: getting a character ready, and baking a take onto it."""

import copy
from pathlib import Path

import bpy
import numpy as np

from ...core.motion import transforms
from ...core.motion.arrays import on_ground
from ...core.motion.humanoid import Humanoid
from ...core.motion.kinematics import to_world
from ...core.motion.model import TRACKER_ROLES
from ...core.motion.retarget import retarget
from ...core.puppet.library import LibraryClip
from ...core.puppet.puppeteer import Puppeteer
from ...core.puppet.settings import PuppetSettings
from ...core.puppet.steering import Home
from ...core.work import Work, finish, stage
from ..live import review
from ..sample.figure import sample_body
from ..sample.motions import basic_clips, sample_clips
from ..scene.actions import assign, assigned, frames_of, scene_rate
from ..scene.bodies import find_body, read_clips
from ..scene.clips import read_clip, shown_pose
from ..scene.poser import Poser
from ..scene.rig import Rig
from ..settings.derived import settings_from
from ..settings.picks import picked_rows
from ..settings.stored import action_setup, button_of, chosen_bones, setup_of
from .character import ticked_actions
from .outcome import Outcome
from .performances import Performance, load_performance
from .retarget import Borrowed


def prepare(
    rig: Rig, settings: PuppetSettings | None = None, borrowed: Borrowed | None = None
) -> Work[Puppeteer]:
    """Map the body and build the library: from the ticked actions, or from borrowed clips."""
    armature = rig.armature
    settings = settings or settings_from(PuppetSettings, setup_of(armature).puppet)
    actions = ticked_actions(armature)
    clips = yield from stage(read_clips(rig, actions), 0, 0.3 if borrowed else 1)
    body = find_body(rig, clips, chosen_bones(armature))
    if borrowed:
        library = [
            LibraryClip(clip) for clip in (yield from stage(borrowed.clips_for(body), 0.3, 1))
        ]
    else:
        library = [
            LibraryClip(
                body.adopt(clip), *picked_rows(action, frames_of(action)), button_of(action)
            )
            for action, clip in zip(actions, clips, strict=True)
        ]
    built_in, home = [], _home(rig, body)
    if settings.solver == "guided" or not library:
        built_in = [retarget(clip, sample_body(), body) for clip in basic_clips()]
    if library:
        return Puppeteer(body, library, settings, built_in, home)
    count = len(sample_clips())
    return Puppeteer(
        body, [LibraryClip(clip) for clip in built_in[:count]], settings, built_in[count:], home
    )


def _home(rig: Rig, body: Humanoid) -> Home:
    """Where the user has put the root bone: as the assigned action starts, or as it is posed."""
    if not len(body.carriers):
        return Home()
    action, skeleton = assigned(rig.armature)[1], rig.skeleton
    pose = finish(read_clip(rig, action, frames_of(action)[:1])) if action else shown_pose(rig)
    root = skeleton.names.index(body.skeleton.names[body.carriers[-1]])
    to_body = body.to_body @ np.linalg.inv(skeleton.placement)
    now, rest = (to_body @ to_world(skeleton, each)[0, root] for each in (pose, skeleton.rest))
    move = now @ np.linalg.inv(rest)
    if move[2, 2] < 0.99 or np.allclose(move[:2], np.eye(2, 4), atol=0.01):
        return Home()
    hips = complex(on_ground(body.adopt(pose).translations[0, 0]))
    place = min(complex(on_ground(move[:3, 3])), 0j, key=lambda each: abs(each - hips))
    return Home(place, float(transforms.yaw_of(move[:3, :3])))


def poser_for(rig: Rig, puppeteer: Puppeteer) -> tuple[Poser, list[str]]:
    """What writes the puppeteer's poses, and notes on what stands in its way."""
    body, poses = puppeteer.body, puppeteer.library.poses
    poser = Poser(rig, body, [poses], ik=setup_of(rig.armature).puppet.limbs == "IK")
    notes = poser.notes(body.release(retarget(sample_clips()[1][90:91], sample_body(), body)))
    if puppeteer.settings.travel == "root" and not len(body.carriers):
        notes.append("There is no bone above the hips, so the travel stays on them")
    return poser, notes


def _solve(
    poser: Poser, puppeteer: Puppeteer, performance: Performance, start: int
) -> Work[bpy.types.Action]:
    yield from stage(puppeteer.calibrate(performance.performer), 0, 0.25)
    work = puppeteer.bake(performance.take, scene_rate(), performance.name)
    clip = yield from stage(work, 0.25, 0.75)
    action = yield from stage(poser.write(clip, start), 0.75, 1)
    action_setup(action).ticked = False  # a result is not the character's own style
    assign(poser.rig.armature, action, action.slots[0])
    scene = bpy.context.scene
    scene.frame_end = max(scene.frame_end, start + len(clip) - 1)
    review.show(puppeteer.coverage, start)
    return action


def bake_beside(poser: Poser, running: Puppeteer, path: Path, start: int) -> Work[bpy.types.Action]:
    """Solve a take that was just recorded, with what a running puppeteer has learnt."""
    return (yield from _solve(poser, copy.copy(running), load_performance(path), start))


def bake(
    armature: bpy.types.Object,
    performance: Performance,
    settings: PuppetSettings | None = None,
    borrowed: Borrowed | None = None,
    start: int | None = None,
) -> Work[Outcome]:
    """Solve the take into a new action, by default from the scene's first frame, and assign it."""
    rig, start = Rig(armature), bpy.context.scene.frame_start if start is None else start
    puppeteer = yield from stage(prepare(rig, settings, borrowed), 0, 0.2)
    poser, notes = poser_for(rig, puppeteer)
    action = yield from stage(_solve(poser, puppeteer, performance, start), 0.2, 1)
    frames = len(performance.take.resampled(scene_rate()))
    calibration = puppeteer.calibration
    figures = {
        "object": armature.name,
        "action": action.name,
        "frames": frames,
        "rate": scene_rate(),
        "trackers": [
            role for role, used in zip(TRACKER_ROLES, calibration.tracked, strict=True) if used
        ],
        "calibration": "t-pose" if performance.performer.posed else "head height",
        "reach_scale": calibration.reach_scale,
        "leg_scale": calibration.leg_scale,
        "library_poses": len(puppeteer.library.poses),
        "worst_covered": [
            {"seconds": each.seconds, "clip": each.clip} for each in puppeteer.coverage.worst
        ],
    }
    notes = performance.notes + notes + (borrowed.notes if borrowed else [])
    return Outcome(f'Baked {frames} frames into "{action.name}"', notes, figures)
