"""What engines do: drop the cheapest leaf again and again, and give its weights to its parent."""

import numpy as np
from posewright.core.lod.flesh import as_rows, moves_of


def squared_error(gram, gaps, frames):
    return np.einsum("ij,ij->", gaps @ gram, gaps) / frames


def leaf_heirs(analysis, count):
    """Each step is chosen by the exact error that it leads to."""
    skeleton, bones = analysis.skeleton, len(analysis.skeleton)
    features, moves = analysis.flesh.features(bones), analysis.moves
    gram = (features.T @ (features * analysis.counts[:, None])).toarray()
    heirs, left = np.arange(bones), set(np.flatnonzero(analysis.counted).tolist())
    while len(left) > count:
        carrying = {above for bone in left for above in skeleton.lineage(bone)[:-1]}
        tries = {}
        for leaf in left - carrying:
            above = skeleton.lineage(leaf)[:-1]
            parent = next(
                (bone for bone in above[::-1] if bone in left), above[-1] if above else leaf
            )
            tried = np.where(heirs == leaf, parent, heirs)
            tries[squared_error(gram, as_rows(moves[:, tried] - moves), 1), leaf, parent] = tried
        _, leaf, parent = best = min(tries)
        heirs, left = tries[best], left - {leaf} | {parent}
    return heirs


def leaf_error(analysis, heirs, clip):
    features, moves = analysis.flesh.features(len(heirs)), moves_of(analysis.skeleton, clip)
    gram = (features.T @ (features * analysis.counts[:, None])).toarray()
    gaps = as_rows(moves[:, heirs] - moves)
    return np.sqrt(squared_error(gram, gaps, len(clip)) / analysis.counts.sum())
