"""A face capture: markers, or coefficients such as ARKit's."""

from dataclasses import dataclass

from .arrays import Floats

_SIDED = (
    *("eyeblink", "eyelookdown", "eyelookin", "eyelookout", "eyelookup", "eyesquint", "eyewide"),
    *("mouthsmile", "mouthfrown", "mouthdimple", "mouthstretch", "mouthpress", "mouthlowerdown"),
    *("mouthupperup", "browdown", "browouterup", "cheeksquint", "nosesneer"),
)


def _pair(stem: str) -> tuple[str, str]:
    return f"{stem}left", f"{stem}right"


ARKIT = (  # in the order of Live Link Face
    *(stem + side for side in ("left", "right") for stem in _SIDED[:7]),
    *("jawforward", "jawright", "jawleft", "jawopen", "mouthclose", "mouthfunnel", "mouthpucker"),
    *("mouthright", "mouthleft", *(name for stem in _SIDED[7:11] for name in _pair(stem))),
    *("mouthrolllower", "mouthrollupper", "mouthshruglower", "mouthshrugupper"),
    *(name for stem in _SIDED[11:15] for name in _pair(stem)),
    *(
        "browinnerup",
        *_pair("browouterup"),
        "cheekpuff",
        *_pair("cheeksquint"),
        *_pair("nosesneer"),
    ),
    "tongueout",
)
ANGLES = tuple(
    part + turn for part in ("head", "lefteye", "righteye") for turn in ("yaw", "pitch", "roll")
)
VRM_PRESETS = (
    "a",
    "i",
    "u",
    "e",
    "o",
    "blink",
    "blink_l",
    "blink_r",
    "joy",
    "angry",
    "sorrow",
    "fun",
)
COEFFICIENTS = (*ARKIT, *ANGLES, *VRM_PRESETS)


@dataclass(frozen=True)
class FaceTake:
    """Markers are in metres where the file tells its unit, in its own axes. A gap is NaN."""

    names: tuple[str, ...]  # in lower case
    times: Floats  # (rows,), rising from 0
    values: Floats  # (rows, names, 3) for markers, or (rows, names, 1)
    scales: bool = False  # seen by one camera, so its size changes with its distance

    @property
    def has_markers(self) -> bool:
        return self.values.shape[2] == 3
