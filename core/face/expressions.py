"""A capture made ready to solve, and what is remembered of an actor from take to take."""

from dataclasses import dataclass, replace

import numpy as np

from ..errors import SettingError, TrackingError
from ..motion import quaternions
from ..motion.arrays import FORWARD, LEFT, UP, Floats, length
from ..motion.face_take import ANGLES, FaceTake
from .arkit import layout_of
from .denoising import denoised, noise_of
from .stabilising import bridged, fit_rigid, inferred, moved, stabilised, upright

_MODES = 50
_SAME_SIZE = 0.05  # a smaller difference between two takes comes from their expressions
_FACE_SIZE = 0.055  # metres: the RMS distance of a face's markers from their middle


@dataclass(frozen=True)
class Actor:
    """Expressions are flat rows: each marker's three numbers, or each coefficient."""

    names: tuple[str, ...]
    layout: Floats  # (names, 3): where each is on an upright face
    neutral: Floats  # an expression
    modes: Floats  # (modes, numbers): the main ways in which expressions vary, by their size
    noise: float

    @property
    def width(self) -> int:
        return len(self.neutral) // len(self.names)

    def widened(self, other: "Actor") -> "Actor":
        """With the ways of another take as well."""
        return replace(self, modes=_main_ways(np.vstack([self.modes, other.modes]) / np.sqrt(2)))


@dataclass(frozen=True)
class Expressions:
    actor: Actor  # as this take alone shows them
    times: Floats
    rows: Floats
    head: Floats  # (rows, 3): its turn, as a rotation vector
    missing: tuple[str, ...] = ()  # markers that a known actor has, and this take lacks

    @property
    def rate(self) -> float:
        return float(1 / np.median(np.diff(self.times) + 1e-9)) if len(self.times) > 1 else 30.0

    def resampled(self, rate: float) -> "Expressions":
        times = np.arange(int(self.times[-1] * rate + 0.5) + 1) / rate
        places = np.interp(times, self.times, np.arange(len(self.times)))
        places = np.where(np.abs(places - places.round()) < 0.05, places.round(), places)
        before, after, share = places.astype(int), np.ceil(places).astype(int), places[:, None] % 1
        rows, head = (
            each[before] * (1 - share) + each[after] * share for each in (self.rows, self.head)
        )
        return replace(self, times=times, rows=rows, head=head)


def _main_ways(spread: Floats) -> Floats:
    if len(spread) < spread.shape[1]:
        return (np.linalg.eigh(spread @ spread.T)[1].T @ spread)[::-1][:_MODES]
    sizes, ways = np.linalg.eigh(spread.T @ spread)
    return (ways * np.sqrt(sizes.clip(0))).T[::-1][:_MODES]


def _variety(rows: Floats) -> tuple[Floats, Floats]:
    middle, some = rows.mean(axis=0), rows[:: len(rows) // 8000 + 1]
    return middle, _main_ways((some - middle) / np.sqrt(len(some)))


def head_turns(angles: Floats) -> Floats:
    """Rotation vectors from (rows, 3) of Live Link Face's yaw, pitch and roll."""
    yaw, pitch, roll = (
        quaternions.about(axis, each)
        for axis, each in zip((-UP, -LEFT, FORWARD), angles.T, strict=True)
    )
    return quaternions.to_vector(quaternions.multiply(yaw, quaternions.multiply(pitch, roll)))


def prepare(take: FaceTake, neutral: int = -1, known: Actor | None = None) -> Expressions:
    """Still, whole and quiet. With a `known` actor, in that one's markers and on that head."""
    if neutral >= len(take.times):
        raise SettingError(
            f"The neutral row is {neutral}, but the capture has rows 0 to {len(take.times) - 1}"
        )
    if known and known.width != take.values.shape[2]:
        kinds = ("coefficients", "markers")[:: 1 if take.has_markers else -1]
        raise TrackingError(
            "The examples were posed for {}, and this capture has {}".format(*kinds)
        )
    names, values, head, steadiness = (_still_markers if take.has_markers else _coefficients)(take)
    flat = values.reshape(len(values), -1)
    rows, filled = bridged(flat), ~np.isnan(flat).any(axis=1)
    if not filled.all():
        rows = bridged(
            inferred(flat, *_variety(rows[filled] if filled.sum() > 2 * _MODES else rows))
        )
    noise = noise_of(rows[filled] if filled.sum() > 10 else rows)
    if take.has_markers:
        middle, modes = _variety(rows)
        ways = modes / (length(modes)[:, None] + 1e-30)
        rows = middle + denoised((rows - middle) @ ways.T, noise) @ ways
    else:
        rows = denoised(rows, noise)
    relaxed = rows[neutral] if neutral >= 0 else np.median(rows, axis=0)
    missing: tuple[str, ...] = ()
    if known:
        missing = tuple(name for name in known.names if name not in names)
        rows, names = (
            _as_known(known, names, rows, relaxed, steadiness, neutral >= 0, take.scales),
            known.names,
        )
        relaxed = known.neutral
    layout = relaxed.reshape(-1, 3) if take.has_markers else layout_of(names)
    return Expressions(
        Actor(names, layout, relaxed, _variety(rows)[1], noise), take.times, rows, head, missing
    )


def _coefficients(take: FaceTake) -> tuple[tuple[str, ...], Floats, Floats, Floats]:
    columns = dict(zip(take.names, bridged(take.values)[..., 0].T, strict=True))
    angles = np.column_stack([columns.get(name, 0 * take.times) for name in ANGLES[:3]])
    own = [at for at, name in enumerate(take.names) if name not in ANGLES[:3]]
    return (
        tuple(take.names[at] for at in own),
        take.values[:, own],
        head_turns(angles),
        np.ones(len(own)),
    )


def _still_markers(take: FaceTake) -> tuple[tuple[str, ...], Floats, Floats, Floats]:
    if (~np.isnan(take.values[..., 0])).sum(axis=1).max() < 3:
        raise TrackingError("No row of the capture has three markers")
    still, turns, steadiness = stabilised(take.values, scales=take.scales)
    own = np.flatnonzero(~np.isnan(still[..., 0]).all(axis=0))
    face = np.nanmedian(
        still[:: len(still) // 2000 + 1, own] if not np.isnan(still).any() else still[:, own],
        axis=0,
    )
    size, turn = np.sqrt(face.var(axis=0).sum()), upright(face)
    scale = _FACE_SIZE / (size + 1e-30)
    if not take.scales and abs(np.log10(scale) - round(np.log10(scale))) < 0.25:  # m, cm or mm
        scale = 10.0 ** round(np.log10(scale))
    head = quaternions.from_matrix(turn @ turns @ turn.T)
    head = quaternions.multiply(head, quaternions.inverse(quaternions.mean(head)))
    points = (still[:, own] - face.mean(axis=0)) @ turn.T * scale
    return tuple(take.names[at] for at in own), points, quaternions.to_vector(head), steadiness[own]


def _as_known(
    known: Actor,
    names: tuple[str, ...],
    rows: Floats,
    relaxed: Floats,
    steadiness: Floats,
    has_neutral: bool,
    scales: bool,
) -> Floats:
    places = np.array([names.index(name) if name in names else -1 for name in known.names])
    if (places < 0).mean() > 0.5:
        raise TrackingError(
            "The examples were posed for other markers: this capture lacks "
            f'"{known.names[places.argmin()]}" and most others'
        )
    points = np.vstack([rows, relaxed]).reshape(len(rows) + 1, len(names), -1)[:, places]
    points[:, places < 0] = np.nan
    if known.width == 3:
        fit, weights = (points[-1:], known.layout), steadiness[places]
        move = fit_rigid(*fit, weights, scales=True)
        is_resized = scales or has_neutral or abs(length(move[0, :3, 0]) - 1) > _SAME_SIZE
        points = moved(points, move if is_resized else fit_rigid(*fit, weights))
    flat = points.reshape(len(points), -1)
    return inferred(
        flat[:-1] + (known.neutral - flat[-1]) * has_neutral, known.neutral, known.modes
    )
