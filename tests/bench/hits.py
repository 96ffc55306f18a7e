"""500 random hits on each of three characters, and the speed of editing and generating."""

import bpy
import numpy as np
from measure import DATA, KNIGHT, QUATERNIUS, aim, rig_of, seconds
from posewright.addon.jobs import hits as jobs
from posewright.addon.jobs.target import Target
from posewright.addon.scene.actions import assign
from posewright.core.hits.anatomy import FIRST_LEG, LIMITS
from posewright.core.hits.footwork import ball_heights
from posewright.core.hits.reactions import push_of
from posewright.core.hits.settings import Hit, HitSettings
from posewright.core.motion.arrays import apply, length, on_ground
from posewright.core.motion.loops import lengthened
from posewright.core.networks.lessons import generate
from posewright.core.work import finish

CASES = (
    (KNIGHT, ("Idle", "Walking_A")),
    (QUATERNIUS, ("Idle_Loop", "Walk_Loop")),
    (DATA / "mocap/cmu_60fps/16_15.bvh", ("16_15",)),
)
TARGETS = {
    "within 45 degrees": {"least": 0.95},
    "further when harder": {"least": 0.95},
    "pop": {"most": 1.5},
    "extra slide": {"most": 2},
    "extra sink": {"most": 1},
    "of the limit": {"most": 1},
}


def watched(anatomy, clip):
    """Joints, and the middles of the parts."""
    posture = anatomy.body.posture(clip)
    joints = anatomy.body.joints(posture)
    return joints, joints[:, anatomy.bones] + apply(
        posture.turns[:, anatomy.bones], anatomy.spans / 2
    )


def feet(body, clip, joints):
    """The mean speed in cm/s of feet within 2 cm of the floor, and their deepest point."""
    heights, toes = ball_heights(body, clip), [body.bones["left_foot"], body.bones["right_foot"]]
    speeds = length(np.diff(joints[:, toes, :2], axis=0)) * clip.rate * 100
    return speeds, heights * 100


def one_hit(reactor, base, random):
    anatomy, rate = reactor.anatomy, base.rate
    hit = Hit(
        random.uniform(0.2, 0.9),
        random.integers(FIRST_LEG),
        random.uniform(-np.pi, np.pi),
        random.uniform(300, 900),
    )
    reacted = reactor.react(base, [hit])
    clip, harder = (
        reacted.clip,
        reactor.react(base, [Hit(*[*vars(hit).values()][:3], hit.force * 1.3)]).clip,
    )
    plain = lengthened(anatomy.body, base, len(clip))[: len(clip)]
    (joints, parts), (before, spared) = watched(anatomy, clip), watched(anatomy, plain)
    start = round(hit.seconds * rate)
    impact, span = start + round(0.1 * rate), round(0.1 * rate)
    moved, further = (
        on_ground(each[impact, hit.part] - spared[impact, hit.part])
        for each in (parts, watched(anatomy, harder)[1])
    )
    yaws = anatomy.body.ground(base)[1]
    aim = push_of(hit.direction + yaws[start] * (np.abs(yaws).max() > np.radians(55)))
    peaks = np.append(0, length(np.diff(joints, 2, axis=0)).max(axis=1))
    own = np.append(0, length(np.diff(before, 2, axis=0)).max(axis=1))  # the base has corners too
    overs = impact + span * (reacted.played[0] == "physics"), start + round(1.8 * rate)
    pop = max(
        peaks[at] / max(*peaks[at - span : at], *peaks[at + 1 : at + span + 1], own[at])
        for at in overs
        if at < len(peaks)
    )
    (speeds, heights), (theirs, floor) = (
        feet(anatomy.body, clip, joints),
        feet(anatomy.body, plain, before),
    )
    down = [
        np.maximum(each[1:], each[:-1]) < np.percentile(floor, 10) + 2 for each in (heights, floor)
    ]
    last = min(start + round(2 * rate), len(clip) - 1)
    return {
        "within 45 degrees": abs(np.angle(moved / aim)) < np.pi / 4,
        "further when harder": abs(further) > abs(moved),
        "pop": pop,
        "pop within 1.5": pop <= 1.5,
        "extra slide": speeds[down[0]].mean() - theirs[down[1]].mean(),
        "extra sink": floor.min() - heights.min(),
        "of the limit": (length(anatomy.bends(plain, clip)) / LIMITS)[:, :FIRST_LEG].max(),
        "left after 2 s": np.ptp(joints[last] - before[last], axis=0).max() * 100,
    }


def measure(path, names):
    armature = rig_of(path, 30).armature
    target, random = finish(Target(armature).prepare()), np.random.default_rng(0)
    reactor, bases = (
        target.reactor(HitSettings()),
        [target.clip(bpy.data.actions[name]) for name in names],
    )
    found = [one_hit(reactor, bases[number % len(bases)], random) for number in range(500)]
    print(path.stem[:12])
    for name in found[0]:
        values = np.array([each[name] for each in found], dtype=float)
        print(
            f"  {name}: {aim(values.mean(), **TARGETS.get(name, {}))}, at most {values.max():.2f}"
        )

    spent = seconds(lambda: finish(generate(reactor, bases[0], 9000, seed=0)), 1)
    print(
        f"  Continuous generation, on one core: {aim(9000 / 30 / spent, 'x', least=100)} real time"
    )

    long = lengthened(target.body, bases[0], 300)[:300]
    action = finish(jobs.write_result(target, long, long, 1, "Long"))
    assign(armature, action, action.slots[0])
    for frame in (20, 100, 200):
        bpy.context.scene.frame_set(frame)
        finish(jobs.add_hit(armature, None))
    spent = seconds(lambda: setattr(armature.posewright.hits.hits[1], "force", 700))
    print(f"  Editing one of three hits in 10 s: {aim(spent, ' s', most=0.2)}")


if __name__ == "__main__":
    for case in CASES:
        measure(*case)
