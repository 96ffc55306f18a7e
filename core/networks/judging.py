"""How well a model reacts to hits that it has never seen, beside its teacher."""

import time

import numpy as np

from ..hits.footwork import ball_heights
from ..hits.reactor import Reactor
from ..motion.arrays import Floats, length
from ..motion.model import Clip
from ..work import Work
from .encoding import RATE, Codec
from .lessons import endless, episode, random_hit, random_hits
from .player import Player

_SEED, _HITS, _DIRECTIONS = 1_000_003, 60, 8
_LEAD, _SECOND, _MINUTE = 30, round(RATE), round(60 * RATE)


class Judge:
    """Lengths are in centimetres."""

    def __init__(self, reactor: Reactor, base: Clip) -> None:
        self._reactor, self.codec = reactor, Codec(reactor.anatomy, base[:1])
        self._base = endless(self.codec, base, _MINUTE)

    def _joints(self, poses: Floats) -> Floats:
        return self.codec.body.joints(self.codec.posture(poses)[0]) * 100

    def prepare(self) -> Work[dict[str, float]]:
        """The errors of ignoring hits, and of replaying the mean reaction to each direction."""
        random, short = np.random.default_rng(_SEED), self._base[: _LEAD + _SECOND + 1]
        hits, taught = [random_hit(_LEAD, random) for _ in range(5 * _HITS)], []
        for hit in hits:
            taught.append(episode(self._reactor, self.codec, short, [hit])[0])
            yield len(taught) / len(hits)
        self._hits, self._lead_in = hits[:_HITS], taught[0][: _LEAD + 1]
        joints = np.array([self._joints(each[_LEAD + 1 :]) for each in taught])
        self._true, ignored = (
            joints[:_HITS],
            self._joints(episode(self._reactor, self.codec, short, [])[0][_LEAD + 1 :]),
        )
        ways = np.round([hit.direction / (2 * np.pi) * _DIRECTIONS for hit in hits]) % _DIRECTIONS
        means = [joints[_HITS:][ways[_HITS:] == way].mean(axis=0) for way in ways[:_HITS]]
        self._storm = random_hits(_MINUTE, random)
        self._weathered = episode(self._reactor, self.codec, self._base, self._storm)[0]
        return {
            "ignoring": float(length(ignored - self._true).mean()),
            "mean_reaction": float(length(means - self._true).mean()),
            **self._soundness(self._weathered),
        }

    def _soundness(self, poses: Floats) -> dict[str, float]:
        body, joints, true = self.codec.body, self._joints(poses), self._joints(self._weathered)
        heights, floor = (
            ball_heights(body, self.codec.clip(self.codec.posture(each)[0])) * 100
            for each in (poses, self._weathered)
        )
        heights -= np.percentile(floor, 10)
        speeds = (
            length(
                np.diff(joints[:, [body.bones["left_foot"], body.bones["right_foot"]], :2], axis=0)
            )
            * RATE
        )
        planted = np.maximum(heights[1:], heights[:-1]) < 2
        shapes = (joints - true)[-10 * _SECOND :]
        return {
            "foot_slide": float(speeds[planted].sum() / max(planted.sum(), 1)),
            "penetration": float(-heights.clip(max=0).min(axis=1).mean()),
            "jitter": float(
                length(np.diff(joints, 3, axis=0)).mean() / length(np.diff(true, 3, axis=0)).mean()
            ),
            "drift": float(length(shapes[-1, 0, :2])),
            "late_error": float(length(shapes - shapes[:, :1] * (1, 1, 0)).mean()),
        }

    def __call__(self, player: Player) -> Work[dict[str, float]]:
        errors = []
        for hit, true in zip(self._hits, self._true, strict=True):
            poses = player.play([hit], _LEAD + _SECOND + 1, self._lead_in)
            errors.append(length(self._joints(poses[_LEAD + 1 :]) - true).mean())
            yield len(errors) / _HITS
        began = time.perf_counter()
        poses = player.play(self._storm, _MINUTE)
        step = (time.perf_counter() - began) / _MINUTE * 1000
        return {"error": float(np.mean(errors)), **self._soundness(poses), "step_ms": step}
