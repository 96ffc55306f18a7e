"""The CMU measure: takes made from held-out clips, solved on those clips' own skeletons."""

from dataclasses import dataclass

import numpy as np
from measure import DATA, aim, rig_of
from posewright.addon.scene.actions import actions_of
from posewright.addon.scene.bodies import find_body, read_clips
from posewright.core.motion import quaternions
from posewright.core.motion.arrays import apply, length, unit
from posewright.core.motion.humanoid import Humanoid
from posewright.core.motion.kinematics import heads
from posewright.core.motion.model import TRACKER_ROLES, Clip, Take
from posewright.core.motion.mounts import STANDARD_MOUNTS
from posewright.core.puppet.roles import tracked_bones
from posewright.core.work import finish

LIMB = ("Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot", "ToeBase")
JOINTS = [
    "Hips",
    "Spine",
    "Spine1",
    "Neck1",
    "Head",
    *(side + name for side in ("Left", "Right") for name in LIMB),
]
HANDS, FEET, TOES = [7, 14], [10, 17], [11, 18]
# A headset, two grips, a tracker on the back and one on each instep; each is then off by up to 3 cm
# along every axis, and turned any way.
MOUNTS = np.vstack([STANDARD_MOUNTS, (0, 0.12, 0), (0, -0.06, 0.03), (0, -0.06, 0.03)])


@dataclass
class Recorded:
    name: str
    body: Humanoid
    clip: Clip  # on the body's skeleton

    @property
    def subject(self):
        return self.name.split("_")[0]


def load(path, unit=None):
    rig = rig_of(path, unit=unit)
    clips = finish(read_clips(rig, actions_of(rig.armature)))
    body = find_body(rig, clips)
    return Recorded(path.stem, body, body.adopt(clips[0]))


def load_cmu():
    """The tests and the library."""
    paths = sorted((DATA / "mocap/cmu_60fps").glob("*.bvh"), key=lambda path: path.name.encode())
    clips = [load(path, 0.0254 / 0.45) for path in paths]
    return clips[2::5], [each for index, each in enumerate(clips) if index % 5 != 2]


def take_of(test, trackers, seed):
    """The T-pose, then the clip."""
    body, random = test.body, np.random.default_rng(seed)
    posture, bones = (
        body.posture(Clip.joined([body.skeleton.rest, test.clip])),
        tracked_bones(body)[:6],
    )
    turns = posture.turns[:, bones]
    positions = body.joints(posture)[:, bones] + apply(
        turns, MOUNTS + random.uniform(-0.03, 0.03, (6, 3))
    )
    rotations = quaternions.multiply(
        quaternions.from_matrix(turns), unit(random.normal(size=(6, 4)))
    )
    take = Take(TRACKER_ROLES[:6], np.arange(len(posture)) / test.clip.rate, positions, rotations)
    return take.with_roles(TRACKER_ROLES[:trackers])


def score(test, puppeteer, take):
    """Arrays over the frames, to be pooled over clips."""
    rig, rate = puppeteer.body.rig, test.clip.rate
    columns = [rig.names.index(name) for name in JOINTS]
    solved, truth = (
        in_body_space(body, clip)[:, columns]
        for body, clip in (
            (puppeteer.body, finish(puppeteer.bake(take, rate, ""))[1:]),
            (test.body, test.body.release(test.clip)),
        )
    )
    ends = HANDS + FEET * (len(take.roles) > 3)
    targets = type(puppeteer.calibration)(puppeteer.body, puppeteer.calibration.performer).targets(
        take
    )
    # A toe is planted where it is within 3 cm of its lowest and slower than 15 cm/s.
    toes = truth[:, TOES]
    planted = (toes[1:, :, 2] < np.percentile(toes[..., 2], 5) + 0.03) & (
        length(np.diff(toes, axis=0)) * rate < 0.15
    )
    return {
        "error": length(solved - truth).mean(axis=1) * 100,
        "jerk": length(np.diff(solved, 3, axis=0)).mean(axis=1),
        "true jerk": length(np.diff(truth, 3, axis=0)).mean(axis=1),
        "on target": length(
            solved[:, ends] - targets.positions[1:, [1, 2, 4, 5][: len(ends)]]
        ).ravel()
        < 0.01,
        "slide": (length(np.diff(solved[:, TOES, :2], axis=0)) * rate)[planted] * 100,
        "sink": np.maximum(toes - solved[:, TOES], 0)[1:, :, 2][planted] * 100,
    }


def in_body_space(body, clip):
    to_body = body.to_body @ np.linalg.inv(body.rig.placement)
    return heads(body.rig, clip) @ to_body[:3, :3].T + to_body[:3, 3]


def summary(scores, most_error=None):
    pooled = {name: np.concatenate([each[name] for each in scores]) for name in scores[0]}
    mean = {name: values.mean() for name, values in pooled.items()}
    jitter, slide, sink = (1.5, 2, 1) if most_error else (None, None, None)
    return (
        f"error {aim(mean['error'], ' cm', most=most_error)}, "
        f"jitter {aim(mean['jerk'] / mean['true jerk'], 'x', most=jitter)}, "
        f"on target {mean['on target']:.1%}, slide {aim(mean['slide'], ' cm/s', most=slide)} "
        f"(median {np.median(pooled['slide']):.1f}), sink {aim(mean['sink'], ' cm', most=sink)}"
    )
