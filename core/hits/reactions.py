"""The character's reaction clips: what each answers, and which best continues a simulated blow."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..motion.arrays import Floats, length, on_ground
from ..motion.feature_search import FeatureSearch
from ..motion.inertia import eased
from ..motion.model import Clip
from .anatomy import CHEST, FIRST_LEG, HEAD, TWINS, Anatomy

LONGEST = 1.3  # seconds of a reaction that are played
_FITS = np.radians(50)
_USUAL_FORCE, _USUAL_SWAY = (
    600.0,
    0.2,
)  # a blow of so many newtons sways the trunk so many leg lengths


def is_reaction(name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return bool(re.search(r"(?<![a-z])(hit|hurt|react|damage|impact|stagger|flinch|pain)", words))


@dataclass(frozen=True)
class Cause:
    """The blow that a clip answers."""

    direction: float  # as a hit's
    force: float
    onset: float  # seconds into the clip


def push_of(direction: float) -> complex:
    """Along the floor, for a body that faces forward."""
    return complex(1j * np.exp(1j * direction))


def _sways(anatomy: Anatomy, clip: Clip) -> Floats:
    """(frames, 2, 3): the way of the chest's top and of the head's, in leg lengths."""
    body, parts = anatomy.body, [CHEST, HEAD]
    posture = body.posture(clip)
    tops = (
        body.joints(posture)[:, anatomy.bones[parts]]
        + (posture.turns[:, anatomy.bones[parts]] @ anatomy.spans[parts, :, None])[..., 0]
    )
    return (tops - tops[0]) / body.leg_length


def estimate(anatomy: Anatomy, clip: Clip) -> Cause:
    """From the first large sway of chest and head."""
    sways = on_ground(_sways(anatomy, clip).mean(axis=1))
    sizes = np.abs(sways)
    first = int((sizes >= 0.6 * sizes.max()).argmax())
    onset = max(int((sizes >= 0.1 * sizes.max()).argmax()) - 1, 0) / clip.rate
    force = _USUAL_FORCE * np.clip(np.sqrt(sizes.max() / _USUAL_SWAY), 0.4, 2)
    return Cause(float(np.angle(sways[first] / 1j)), float(force), onset)


def _features(push: complex, force: float, bends: Floats) -> Floats:
    """The blow, and how hips, spine, chest and head are bent and bending, as if by a usual blow."""
    trunk = bends[:, : HEAD + 1].reshape(len(bends), -1) * _USUAL_FORCE / force
    cause = np.tile((2 * push.real, 2 * push.imag, 0.2 * np.log(force)), (len(bends), 1))
    return np.hstack([cause, trunk, np.diff(trunk, axis=0, prepend=trunk[:1])])


@dataclass(frozen=True)
class Reaction:
    """From its onset on, as bends and the hips' way from its first pose, to which it returns."""

    name: str
    cause: Cause
    bends: Floats
    way: Floats

    def mirrored(self) -> "Reaction":
        cause = replace(self.cause, direction=-self.cause.direction)
        return Reaction(
            f"{self.name}, mirrored",
            cause,
            self.bends[:, TWINS] * (1, -1, -1),
            self.way * (-1, 1, 1),
        )


def reaction_of(anatomy: Anatomy, clip: Clip, cause: Cause, rate: float) -> Reaction:
    seconds = min(max((len(clip) - 1) / clip.rate - cause.onset, 0.1), LONGEST)
    played = clip.at(cause.onset + np.arange(round((seconds + 0.2) * rate) + 1) / rate)
    fade = 1 - eased(np.linspace(-1.2, 1, len(played)))
    bends = anatomy.bends(played[:1], played) * fade[:, None, None]
    bends[:, FIRST_LEG:] = 0
    way = (played.translations[:, 0] - played.translations[0, 0]) * fade[:, None]
    way /= np.maximum(length(way).max() / (0.15 * anatomy.body.leg_length), 1)  # our steps travel
    return Reaction(clip.name, cause, _softened(bends, rate), _softened(way, rate))


def _softened(values: Floats, rate: float) -> Floats:
    """Game clips have corners at their keys."""
    from scipy.ndimage import gaussian_filter1d

    return gaussian_filter1d(values, 0.03 * rate, 0, mode="constant")


class Matcher:
    def __init__(self, reactions: Sequence[Reaction]) -> None:
        self._reactions = [each for one in reactions for each in (one, one.mirrored())]
        self._searches = []
        for each in self._reactions:
            rising = each.bends[: int(length(each.bends[:, : HEAD + 1]).sum(axis=1).argmax()) + 1]
            features = _features(push_of(each.cause.direction), each.cause.force, rising)
            self._searches.append(FeatureSearch(features, np.zeros(len(features), dtype=int), 1))

    def fitting(self, direction: float) -> list[int]:
        return [
            at
            for at, each in enumerate(self._reactions)
            if np.cos(each.cause.direction - direction) > np.cos(_FITS)
        ]

    def ranked(self, direction: float, force: float, bends: Floats) -> list[tuple[Reaction, int]]:
        """The reactions that fit, the best first, each with its frame that is most like the last
        bends."""
        query = _features(push_of(direction), force, bends[-2:])[-1:]
        found = [(*self._searches[at](query), at) for at in self.fitting(direction)]
        return [
            (self._reactions[at], int(frame[0]))
            for frame, _, at in sorted(found, key=lambda each: each[1][0])
        ]
