"""The comparison of models as one HTML page."""

from html import escape
from typing import Any

import numpy as np

_COLUMNS = {
    "parameters": "Parameters",
    "minutes": "Minutes trained",
    "loss": "Final loss",
    "step_ms": "Step (ms)",
    "error": "Error after a hit (cm)",
    "foot_slide": "Foot slide (cm/s)",
    "penetration": "In the floor (cm)",
    "jitter": "Jitter (times the teacher's)",
    "late_error": "Pose error at 60 s (cm)",
    "drift": "Drift at 60 s (cm)",
}
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_STYLE = """body{font:15px sans-serif;margin:2em} table{border-collapse:collapse}
td,th{padding:4px 10px;text-align:right;border-bottom:1px solid #ccc}"""


def _cell(value: float | None) -> str:
    return (
        "<td>"
        + ("" if value is None else f"{value:,.0f}" if value >= 100 else f"{value:.2f}")
        + "</td>"
    )


def _curves(rows: list[dict[str, Any]]) -> str:
    curves = [np.array(row["curve"], dtype=float).clip(1e-6) for row in rows]
    seconds, losses = np.concatenate(curves).T
    low, high = np.log([losses.min(), losses.max() * 1.01])
    parts = ['<path d="M50 10V310H650" fill="none" stroke="#000"/>']
    parts += [
        f'<text x="0" y="{y}">{value:.2f}</text>'
        for y, value in ((20, losses.max()), (310, losses.min()))
    ]
    parts.append(f'<text x="560" y="330">{seconds.max() / 60:.1f} minutes</text>')
    for at, (row, curve) in enumerate(zip(rows, curves, strict=True)):
        xs = 50 + 600 * curve[:, 0] / seconds.max()
        ys = 310 - 300 * (np.log(curve[:, 1]) - low) / (high - low)
        points = " ".join(f"{x:.0f},{y:.0f}" for x, y in zip(xs, ys, strict=True))
        colour, dashes = _COLOURS[at % len(_COLOURS)], "5" * (at // len(_COLOURS) % 2)
        parts.append(
            f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2" '
            f'stroke-dasharray="{dashes}"/>'
        )
        parts.append(
            f'<text x="660" y="{20 + 20 * at}" fill="{colour}">{escape(row["name"])}</text>'
        )
    return f'<svg width="900" height="340">{"".join(parts)}</svg>'


def _bars(bars: list[tuple[str, float]]) -> str:
    longest = max(value for _, value in bars)
    parts = (
        f'<text y="{18 + 24 * at}">{escape(name)}</text><rect x="220" y="{4 + 24 * at}" '
        f'height="18" width="{500 * value / longest:.0f}" fill="{_COLOURS[0]}"/>'
        f'<text x="{226 + 500 * value / longest:.0f}" y="{18 + 24 * at}">{value:.2f}</text>'
        for at, (name, value) in enumerate(bars)
    )
    return f'<svg width="900" height="{24 * len(bars) + 8}">{"".join(parts)}</svg>'


def page(character: str, rows: list[dict[str, Any]], teacher: dict[str, float]) -> str:
    table = "<tr><th></th>" + "".join(f"<th>{label}</th>" for label in _COLUMNS.values()) + "</tr>"
    everyone: list[dict[str, Any]] = [*rows, {"name": "The teacher", **teacher}]
    for row in everyone:
        cells = "".join(_cell(row.get(key)) for key in _COLUMNS)
        table += f"<tr><th>{escape(row['name'])}</th>{cells}</tr>"
    bars = [(row["name"], row["error"]) for row in rows]
    bars += [
        ("Ignoring hits", teacher["ignoring"]),
        ("The direction's mean reaction", teacher["mean_reaction"]),
    ]
    title = f"Hit networks for {escape(character)}"
    return (
        "<!doctype html><meta "
        f'charset="utf-8"><title>{title}</title><style>{_STYLE}</style><h1>{title}</h1>'
        f"<table>{table}</table><h2>Joint error over the second after an unseen hit, in "
        f"cm</h2>{_bars(bars)}"
        f"<h2>Training loss, on a logarithmic scale</h2>{_curves(rows)}\n"
    )
