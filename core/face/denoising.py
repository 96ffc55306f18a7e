"""Takes a tracker's noise out, and leaves quick motion such as a blink as it is."""

import numpy as np

from ..motion.arrays import Floats

_SCALES = (0.8, 1.6, 3.2, 6.4, 12.8)  # rows
_CAUTION = 2.5


def noise_of(values: Floats) -> float:
    """Its deviation, from the median second difference, in which smooth motion hardly shows."""
    bends = np.abs(np.diff(values[:3000], 2, axis=0))
    return float(np.median(bends) / 0.6745 / np.sqrt(6)) if bends.size else 0.0


def denoised(values: Floats, noise: float) -> Floats:
    """Each band of (rows, columns) is kept as far as it stands above the noise at that time."""
    from scipy.ndimage import gaussian_filter1d as blurred

    pulse = np.eye(1, 201, 100)[0]
    kept, finer, finer_pulse = np.zeros_like(values), values, pulse
    for scale in _SCALES:
        coarser, coarser_pulse = blurred(values, scale, 0, mode="nearest"), blurred(pulse, scale)
        band, floor = finer - coarser, noise**2 * ((finer_pulse - coarser_pulse) ** 2).sum()
        kept += band * np.clip(
            1 - _CAUTION * floor / (blurred(band**2, 1.5 * scale + 1, 0) + 1e-30), 0, 1
        )
        finer, finer_pulse = coarser, coarser_pulse
    return kept + finer


class Steadier:
    """For live coefficients: it smooths a still face, and lets go as soon as that moves."""

    _STILL, _QUICK = 0.06, 0.04  # seconds of lag at rest, and the change that halves it

    def __init__(self) -> None:
        self._last: tuple[float, Floats] | None = None

    def __call__(self, time: float, values: Floats) -> Floats:
        if self._last:
            gaps = self._last[1] - values
            values = values + gaps * np.exp(
                (self._last[0] - time) / self._STILL * (1 + (gaps / self._QUICK) ** 2)
            )
        self._last = time, values
        return values
