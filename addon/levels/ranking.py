"""Stores the bones' importance and the clusters, for the user to browse."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...core.lod.analysis import Analysis
from ...core.lod.clustering import Clusters
from ..scene.actions import scene_rate
from ..settings.lists import empty


def store_ranking(setup: Any, analysis: Analysis, actions: Sequence[Any]) -> None:
    starts = np.cumsum([0, *map(len, analysis.clips)])

    def store(moments: Any, clusters: Clusters) -> None:
        empty(moments)
        for frame, share in zip(clusters.frames, clusters.shares, strict=True) if actions else ():
            moment, clip = moments.add(), np.searchsorted(starts, frame, side="right") - 1
            moment.action, moment.share = actions[clip], share
            step = scene_rate() / analysis.clips[clip].rate
            moment.frame = actions[clip].frame_range[0] + (frame - starts[clip]) * step

    states = {each.name: each.state for each in setup.ranking}
    gone = {removal.bone: removal.importance for removal in analysis.removals[::-1]}
    staying = [
        b for b in np.flatnonzero(analysis.counted | analysis.locked).tolist() if b not in gone
    ]
    empty(setup.ranking)
    for bone in (*staying, *gone):
        entry = setup.ranking.add()
        entry.name, entry.importance = analysis.skeleton.names[bone], gone.get(bone, -1)
        entry.state = states.get(entry.name, "AUTO")
        store(entry.postures, analysis.postures[bone])
    store(setup.poses, analysis.poses)
