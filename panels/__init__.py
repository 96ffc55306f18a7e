"""The sidebar tab. Panels only draw, from stored or cached values."""

from . import character, crowd, face, keys, lod, puppet, takes

CLASSES = (
    *character.CLASSES,
    *puppet.CLASSES,
    *takes.CLASSES,
    *keys.CLASSES,
    *lod.CLASSES,
    *crowd.CLASSES,
    *face.CLASSES,
)
