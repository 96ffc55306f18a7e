"""A rig's stored face set-up, as the solver sees it."""

import json
from functools import lru_cache
from typing import Any

import numpy as np

from ...core.errors import RigError, SettingError
from ...core.face.mapping import Controls, Examples, Mapping
from ...core.face.patchwork import Patchwork
from ...core.face.settings import FaceSettings
from ...core.motion import transforms
from ...core.motion.arrays import Floats, Ints
from .captures import actor_of
from .controls import Control


@lru_cache(2)
def _patchwork(actor: str, regions: tuple[tuple[int, ...], ...]) -> Patchwork:
    return Patchwork(actor_of(actor), [np.array(each, dtype=int) for each in regions])


def control_of(entry: Any) -> Control:
    return Control(entry.owner, entry.on_keys, entry.path)


def enrol(setup: Any, control: Control, start: dict[str, Floats] | None = None) -> Any:
    entry = setup.controls.add()
    entry.name, entry.owner, entry.on_keys, entry.path = (
        control.name,
        control.owner,
        control.on_keys,
        control.path,
    )
    entry.owner_name, entry.rest = control.owner.name, json.dumps(control.at_rest().tolist())
    entry.start = json.dumps({name: move.tolist() for name, move in (start or {}).items()})
    setup.enrolled += 1
    entry.number = setup.enrolled
    return entry


class Face:
    def __init__(self, rig: Any) -> None:
        self.rig, self.setup = rig, rig.posewright.face
        if not self.setup.actor:
            raise SettingError("Load a capture first")
        self.actor = actor_of(self.setup.actor)
        self.regions: dict[str, Ints] = {
            region.name: np.flatnonzero(np.isin(self.actor.names, json.loads(region.markers)))
            for region in self.setup.regions
        }
        if not self.regions:
            raise SettingError("There is no region. Click Propose Regions")
        self.patchwork = _patchwork(
            self.setup.actor, tuple(tuple(each.tolist()) for each in self.regions.values())
        )
        self.entries = list(self.setup.controls)
        self.controls = [control_of(entry) for entry in self.entries]
        self.rests = [json.loads(entry.rest) for entry in self.entries]
        self.edges = np.cumsum([0, *map(len, self.rests)]).tolist()

    def check_controls(self) -> None:
        for entry, control in zip(self.entries, self.controls, strict=True):
            try:
                control.read()
            except (ValueError, AttributeError, TypeError):
                raise RigError(
                    f'The control "{entry.name}" of the region '
                    f'"{entry.region or entry.found_region}" is gone or '
                    "renamed. Correct its path or remove it, under Controls. Its examples are kept"
                ) from None

    def examples(self) -> Examples:
        used = [each for each in self.setup.examples if not each.muted]
        values = np.empty((len(used), self.edges[-1]))
        numbers = [str(entry.number) for entry in self.entries]
        try:
            for row, posed in enumerate(json.loads(each.values) for each in used):
                values[row] = [
                    value
                    for n, rest in zip(numbers, self.rests, strict=True)
                    for value in posed.get(n, rest)
                ]
            expressions = np.reshape(
                [json.loads(each.expression) for each in used], (len(used), len(self.actor.neutral))
            )
            skipped = [json.loads(each.skipped or "[]") for each in used]
        except (ValueError, TypeError, AttributeError) as error:
            raise SettingError("The face set-up is damaged: an example cannot be read") from error
        counts = np.array(
            [[name not in each for name in self.regions] for each in skipped], dtype=bool
        )
        return Examples(
            tuple(f'"{each.name}"' for each in used),
            expressions,
            values,
            counts.reshape(len(used), len(self.regions)),
        )

    def starts(self) -> Floats:
        """What each coefficient adds to each column before any example; last, the rest values."""
        start = np.zeros((len(self.actor.neutral) + 1, self.edges[-1]))
        for entry, rest, first in zip(self.entries, self.rests, self.edges, strict=False):
            start[-1, first : first + len(rest)] = rest
            for name, move in json.loads(entry.start or "{}").items():
                start[self.actor.names.index(name), first : first + len(rest)] = move
        return start

    def mapping(self, settings: FaceSettings) -> Mapping:
        if not self.entries:
            raise SettingError(
                f'The region "{next(iter(self.regions))}" has no examples, nor has any other. '
                "Pose the rig to match a frame, and click Add Example"
            )
        self.check_controls()
        limits, regions, names = [], [], list(self.regions)
        for entry, control, rest in zip(self.entries, self.controls, self.rests, strict=True):
            limits.append(
                np.tile((-np.inf, np.inf), (3, 1))
                if entry.path.endswith("rotation")
                else control.limits()
            )
            regions += [names.index(entry.region) if entry.region in names else -1] * len(rest)
        has_start = np.repeat(
            [e.start not in ("", "{}") for e in self.entries], np.diff(self.edges)
        )
        controls = Controls(np.concatenate(limits), np.array(regions), self.starts(), has_start)
        mapping = Mapping(
            self.actor, self.regions, self.patchwork, self.examples(), controls, settings
        )
        for entry, first in zip(self.entries, self.edges, strict=False):
            entry.found_region = names[mapping.regions[first]]
        return mapping

    def posed(self, values: Floats, head: Floats) -> list[tuple[Control, Floats]]:
        """Each control with its columns of the values; and the head bone, if there is one."""
        posed = [
            (c, values[:, a:b])
            for c, a, b in zip(self.controls, self.edges, self.edges[1:], strict=False)
        ]
        if self.rig.pose and (bone := self.rig.pose.bones.get(self.setup.head_bone)):
            control = Control(self.rig, False, f"{bone.path_from_id()}.rotation")
            axes = transforms.orientations(np.array(self.rig.matrix_world @ bone.bone.matrix_local))
            posed = [each for each in posed if each[0] != control] + [(control, head @ axes)]
        return posed
