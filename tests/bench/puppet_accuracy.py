"""Both solvers on the CMU measure, the style proof, and the Vive takes' withheld trackers.

Arguments pick parts: cmu, subjects, ahead, style, vive.
"""

import sys

import numpy as np
from cmu_measure import load, load_cmu, score, summary, take_of
from measure import DATA, QUATERNIUS, aim, rig_of
from posewright.addon.jobs.performances import load_performance
from posewright.addon.jobs.puppet import prepare
from posewright.addon.sample.figure import sample_body
from posewright.addon.sample.motions import basic_clips
from posewright.core.motion import quaternions, transforms
from posewright.core.motion.arrays import length
from posewright.core.motion.model import TRACKER_ROLES, Clip
from posewright.core.motion.retarget import retarget
from posewright.core.puppet.calibration import Calibration
from posewright.core.puppet.library import LibraryClip
from posewright.core.puppet.performer import find_performer
from posewright.core.puppet.puppeteer import Puppeteer
from posewright.core.puppet.roles import tracked_bones
from posewright.core.puppet.settings import PuppetSettings
from posewright.core.work import finish
from scipy.spatial.distance import cdist

SETTINGS = {
    "nearest, the paper's weight": PuppetSettings("nearest", smoothing=0.225),
    "nearest": PuppetSettings("nearest"),
    "guided, style 0": PuppetSettings(style=0),
    "guided": PuppetSettings(),
}
TARGETS = {  # centimetres, by settings and trackers
    ("guided, style 0", 3): 7.0,
    ("guided, style 0", 6): 1.5,
    ("guided", 3): 8.5,
    ("guided", 6): 3.5,
}


def puppeteer_for(body, library, settings):
    clips = [LibraryClip(retarget(each.clip, each.body, body)) for each in library]
    basics = [retarget(clip, sample_body(), body) for clip in basic_clips()]
    return Puppeteer(body, clips, settings, basics)


def cmu(held_out=False, settings=SETTINGS):
    tests, library = load_cmu()
    scores = {}
    for seed, test in enumerate(tests):
        others = [each for each in library if not held_out or each.subject != test.subject]
        guided = puppeteer_for(test.body, others, SETTINGS["guided"])
        for name, guided.settings in settings.items():
            solving = guided
            if guided.settings.solver == "nearest":
                clips = [LibraryClip(clip) for clip in guided.library.clips]
                solving = Puppeteer(test.body, clips, guided.settings)
            for trackers in (3, 6):
                take = take_of(test, trackers, seed)
                finish(solving.calibrate(find_performer(take)))
                scores.setdefault((name, trackers), []).append(score(test, solving, take))
    for (name, trackers), each in scores.items():
        told = summary(each, None if held_out else TARGETS.get((name, trackers)))
        print(f"CMU{', subjects held out' * held_out}, {name}, {trackers}: {told}")


def subjects():
    cmu(held_out=True)


def ahead():
    cmu(settings={"guided, looking ahead": PuppetSettings(look_ahead=True)})


def shapes(body, clip):
    """Two ways to compare poses. In the second, arms and head are left out: trackers pin them."""
    posture = body.posture(clip)
    joints = body.joints(posture)
    facing = transforms.yawed(transforms.yaw_of(posture.turns[:, 0]))
    pinned = [body.bones[part] for part in ("head", "left_upper_arm", "right_upper_arm")]
    free = np.flatnonzero(~body.lineages[:, pinned].any(axis=1))[1:]
    return {
        "all joints' places": (joints - joints[:, :1] * (1, 1, 0)) @ facing,
        "trunk and leg rotations": quaternions.to_matrix(clip.rotations[:, free]),
    }


def style():
    for folder, source, names in (
        ("100style", "cmu_60fps/16_15", ("angry", "rushed")),
        ("bandai_namco", "bandai_namco/walk_normal_001", ("old", "childish")),
    ):
        take = take_of(load(DATA / f"mocap/{source}.bvh"), 3, seed=0)
        paths = [sorted((DATA / "mocap" / folder).glob(f"*{name}*.bvh")) for name in names]
        libraries = [[load(path) for path in each] for each in paths]
        body = libraries[0][0].body
        puppeteers = [puppeteer_for(body, each, PuppetSettings()) for each in libraries]
        poses = [shapes(body, Clip.joined(each.library.clips)) for each in puppeteers]
        for own, puppeteer in enumerate(puppeteers):
            for puppeteer.settings in (PuppetSettings(), PuppetSettings(style=1)):
                finish(puppeteer.calibrate(find_performer(take)))
                solved = shapes(body, body.adopt(finish(puppeteer.bake(take, 30, ""))[1:]))
                for way, found in solved.items():
                    gaps = [cdist(flat(found), flat(each[way])).min(axis=1) for each in poses]
                    print(
                        f"Through {names[own]} at style {puppeteer.settings.style}, by {way}: "
                        f"{aim((np.argmin(gaps, axis=0) == own).mean() * 100, '%', least=90)} nearer its own poses"
                    )


def flat(frames):
    return frames.reshape(len(frames), -1)


def vive():
    rig = rig_of(QUATERNIUS)
    solvers = {name: finish(prepare(rig, SETTINGS[name])) for name in ("nearest", "guided")}
    body, totals = solvers["guided"].body, []
    for path in sorted((DATA / "trackers/vive_10pt").glob("*.csv")):
        whole, three = load_performance(path), load_performance(path, trackers=TRACKER_ROLES[:3])
        truth = Calibration(body, whole.performer).targets(whole.take).positions[:, 3:6]
        errors = {"still feet": length(truth - truth[0])[:, 1:].mean()}
        for name, puppeteer in solvers.items():
            finish(puppeteer.calibrate(three.performer))
            clip = body.adopt(finish(puppeteer.bake(three.take, three.take.rate, "")))
            misses = length(body.joints(body.posture(clip))[:, tracked_bones(body)[3:6]] - truth)
            errors |= {name: misses.mean(), f"{name} feet": misses[:, 1:].mean()}
        totals.append([errors["nearest"], errors["guided"]])
        print(path.stem, ", ".join(f"{name} {cm * 100:.1f} cm" for name, cm in errors.items()))
    nearest, guided = np.mean(totals, axis=0)
    print(
        f"Vive: {guided * 100:.1f} cm, {aim(guided / nearest, 'x', most=0.7)} the nearest solver's error"
    )


if __name__ == "__main__":
    for part in sys.argv[1:] or ("cmu", "subjects", "ahead", "style", "vive"):
        globals()[part]()
