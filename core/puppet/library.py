"""The poses that a solver may draw on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..errors import SettingError
from ..motion import picking
from ..motion.arrays import Ints
from ..motion.humanoid import Humanoid
from ..motion.model import Clip
from .buttons import Favours
from .settings import PuppetSettings

_MOST_POSES = 8000


@dataclass(frozen=True)
class LibraryClip:
    """A clip on the body's skeleton, with the user's say on its frames."""

    clip: Clip
    pinned: Sequence[int] = ()
    barred: Sequence[int] = ()
    button: str = ""  # which favours it


class Library:
    """The picked frames of all clips, each over the origin and facing forward."""

    def __init__(
        self, body: Humanoid, clips: Sequence[LibraryClip], settings: PuppetSettings
    ) -> None:
        if settings.solver == "guided":  # it can tell neighbouring frames apart
            seconds = sum(len(each.clip) / each.clip.rate for each in clips)
            settings = replace(settings, interval=max(1 / 30, seconds / _MOST_POSES), minima=False)
        picks = [_pick(body, each, settings) for each in clips]
        if not any(map(len, picks)):
            raise SettingError("The library is empty. Pick frames, or set Interval above 0")
        self.clips = [each.clip for each in clips]
        self.favours = Favours([each.button for each in clips])
        self.poses = body.centred(
            Clip.joined([c[p] for c, p in zip(self.clips, picks, strict=True)])
        )
        self.postures = body.posture(self.poses)
        self.joints = body.joints(self.postures)
        self.clip_of = np.repeat(np.arange(len(clips)), [len(each) for each in picks])
        self.frame_of = np.concatenate(picks)

    def origin(self, pose: int) -> tuple[str, float]:
        """The name of the clip that a pose is from, and its time in that clip."""
        clip = self.clips[self.clip_of[pose]]
        return clip.name, float(self.frame_of[pose] / clip.rate)


def _pick(body: Humanoid, source: LibraryClip, settings: PuppetSettings) -> Ints:
    clip = source.clip
    picked = np.isin(np.arange(len(clip)), source.pinned)
    if settings.interval:
        picked[picking.evenly(len(clip), settings.interval * clip.rate)] = True
    if settings.minima:
        picked[picking.speed_minima(body.joints(body.posture(clip)), clip.rate)] = True
    return np.setdiff1d(np.flatnonzero(picked), source.barred).astype(int)
