"""Buttons: each gathers settings, calls one job and reports."""

from . import character, crowd, face, keys, live, lod, picks, puppet, takes

CLASSES = (
    *character.CLASSES,
    *picks.CLASSES,
    *live.CLASSES,
    *puppet.CLASSES,
    *takes.CLASSES,
    *keys.CLASSES,
    *lod.CLASSES,
    *crowd.CLASSES,
    *face.CLASSES,
)
