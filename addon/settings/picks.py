"""The frames of an action that the user has pinned or barred. Every tool reads these."""

from typing import Any

import numpy as np

from ...core.motion.arrays import Floats


def original(action: Any) -> Any:
    """Key poses share the picks of the action that they were made from."""
    return action.posewright.source or action


def picks_of(action: Any) -> dict[int, bool]:
    """Whether each picked frame is barred."""
    return {pick.frame: pick.barred for pick in original(action).posewright.picks}


def set_picks(action: Any, picks: dict[int, bool]) -> None:
    stored = original(action).posewright.picks
    stored.clear()
    for frame, barred in sorted(picks.items()):
        pick = stored.add()
        pick.frame, pick.barred = frame, barred


def picked_rows(action: Any, frames: Floats) -> tuple[list[int], list[int]]:
    """The pinned and the barred, as indices into `frames`. Picks outside them are left out."""
    rows: tuple[list[int], list[int]] = [], []
    for frame, barred in picks_of(action).items():
        if frames[0] - 0.5 <= frame <= frames[-1] + 0.5:
            rows[barred].append(int(np.abs(frames - frame).argmin()))
    return rows
