"""A small picture of error against the number of poses, for a panel."""

from typing import Any

import bpy.utils.previews
import numpy as np

from ..addon.jobs import keys as keys_jobs
from ..core.motion.arrays import Floats

_WIDTH, _HEIGHT = 256, 256
_PAPER, _GRID, _CURVE, _MARK = np.array(
    [(0.12, 0.12, 0.12, 1), (0.25, 0.25, 0.25, 1), (0.45, 0.7, 1, 1), (1, 0.65, 0.2, 1)]
)
_cache: dict[str, Any] = {}


def plot(result: "keys_jobs.Result") -> tuple[int, str, str]:
    """The picture's icon, and captions for its two axes. Both are logarithmic."""
    if _cache.get("of") is not result.reduced:
        if "previews" not in _cache:
            _cache["previews"] = bpy.utils.previews.new()
        _cache["previews"].clear()
        counts, errors = result.study.reducer.outlook(result.reduced)
        picture = _cache["previews"].new("plot")
        picture.image_size = _WIDTH, _HEIGHT
        here = len(result.reduced.keys), float(result.reduced.misses.mean.mean())
        picture.image_pixels_float.foreach_set(_pixels(counts, errors, here).ravel())
        across, up = (
            f"{counts[0]:.0f} to {counts[-1]:.0f} poses",
            f"{errors[0] * 100:.1f} to {errors[-1] * 100:.2f} cm",
        )
        _cache.update(of=result.reduced, drawn=(picture.icon_id, across, up))
    return _cache["drawn"]


def _pixels(counts: Floats, errors: Floats, here: tuple[float, float]) -> Floats:
    def placed(values: Floats | float, among: Floats, size: int) -> Floats:
        return np.interp(
            np.log(np.maximum(values, 1e-12)), np.log([among.min(), among.max()]), (8, size - 8)
        )

    rows, columns = np.indices((_HEIGHT, _WIDTH))
    pixels = np.tile(_PAPER, (_HEIGHT, _WIDTH, 1)).astype(np.float32)
    decades = 10.0 ** np.arange(-8, 7)
    pixels[placed(decades, errors, _HEIGHT).astype(int)] = _GRID
    pixels[:, placed(decades, counts, _WIDTH).astype(int)] = _GRID
    heights = np.interp(
        np.arange(_WIDTH), placed(counts, counts, _WIDTH), placed(errors, errors, _HEIGHT)
    )
    pixels[np.abs(rows - heights) < 1.6 * np.hypot(1, np.gradient(heights))] = _CURVE
    x, y = placed(here[0], counts, _WIDTH), placed(here[1], errors, _HEIGHT)
    pixels[np.hypot(columns - x, rows - y) < 6] = _MARK
    return pixels


def unregister() -> None:
    if "previews" in _cache:
        bpy.utils.previews.remove(_cache["previews"])
    _cache.clear()
