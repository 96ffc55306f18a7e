"""Puts hits on a base clip. All but a fall is added to that clip, so no blow leaves it as it
was."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..errors import SettingError
from ..motion import quaternions, transforms
from ..motion.arrays import UP, Floats, length, off_ground, on_ground
from ..motion.humanoid import Humanoid
from ..motion.ik import Limbs
from ..motion.inertia import decayed, eased
from ..motion.loops import lengthened
from ..motion.model import Clip
from .anatomy import FIRST_LEG, HINGES, HIPS, LIMITS, MOST_BEND, PARTS, Anatomy, Shapes, folds
from .falls import knocked_down
from .footwork import Footwork, Gait
from .ragdoll import Blow, Ragdoll
from .reactions import Cause, Matcher, push_of, reaction_of
from .settings import Hit, HitSettings

RECOVERY = 1.8  # seconds from a hit until nothing of it is left
_CARRY_ON = 0.1  # seconds more of physics, where no clip fits
_BEND_LAG, _STAGGER_LAG = 0.24, 0.3
_STAGGER = 0.27  # leg lengths of travel for each metre a second that the blow gives the body
_LEAST_STEP = 0.06  # of the leg's length; for less, the body sways and comes back
_GIVE = 0.045  # leg lengths by which the knees give, for each metre a second


def check_within(base: Clip, hits: Sequence[Hit]) -> None:
    seconds = (len(base) - 1) / base.rate
    for hit in hits:
        if not 0 <= hit.seconds <= seconds + 0.5 / base.rate:
            raise SettingError(
                f'A hit at {hit.seconds:g} s is outside "{base.name}", which lasts {seconds:.2f} s'
            )


def facing(body: Humanoid, base: Clip) -> Floats:
    """A fighter's hips stand askew, so only a clip that really turns has another front."""
    yaws = np.unwrap(np.angle(np.exp(1j * body.ground(base)[1])))
    return yaws * (np.abs(yaws).max() > np.radians(55))


@dataclass
class Reacted:
    clip: Clip
    played: list[str] = field(default_factory=list)  # for each hit, in the order given
    choices: list[int] = field(default_factory=list)  # how many it had


class Reactor:
    def __init__(
        self,
        anatomy: Anatomy,
        shapes: Shapes,
        settings: HitSettings,
        rate: float,
        reactions: Sequence[tuple[Clip, Cause]] = (),
        walks: Sequence[Clip] = (),
        rise: Clip | None = None,
    ) -> None:
        self.anatomy, self.settings, self.rate, self.rise = anatomy, settings, rate, rise
        self.ragdoll = Ragdoll(anatomy, shapes, settings, rate)
        self.matcher = Matcher(
            [reaction_of(anatomy, clip, cause, rate) for clip, cause in reactions]
        )
        self.gait, self.limbs = Gait.of(anatomy.body, walks), Limbs(anatomy.body, wrist_twist=0)

    def react(self, base: Clip, hits: Sequence[Hit], masked: Collection[int] = ()) -> Reacted:
        """The base is lengthened until the last reaction is over. `masked` bones stay on it."""
        check_within(base, hits)
        body = self.anatomy.body
        last = max((hit.seconds + RECOVERY for hit in hits if hit.force), default=0)
        stretch = _Stretch(self, lengthened(body, base, round(last * self.rate) + 2), masked)
        result, done, upright = Reacted(base, [""] * len(hits), [1] * len(hits)), list[Clip](), 0
        for at, hit in sorted(enumerate(hits), key=lambda each: each[1].seconds):
            frame = round(hit.seconds * self.rate) - sum(map(len, done))
            if frame < upright or not hit.force:
                result.played[at] = "nothing, being down" if hit.force else "nothing"
            elif hit.force < self.settings.knock_down:
                result.played[at], result.choices[at] = stretch.strike(frame, hit)
            else:
                done.append(stretch.finished()[: frame + 1])
                poses = done[-1][np.array([max(frame - 1, 0), frame])]
                rest = stretch.base[frame + 1 :]
                after, upright = knocked_down(
                    self.anatomy, self.ragdoll, poses, stretch.blow(frame, hit), self.rise, rest
                )
                stretch, result.played[at] = (
                    _Stretch(self, Clip(*after.parts, self.rate), masked),
                    "a fall",
                )
        result.clip = Clip(*Clip.joined([*done, stretch.finished()]).parts, self.rate, base.name)
        return result


class _Stretch:
    """A base clip on which the character stays upright, and what the hits so far add to it."""

    def __init__(self, reactor: Reactor, base: Clip, masked: Collection[int]) -> None:
        self._reactor, self._anatomy, self.base = reactor, reactor.anatomy, base
        body, self._times = (
            self._anatomy.body,
            np.arange(round(RECOVERY * base.rate) + 1) / base.rate,
        )
        self._free = body.skeleton.lineages[self._anatomy.bones][:, list(masked)].sum(axis=1) == 0
        self._free[FIRST_LEG:] = False  # IK places the legs
        self._bends, self._sway = np.zeros((len(base), len(PARTS), 3)), np.zeros((len(base), 3))
        self._travel = np.zeros(len(base), dtype=complex)  # in each frame
        self._footwork = Footwork(body, base, reactor.gait)
        self.yaws = facing(body, base)
        self._struck = False

    def blow(self, frame: int, hit: Hit) -> Blow:
        frames = max(round(self._reactor.settings.impact * self.base.rate), 1)
        force = hit.force * self._reactor.settings.impact * self.base.rate / frames
        return Blow(
            hit.part,
            off_ground(np.array(push_of(hit.direction + self.yaws[frame]) * force)),
            frames,
        )

    def strike(self, frame: int, hit: Hit) -> tuple[str, int]:
        """Add a reaction, from the pose and speed that earlier ones have left. Gives its name, and
        the number of choices."""
        reactor, rate, leg = self._reactor, self.base.rate, self._anatomy.body.leg_length
        rows, blow, self._struck = np.array([max(frame - 1, 0), frame]), self.blow(frame, hit), True
        poses = self._anatomy.bent(self.base[rows], self._limited(self._bends[rows]))
        poses.translations[:, 0] += self._sway[rows] * (1, 1, 0)
        poses.translations[1, 0] += off_ground(self._travel[frame])
        reactor.ragdoll.set_up(poses)
        choices = len(reactor.matcher.fitting(hit.direction)) + 1
        by_physics = hit.choice % choices == choices - 1
        bends, way = reactor.ragdoll.effect(
            blow.frames + by_physics * round(_CARRY_ON * rate), blow
        )

        speed = hit.force * reactor.settings.impact / reactor.settings.mass
        push = complex(on_ground(blow.force)) / float(length(blow.force))
        travel = push * min(speed, 3) * _STAGGER * leg
        travel *= abs(travel) > _LEAST_STEP * leg
        goal_bends, goal_way = (
            np.zeros((len(self._times), len(PARTS), 3)),
            np.zeros((len(self._times), 3)),
        )
        name = "physics"
        if not by_physics:
            reaction, start = reactor.matcher.ranked(hit.direction, hit.force, bends)[
                hit.choice % choices
            ]
            start, name = max(start, 1) - 1, reaction.name
            gain, into = min(hit.force / reaction.cause.force, 1.2), slice(len(bends) - 2, None)
            _add(goal_bends[into], gain * reaction.bends[start:])
            _add(goal_way[into], gain * reaction.way[start:] @ transforms.yawed(self.yaws[frame]).T)
        way[:, 2] = way[:, 2].clip(max=0)
        bends = self._handed_over(bends, goal_bends, _BEND_LAG)
        way = self._handed_over(way, goal_way + off_ground(np.array(travel)), _STAGGER_LAG)
        arrived = eased(self._times / 0.6)
        way[:, 2] -= (
            _GIVE * leg * min(speed, 2) * eased(self._times / 0.2) * (1 - eased(self._times - 0.45))
        )
        _add(self._bends[frame:], bends)
        _add(self._sway[frame:], way - off_ground(travel * arrived.astype(complex)))
        _add(self._travel[frame + 1 :], np.diff(travel * arrived))
        if travel:
            from_left = (push * np.exp(-1j * self.yaws[frame])).real < 0
            leading = int(hit.part >= FIRST_LEG + 3 if hit.part >= FIRST_LEG else from_left)
            self._footwork.follow(frame + blow.frames // 2, travel, leading)
        return name, choices

    def _handed_over(self, simulated: Floats, goal: Floats, lag: float) -> Floats:
        """The simulated frames, and then the goal, with the difference dying away smoothly."""
        last, step = len(simulated) - 1, self._times[1]
        gaps = simulated[-2:] - goal[last - 1 : last + 1]
        times = self._times[: len(goal) - last].reshape(-1, *[1] * (goal.ndim - 1))
        left = decayed(gaps[1], (gaps[1] - gaps[0]) / step, lag, times) * (
            1 - eased(2 * times / times[-1] - 1)
        )
        return np.concatenate([simulated[:-1], goal[last:] + left])

    def _limited(self, bends: Floats) -> Floats:
        sizes = length(bends)[..., None] / LIMITS[:, None]
        return bends * self._free[:, None] / (1 + sizes**4) ** 0.25

    def finished(self) -> Clip:
        if not self._struck:
            return self.base
        body, limbs, anatomy = self._anatomy.body, self._reactor.limbs, self._anatomy
        posture = body.posture(self.base)
        before, feet = body.joints(posture), limbs.bones[2:, 2]
        bends = self._limited(self._bends)
        for (part, axis), folded in zip(
            HINGES.items(), folds(before[:, anatomy.bones]).T, strict=True
        ):
            along = bends[:, part] @ axis
            room = np.where(along < 0, folded, np.maximum(MOST_BEND - folded, 0)) + 1e-6
            bends[:, part] += np.outer(room * np.tanh(along / room) - along, axis)
        clip = body.moved(
            anatomy.bent(self.base, bends), self._travel.cumsum(), np.zeros(len(bends))
        )
        clip.translations[:, 0] += self._sway

        struck = body.posture(clip)
        joints = body.joints(struck)
        goals, turns = joints[:, limbs.bones[:, 2]], struck.turns[:, limbs.bones[:, 2]]
        goals[:, 2:], turns[:, 2:] = (
            before[:, feet] + self._footwork.offsets(),
            posture.turns[:, feet],
        )
        # Where a leg would fall short, the body comes down to it.
        reaches = length(np.diff(before[:, limbs.bones[2:]], axis=2)).sum(axis=2)
        reaches = np.maximum(
            0.98 * reaches, length(before[:, feet] - before[:, limbs.bones[2:, 0]])
        )
        legs = joints[:, limbs.bones[2:, 0]] - goals[:, 2:]
        drops = legs[..., 2] - np.sqrt(
            np.maximum(reaches**2 - length(legs[..., :2]) ** 2, (0.4 * reaches) ** 2)
        )
        drop = (drops.clip(0) ** 4).sum(axis=1) ** 0.25
        struck.offsets[:, 0, 2] -= drop
        goals[:, :2, 2] -= drop[:, None]
        limbs.reach(struck, joints - drop[:, None, None] * UP, goals, turns)

        # IK would also twist limbs that it need not move, so it counts only as far as there is a
        # reaction.
        solved, legs_of = (
            body.pose(struck, clip.copy()),
            np.flatnonzero(body.lineages[:, limbs.bones[2:, 0]].any(axis=1)),
        )
        unrest = length(goals[:, 2:] - before[:, feet] - (joints - before)[:, :1]).sum(
            axis=1
        ) + length(bends[:, HIPS])
        shares = np.minimum(unrest / (0.003 * body.leg_length), 1)[:, None, None]
        clip.rotations[:, legs_of] = quaternions.slerp(
            clip.rotations[:, legs_of], solved.rotations[:, legs_of], shares
        )
        clip.translations[:, 0] = solved.translations[:, 0]
        return clip


def _add(rows: np.ndarray, values: np.ndarray) -> None:
    """As many as there is room for."""
    rows[: len(values)] += values[: len(rows)]
