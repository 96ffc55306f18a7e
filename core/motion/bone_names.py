"""Finds limbs by what riggers call them. A name counts only where the ancestry agrees."""

import re
from dataclasses import dataclass

from .model import Skeleton

SIDES = ("left", "right")
_SIDE_WORDS = {
    "l": "left",
    "left": "left",
    "左": "left",
    "r": "right",
    "right": "right",
    "右": "right",
}
_HELPER = re.compile(
    r"\b(ik|pole|target|control|ctrl|mch|twist|roll|share|tweak|end|nub|top|leaf|tip|sec)\b"
)
_FINGER = "thumb|index|middle|ring|pinky|little|finger|slot"
_LIMB_WORDS = {  # upper bone, lower bone, and the end by rank
    "arm": ("upperarm|uparm|armupper", "forearm|lowerarm|armlower|elbow", ("hand", "wrist")),
    "leg": ("thigh|upperleg|upleg|legupper", "shin|calf|lowerleg|leglower|knee", ("foot|ankle",)),
}


@dataclass(frozen=True)
class Limb:
    """Bone numbers. An arm may end without a hand."""

    upper: int
    lower: int
    end: int | None


class BoneNames:
    """A skeleton's names, with case, separators and sides taken out."""

    def __init__(self, skeleton: Skeleton) -> None:
        self._skeleton = skeleton
        split = [re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|左|右", name) for name in skeleton.names]
        words = [[word.lower() for word in each] for each in split]
        self.sides = [
            next((_SIDE_WORDS[w] for w in each if w in _SIDE_WORDS), "") for each in words
        ]
        self._stems = [
            ""
            if _HELPER.search(" ".join(each))
            else "".join(w for w in each if w not in _SIDE_WORDS)
            for each in words
        ]

    def says(self, bone: int, pattern: str) -> bool:
        return re.search(pattern, self._stems[bone]) is not None

    def first(self, bones: list[int], pattern: str) -> int | None:
        return next((bone for bone in bones if self.says(bone, pattern)), None)

    def limb(self, side: str, kind: str) -> Limb | None:
        """The `arm` or `leg` of one side, if the names tell it."""
        skeleton = self._skeleton
        upper_words, lower_words, end_words = _LIMB_WORDS[kind]
        own = [bone for bone in skeleton.descendants(-1) if self.sides[bone] == side]
        below = [bone for bone in own if skeleton.parents[bone] in own]
        lowers = [bone for bone in below if self.says(bone, lower_words)] or [
            bone  # a bare "Leg" is a shin under a thigh, and a thigh anywhere else
            for bone in below
            if self.says(bone, f"{kind}$") and self.says(skeleton.parents[bone], upper_words)
        ]
        limbs = []
        for lower in lowers:
            above = skeleton.lineage(lower)[:-1]
            upper = self.first([bone for bone in above if bone in own], upper_words)
            rest = [bone for bone in skeleton.descendants(lower) if bone in own]
            end = self._end(rest, end_words)
            limbs.append(Limb(above[-1] if upper is None else upper, lower, end))
        best = min(limbs, key=lambda limb: limb.end is None, default=None)
        if best and best.end is None and kind == "leg":
            foot = self._end(own, end_words)
            return None if foot is None else Limb(best.upper, best.lower, foot)
        return best

    def _end(self, bones: list[int], ranked_words: tuple[str, ...]) -> int | None:
        bones = [bone for bone in bones if not self.says(bone, _FINGER)]
        found = (self.first(bones, words) for words in ranked_words)
        return next((bone for bone in found if bone is not None), None)
