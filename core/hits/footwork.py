"""The steps that carry the feet to where a blow has pushed the body."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..motion.arrays import Bools, Floats, off_ground
from ..motion.humanoid import Humanoid
from ..motion.inertia import eased
from ..motion.model import Clip

_AIRBORNE = 0.035  # of the leg's length
_LONGEST_STEP = 0.6
_PATIENCE = 0.3  # seconds for which a foot waits for a swing of the base clip's own
_HURRY = 0.75  # a catching step takes this share of a walking one's time


def ball_heights(body: Humanoid, clip: Clip) -> Floats:
    """(frames, 2): how far each foot's lowest point is above the floor."""
    posture, feet = body.posture(clip), [body.bones["left_foot"], body.bones["right_foot"]]
    soles = body.soles
    ups = posture.turns[..., 2, :][:, feet, None]
    points = body.joints(posture)[..., 2][:, feet, None] + (ups * (soles - soles[:, :1])).sum(
        axis=-1
    )
    return (points - soles[..., 2]).min(axis=2)


@dataclass(frozen=True)
class Gait:
    """How this character steps."""

    seconds: float
    lift: float

    @classmethod
    def of(cls, body: Humanoid, walks: Sequence[Clip]) -> "Gait":
        """From the swings in its locomotion clips, within what a quick step can be."""
        leg, swings = body.leg_length, list[tuple[float, float]]()
        for walk in walks:
            heights = ball_heights(body, walk)[:, 0]
            air = heights > heights.min() + _AIRBORNE * leg / 2
            swings.append(
                (
                    air.sum() / max((np.diff(air * 1, prepend=air[-1]) > 0).sum(), 1) / walk.rate,
                    float(np.ptp(heights)),
                )
            )
        seconds, lift = np.median(swings or [(0.42, 0.0)], axis=0)
        return cls(
            float(np.clip(seconds * _HURRY, 0.33, 0.4)),
            float(np.clip(lift, 0.1 * leg + 0.01, 0.13 * leg + 0.01)),
        )


class Footwork:
    """A foot moves only in the air: in a swing of the base clip, or else in a step of its own."""

    def __init__(self, body: Humanoid, base: Clip, gait: Gait) -> None:
        self._gait, self._rate, self._leg = gait, base.rate, body.leg_length
        heights = ball_heights(body, base)
        self._air: Bools = heights > np.percentile(heights, 10, axis=0) + _AIRBORNE * self._leg
        self._moves = np.zeros((len(base), 2), dtype=complex)  # in each frame
        self._lifts = np.zeros((len(base), 2))  # squared, so that steps which overlap merge
        self._busy = [0, 0]  # the frame until which each foot steps

    def offsets(self) -> Floats:
        """(frames, 2, 3) from the base clip's feet."""
        return off_ground(self._moves.cumsum(axis=0), np.sqrt(self._lifts))

    def follow(self, frame: int, way: complex, leading: int) -> None:
        """From this frame on, move both feet by `way`."""
        rounds = int(abs(way) / (_LONGEST_STEP * self._leg)) + 1
        span, patience = round(self._gait.seconds * self._rate), round(_PATIENCE * self._rate)
        for foot in [leading, 1 - leading] * rounds:
            if not (end := self._swing(foot, frame, patience, way / rounds)):
                start = min(max(frame, self._busy[1 - foot] - span // 4), frame + span)
                shares = np.linspace(0, 1, span + 1)
                self._add(
                    self._lifts, foot, start, (self._gait.lift * np.sin(np.pi * shares) ** 2) ** 2
                )
                self._add(
                    self._moves,
                    foot,
                    start + 1,
                    np.diff(eased((shares - 0.17) / 0.66)) * way / rounds,
                )
                end, frame = start + span, start
            self._busy[foot] = end
            frame = max(frame, min(self._busy)) if foot != leading else frame

    def _swing(self, foot: int, frame: int, patience: int, way: complex) -> int:
        """Use a swing that comes soon enough, and give its end; or 0 if there is none."""
        air = np.append(self._air[frame : frame + 4 * patience, foot], False)
        edges = np.flatnonzero(np.diff(air, prepend=False)).reshape(-1, 2)
        for start, end in edges.tolist():
            if start <= 1.5 * patience and end - start >= 0.5 * patience:
                self._add(
                    self._moves,
                    foot,
                    frame + start + 1,
                    np.diff(eased(np.linspace(0, 1, end - start))) * way,
                )
                return frame + end
        return 0

    @staticmethod
    def _add(table: np.ndarray, foot: int, start: int, values: np.ndarray) -> None:
        rows = table[start : start + len(values), foot]
        rows += values[: len(rows)]
