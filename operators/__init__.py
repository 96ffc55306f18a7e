"""Buttons: each gathers settings, calls one job and reports."""

from . import character, picks, puppet

CLASSES = (*character.CLASSES, *picks.CLASSES, *puppet.CLASSES)
