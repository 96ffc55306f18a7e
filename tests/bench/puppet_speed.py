"""The search beside the paper's least squares, and a live tick beside Blender's bare cost."""

import time
from functools import partial

import bpy
import numpy as np
from cmu_measure import load_cmu
from measure import DATA, QUATERNIUS, aim, rig_of, seconds, timings
from posewright.addon.jobs.performances import load_performance
from posewright.addon.jobs.puppet import poser_for, prepare
from posewright.addon.live.body import BodyDriver
from posewright.addon.scene.rig import gather
from posewright.core.motion.model import TRACKER_ROLES
from posewright.core.motion.retarget import retarget
from posewright.core.puppet.library import LibraryClip
from posewright.core.puppet.puppeteer import Puppeteer
from posewright.core.puppet.roles import tracked_bones
from posewright.core.puppet.search import PoseSearch
from posewright.core.puppet.settings import PuppetSettings
from posewright.core.work import finish

TAKE = DATA / "trackers/vive_10pt/walking.csv"


def papers_search(poses, targets):
    """For each pose, linear least squares in cos, sin and the slide; then the nearest."""
    costs, ones, zeros = [], np.ones(len(targets)), np.zeros(len(targets))
    for x, y, z in poses.transpose(0, 2, 1):
        system = np.block([[x, y], [-y, x], [ones, zeros], [zeros, ones]]).T
        wanted = targets[:, :2].T.ravel()
        solution = np.linalg.lstsq(system, wanted)[0]
        solution[:2] /= np.hypot(*solution[:2])
        costs.append(((system @ solution - wanted) ** 2).sum() + ((z - targets[:, 2]) ** 2).sum())
    return np.argmin(costs)


def search(rig):
    puppeteer = finish(prepare(rig, PuppetSettings(solver="nearest")))
    performance = load_performance(TAKE)
    finish(puppeteer.calibrate(performance.performer))
    targets = puppeteer.calibration.targets(performance.take[500:501]).positions[:, :6]
    poses = puppeteer.library.joints[:, tracked_bones(puppeteer.body)[:6]]
    ours, seen = PoseSearch(poses), np.ones((1, 6), dtype=bool)
    fast, slow = (
        seconds(lambda: ours(targets, seen), 200),
        seconds(lambda: papers_search(poses, targets[0])),
    )
    print(
        f"Search of {len(poses)} poses: {fast * 1e3:.3f} ms, {aim(slow / fast, 'x', least=100)} the paper's"
    )


def tick(rig, make, count):
    performance = load_performance(TAKE, trackers=list(TRACKER_ROLES[:count]))
    began, puppeteer = time.perf_counter(), make()
    finish(puppeteer.calibrate(performance.performer))
    built = time.perf_counter() - began
    minutes = sum(len(clip) / clip.rate for clip in puppeteer.library.clips) / 60
    baked = seconds(lambda: finish(puppeteer.bake(performance.take, 90, "")), 1)
    driver = BodyDriver(
        poser_for(rig, puppeteer)[0], puppeteer, list(TRACKER_ROLES), performance.performer
    )
    armature, take = rig.armature, performance.take
    sizes = {"location": 3, "rotation_quaternion": 4}
    pose = {
        name: gather(armature.pose.bones, name, size).astype("f").ravel()
        for name, size in sizes.items()
    }

    def bare(_):
        for name, values in pose.items():
            armature.pose.bones.foreach_set(name, values)
        armature.update_tag()
        bpy.context.view_layer.update()

    def whole(row):
        driver.drive(take[row : row + 1])
        bpy.context.view_layer.update()

    floor, ticks = np.median(timings(bare, range(1000))), timings(whole, range(len(take)))
    print(
        f"{puppeteer.settings.solver}, {count} trackers, {minutes:.0f} min of clips: "
        f"built in {aim(built / minutes, ' s', most=1)} a minute; bakes at {aim(take.times[-1] / baked, 'x', least=20)} real time; "
        f"tick {np.median(ticks) * 1e3:.2f} ms, "
        f"{aim(np.median(ticks) / floor, 'x', most=5)} the bare {floor * 1e3:.2f} ms; "
        f"99th percentile {aim(np.percentile(ticks, 99) * 1e3, ' ms', most=500 / 90)}"
    )


if __name__ == "__main__":
    mocap = load_cmu()[1]
    quaternius = rig_of(QUATERNIUS)
    search(quaternius)
    body = finish(prepare(quaternius)).body
    clips = [LibraryClip(retarget(each.clip, each.body, body)) for each in mocap]
    for solver, copies, trackers in (
        ("nearest", 1, 6),
        ("guided", 1, 3),
        ("guided", 1, 6),
        ("guided", 10, 6),
    ):
        tick(quaternius, partial(Puppeteer, body, clips * copies, PuppetSettings(solver)), trackers)
