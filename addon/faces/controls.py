"""A face rig's controls: any animatable numbers, read and written as the solver's columns."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...core.motion import quaternions
from ...core.motion.arrays import Floats
from ..scene import rotation_modes
from ..scene.actions import curves_of
from ..scene.skins import worn_by

_LIMITS = {"location": "LIMIT_LOCATION", "rotation": "LIMIT_ROTATION", "scale": "LIMIT_SCALE"}
_SWITCHES = re.compile(r"IK_|FK_|pole_|.*_(parent|follow)$|rubber_")


@dataclass(frozen=True)
class Control:
    """`path` may end in `rotation`, for whichever mode is in use. That reads as a rotation
    vector."""

    owner: Any  # an object
    on_keys: bool  # the path is on its shape keys
    path: str

    @property
    def key(self) -> tuple[int, bool, str]:
        return self.owner.session_uid, self.on_keys, self.path

    @property
    def holder(self) -> Any:
        return self.owner.data.shape_keys if self.on_keys else self.owner

    def _split(self) -> tuple[Any, str]:
        """The struct and the property's name. Raises ValueError if they are gone."""
        if self.owner is None or self.holder is None:
            raise ValueError(self.path)
        found = re.fullmatch(r'(.*?)(?:\.?(\w+)|(\["(?:[^"\\]|\\.)*"\]))', self.path)
        if found is None:
            raise ValueError(self.path)
        return self.holder.path_resolve(found[1]) if found[1] else self.holder, found[2] or found[3]

    @property
    def name(self) -> str:
        struct, name = self._split()
        return struct.name if self.on_keys else f"{struct.name} {name}"

    def read(self) -> Floats:
        struct, name = self._split()
        if name != "rotation":
            return np.array(struct.path_resolve(name), dtype=float).reshape(-1)
        return self.from_channels(
            np.array(getattr(struct, rotation_modes.property_of(struct.rotation_mode)[0]))
        )

    def from_channels(self, numbers: Floats) -> Floats:
        struct, name = self._split()
        if name != "rotation":
            return numbers
        turn = rotation_modes.to_quaternions(
            struct.rotation_mode, np.pad(numbers, (0, 4 - len(numbers)))
        )
        return quaternions.to_vector(turn)

    def at_rest(self) -> Floats:
        struct, name = self._split()
        if name.startswith("["):
            default = struct.id_properties_ui(bpy.utils.unescape_identifier(name[2:-2])).as_dict()[
                "default"
            ]
            return np.broadcast_to(default, self.read().shape) * 1.0
        own_place = isinstance(struct, bpy.types.Object) or name not in (*_LIMITS, "value")
        return self.read() if own_place else np.full(self.read().shape, float(name == "scale"))

    def limits(self) -> Floats:
        """(columns, 2). A rotation's are for its Euler angles."""
        struct, name = self._split()
        limits = np.tile((-np.inf, np.inf), (len(self.read()), 1))
        if self.on_keys:
            limits[:] = struct.slider_min, struct.slider_max
        elif name.startswith("["):
            stated = struct.id_properties_ui(bpy.utils.unescape_identifier(name[2:-2])).as_dict()
            limits[:] = stated.get("min", 0), stated.get("max", 1)
            limits[np.abs(limits) > 1e5] *= np.inf
        for limit in struct.constraints if name in _LIMITS else ():
            local = limit.owner_space == "LOCAL" or (
                isinstance(struct, bpy.types.Object) and not struct.parent
            )
            if limit.type == _LIMITS[name] and limit.enabled and local:
                for (column, axis), (side, end) in (
                    (a, b) for a in enumerate("xyz") for b in enumerate(("min", "max"))
                ):
                    if getattr(limit, f"use_{'limit' if name == 'rotation' else end}_{axis}"):
                        limits[column, side] = getattr(limit, f"{end}_{axis}")
        return limits

    def channels(self, values: Floats) -> tuple[str, Floats]:
        """For (frames, columns) values: the real path, and what goes on its curves."""
        struct, name = self._split()
        if name != "rotation":
            return self.path, values
        mode, turns = struct.rotation_mode, quaternions.from_vector(values)[:, None]
        if np.isfinite(limits := self.limits()).any():
            order = "XYZ" if mode in rotation_modes.PROPERTIES else mode
            angles = rotation_modes.from_quaternions(order, turns)
            angles[..., :3] = angles[..., :3].clip(*limits.T)
            turns = rotation_modes.to_quaternions(order, angles)
        own, size = rotation_modes.property_of(mode)
        return self.path.removesuffix(name) + own, rotation_modes.from_quaternions(mode, turns)[
            :, 0, :size
        ]

    def write(self, values: Floats) -> None:
        """Pose it, without a key."""
        path, numbers = self.channels(values[None])
        struct, name = Control(self.owner, self.on_keys, path)._split()
        value = numbers[0].tolist() if numbers.shape[1] > 1 else float(numbers[0, 0])
        if name.startswith("["):
            struct[bpy.utils.unescape_identifier(name[2:-2])] = value
            self.owner.update_tag()
        else:
            setattr(struct, name, value)


def meshes_of(rig: Any) -> list[Any]:
    """The meshes whose shape keys may be controls: also the teeth and eyes beside a lone head."""
    if rig.pose:
        return [each for each in worn_by(rig) if each.type == "MESH"]
    while rig.parent:
        rig = rig.parent
    return [each for each in (rig, *rig.children_recursive) if each.type == "MESH"]


def _custom(owner: Any, struct: Any, prefix: str) -> Iterator[Control]:
    for name, value in struct.items():
        if isinstance(value, float) and not _SWITCHES.match(name):
            yield Control(owner, False, f'{prefix}["{bpy.utils.escape_identifier(name)}"]')


def candidates(rig: Any, objects: Any, ours: Any) -> list[Control]:
    """All that could be posed: not what drivers set, nor bones that an action other than `ours`
    moves."""
    found = list(_custom(rig, rig, ""))
    for bone in rig.pose.bones if rig.pose else ():
        found += [Control(rig, False, f"{bone.path_from_id()}.{name}") for name in _LIMITS]
        found += _custom(rig, bone, bone.path_from_id())
    for mesh in meshes_of(rig):
        blocks = mesh.data.shape_keys.key_blocks[1:] if mesh.data.shape_keys else ()
        found += [Control(mesh, True, block.path_from_id("value")) for block in blocks]
    for each in objects.all_objects if objects else ():
        found += [*(Control(each, False, name) for name in _LIMITS), *_custom(each, each, "")]
    taken = set()
    for holder in {each.holder for each in found if each.holder.animation_data}:
        animation = holder.animation_data
        is_body = holder == rig and animation.action and animation.action != ours
        for curve in (
            *animation.drivers,
            *(curves_of(animation.action, animation.action_slot) if is_body else ()),
        ):
            taken.add((holder, re.sub(r"rotation_\w+$", "rotation", curve.data_path)))
    return [each for each in found if (each.holder, each.path) not in taken]
