"""Keeps a level's translator on its armature, so that it can be refitted to new clips."""

from typing import Any

import numpy as np

from ...core.errors import RigError
from ...core.lod.levels import Translator
from ...core.lod.refit import Refit
from ...core.motion.model import Skeleton

_KEY = "posewright_refit"


def store_translator(
    armature: Any, source: Skeleton, skeleton: Skeleton, translator: Translator
) -> None:
    arrays = vars(translator.refit) | {"fleshed": translator.fleshed, "bridged": translator.bridged}
    armature.data[_KEY] = {
        **{name: np.ravel(values).astype(float).tolist() for name, values in arrays.items()},
        **{
            "solver": translator.solver,
            "source": list(source.names),
            "bones": list(skeleton.names),
        },
        "placement": skeleton.placement.ravel().tolist(),
    }


def stored_translator(armature: Any, source: Skeleton) -> tuple[Translator, list[str], Any]:
    """The translator, the level's bones in its order, and the placement that it was made in."""
    stored = armature.data[_KEY]
    names = list(stored["bones"])
    if tuple(stored["source"]) != source.names or set(names) != set(armature.pose.bones.keys()):
        raise RigError(
            f'Bones have changed since "{armature.name}" was made. Make the levels again'
        )
    wide = 4 * len(names)
    refit = Refit(
        np.array(stored["originals"]).astype(int),
        np.reshape(stored["thaws"], (-1, 4, 4)),
        np.reshape(stored["mixed"], (-1, wide)),
        np.reshape(stored["own"], (wide, wide)),
        np.reshape(stored["moments"], (-1, 4, 4)),
    )
    flags = (np.array(stored[name]) > 0 for name in ("fleshed", "bridged"))
    return (
        Translator(refit, stored["solver"], *flags),
        names,
        np.reshape(stored["placement"], (4, 4)),
    )
