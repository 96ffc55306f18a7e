"""What the panel says about the last take, live or baked."""

from ...core.puppet.coverage import Coverage, Moment
from ..scene.actions import scene_rate

moments: list[tuple[Moment, int | None]] = []  # each with its frame, if the take has frames


def show(coverage: Coverage, first_frame: int | None) -> None:
    moments[:] = [
        (each, None if first_frame is None else first_frame + round(each.seconds * scene_rate()))
        for each in coverage.worst
    ]
