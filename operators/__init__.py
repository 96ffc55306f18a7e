"""Buttons: each gathers settings, calls one job and reports."""

from . import character, crowd, face, hits, keys, live, lod, networks, picks, puppet, takes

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
    *hits.CLASSES,
    *networks.CLASSES,
)
