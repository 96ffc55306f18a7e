"""Puppet's jobs: getting a character ready, and baking a take onto it."""

from dataclasses import dataclass, field
from pathlib import Path

import bpy

from ...core.errors import FileError, SettingError, TrackingError
from ...core.formats.takes import TakeSettings, read_take
from ...core.motion.model import TRACKER_ROLES, Take
from ...core.motion.retarget import retarget
from ...core.puppet.library import LibraryClip
from ...core.puppet.performer import Performer, find_performer, first_complete_row, in_tpose
from ...core.puppet.puppeteer import Puppeteer
from ...core.puppet.settings import PuppetSettings
from ...core.work import Work, stage
from ..live import review
from ..sample.figure import sample_body
from ..sample.motions import basic_clips, sample_clips, sample_take
from ..scene.actions import assign, frames_of, scene_rate
from ..scene.bodies import find_body, read_clips
from ..scene.clips import write_clip
from ..scene.rig import Rig
from ..settings.derived import settings_from
from ..settings.picks import picked_rows
from ..settings.stored import action_setup, chosen_bones, setup_of
from .character import ticked_actions
from .outcome import Outcome
from .retarget import Borrowed


@dataclass(frozen=True)
class Performance:
    """A take, ready to play."""

    name: str
    take: Take
    performer: Performer
    notes: list[str] = field(default_factory=list)


def load_performance(
    path: Path,
    calibration: Path | None = None,
    trackers: list[str] | None = None,
    settings: TakeSettings | None = None,
) -> Performance:
    """Read a take and find its performer. `trackers` keeps only those roles."""
    settings = settings or TakeSettings()
    take, notes = read_take(path, settings)
    if trackers is not None:
        take = take.with_roles(_roles(trackers))
    performer = find_performer(take)
    if calibration:
        posed, more = read_take(calibration, settings)
        row = first_complete_row(posed.with_roles(take.roles))
        if not in_tpose(row)[0]:
            raise TrackingError(f"{calibration.name} does not start with a T-pose")
        performer, notes = find_performer(row), notes + more
    elif not performer.posed:
        notes.append(
            f"{path.name} starts with no T-pose, so head height and standard grips were used"
        )
    seen = take.with_roles(TRACKER_ROLES).seen.any(axis=0)
    if unused := [
        role for role, each in zip(TRACKER_ROLES, seen & ~performer.tracked, strict=True) if each
    ]:
        notes.append(f"Not used, for want of a standing T-pose with them: {', '.join(unused)}")
    return Performance(path.stem, take, performer, list(dict.fromkeys(notes)))


def _roles(trackers: list[str]) -> list[str]:
    if unknown := [role for role in trackers if role not in TRACKER_ROLES]:
        raise SettingError(f'"{unknown[0]}" is no tracker. Choose from {", ".join(TRACKER_ROLES)}')
    return [role for role in TRACKER_ROLES if role in trackers or role in TRACKER_ROLES[:3]]


def stored_roles(armature: bpy.types.Object) -> list[str]:
    return _roles(list(setup_of(armature).puppet.trackers))


def stored_performance(armature: bpy.types.Object) -> Performance:
    """The take that the armature's set-up names."""
    setup, roles = setup_of(armature).puppet, stored_roles(armature)
    if setup.source == "SAMPLE":
        take = sample_take().with_roles(roles)
        return Performance("Sample Take", take, find_performer(take))
    if not setup.take:
        raise FileError("Choose a take file first")
    calibration = Path(bpy.path.abspath(setup.calibration)) if setup.calibration else None
    settings = settings_from(TakeSettings, setup)
    return load_performance(Path(bpy.path.abspath(setup.take)), calibration, roles, settings)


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
            LibraryClip(body.adopt(clip), *picked_rows(action, frames_of(action)))
            for action, clip in zip(actions, clips, strict=True)
        ]
    built_in = []
    if settings.solver == "guided" or not library:
        built_in = [retarget(clip, sample_body(), body) for clip in basic_clips()]
    if library:
        return Puppeteer(body, library, settings, built_in)
    count = len(sample_clips())
    return Puppeteer(
        body, [LibraryClip(clip) for clip in built_in[:count]], settings, built_in[count:]
    )


def constraint_notes(rig: Rig, puppeteer: Puppeteer) -> list[str]:
    posed = rig.armature.pose.bones
    mapped = (posed[bone] for bone in puppeteer.body.bone_map.values())
    held = [
        bone.name for bone in mapped if any(c.enabled and c.influence for c in bone.constraints)
    ]
    return [f"Constraints override Puppet on {', '.join(held)}. Turn them off to see it"] * bool(
        held
    )


def bake(
    armature: bpy.types.Object,
    performance: Performance,
    settings: PuppetSettings | None = None,
    borrowed: Borrowed | None = None,
) -> Work[Outcome]:
    """Solve the take into a new action that starts on the scene's first frame, and assign it."""
    rig, scene = Rig(armature), bpy.context.scene
    puppeteer = yield from stage(prepare(rig, settings, borrowed), 0, 0.2)
    yield from stage(puppeteer.calibrate(performance.performer), 0.2, 0.4)
    clip = yield from stage(
        puppeteer.bake(performance.take, scene_rate(), performance.name), 0.4, 0.8
    )
    action = yield from stage(write_clip(rig, clip, scene.frame_start), 0.8, 1)
    action_setup(action).ticked = False  # a result is not the character's own style
    assign(armature, action, action.slots[0])
    scene.frame_end = max(scene.frame_end, scene.frame_start + len(clip) - 1)
    calibration = puppeteer.calibration
    figures = {
        "object": armature.name,
        "action": action.name,
        "frames": len(clip),
        "rate": clip.rate,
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
    review.show(puppeteer.coverage, scene.frame_start)
    notes = (
        performance.notes + constraint_notes(rig, puppeteer) + (borrowed.notes if borrowed else [])
    )
    return Outcome(f'Baked {len(clip)} frames into "{action.name}"', notes, figures)
