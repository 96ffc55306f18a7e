"""Buttons: each gathers settings, calls one job and reports."""

from . import character, keys, picks, puppet

CLASSES = (*character.CLASSES, *picks.CLASSES, *puppet.CLASSES, *keys.CLASSES)
