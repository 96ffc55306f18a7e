"""The sidebar tab. Panels only draw, from stored or cached values."""

from . import character, crowd, face, hit_views, hits, keys, lod, puppet, takes

CLASSES = (
    *character.CLASSES,
    *puppet.CLASSES,
    *takes.CLASSES,
    *keys.CLASSES,
    *lod.CLASSES,
    *crowd.CLASSES,
    *face.CLASSES,
    *hits.CLASSES,
    *hit_views.CLASSES,
)
