"""The sidebar tab. Panels only draw, from stored or cached values."""

from . import character, keys, puppet

CLASSES = (*character.CLASSES, *puppet.CLASSES, *keys.CLASSES)
