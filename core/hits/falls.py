"""A knock-down: the limp ragdoll falls, and a clip, if there is one, gets it up again."""

import re

import numpy as np

from ..motion import quaternions
from ..motion.arrays import on_ground
from ..motion.humanoid import Humanoid
from ..motion.inertia import eased
from ..motion.model import Clip
from .anatomy import Anatomy
from .ragdoll import Blow, Ragdoll

_FALL_SECONDS, _GATHER_SECONDS, _RESUME_SECONDS = 1.8, 0.6, 0.35


def gets_up(body: Humanoid, clip: Clip) -> bool:
    """By its name, and by a head that starts near the floor and ends high."""
    if not re.search(r"(get|getting|stand|standing)[ _-]?up|rise|revive", clip.name.lower()):
        return False
    heads = (
        body.joints(body.posture(clip[np.array([0, -1])]))[:, body.bones["head"], 2]
        / body.joint("head")[2]
    )
    return bool(heads[0] < 0.5 < 0.8 < heads[1])


def _faded_in(pose: Clip, clip: Clip, seconds: float) -> Clip:
    shares = eased(np.arange(1, len(clip) + 1) / (seconds * clip.rate))
    return pose[np.zeros(len(clip), dtype=int)].blended(clip, shares[:, None, None])


def knocked_down(
    anatomy: Anatomy, ragdoll: Ragdoll, poses: Clip, blow: Blow, rise: Clip | None, rest: Clip
) -> tuple[Clip, int]:
    """What follows the second of two poses, and how many frames pass before `rest` resumes."""
    body, rate = anatomy.body, rest.rate
    ragdoll.set_up(poses, limp=True)
    bends, way = ragdoll.run(round(_FALL_SECONDS * rate), blow)
    start = body.moved(poses[np.ones(len(way), dtype=int)], on_ground(way), np.zeros(len(way)))
    fall = anatomy.bent(start, quaternions.to_vector(bends))[1:]
    fall.translations[:, 0, 2] += way[1:, 2]
    if rise is None:
        return Clip.joined([fall, fall[np.full(len(rest), -1)]]), len(fall) + len(rest)

    times = (
        np.arange(-round(_GATHER_SECONDS * rate / 2), round((len(rise) - 1) / rise.rate * rate) + 1)
        / rate
    )
    rise = rise.at(times)
    lying, waiting = (
        on_ground(body.joints(body.posture(each))[0, [0, body.bones["head"]]])
        for each in (fall[-1:], rise[:1])
    )
    turn = np.exp(1j * np.angle((lying[1] - lying[0]) / (waiting[1] - waiting[0])))
    rise = _placed(body, rise, lying[0] - waiting[0] * turn, turn)
    rise = _faded_in(fall[-1:], Clip(*rise.parts, rate), _GATHER_SECONDS)
    (here, facing), (there, faced) = body.ground(rise[-1:]), body.ground(rest[:1])
    turn = np.exp(1j * (facing[0] - faced[0]))
    rest = _faded_in(
        rise[-1:], _placed(body, rest, here[0] - there[0] * turn, turn), _RESUME_SECONDS
    )
    return Clip.joined([fall, rise, rest]), len(fall) + len(rise)


def _placed(body: Humanoid, clip: Clip, slide: complex, turn: complex) -> Clip:
    return body.moved(clip, np.full(len(clip), slide), np.full(len(clip), np.angle(turn)))
