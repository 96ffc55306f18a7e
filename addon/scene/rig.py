"""An armature object as a core skeleton, and the map between its poses and its channels."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...core.errors import RigError
from ...core.motion import quaternions, transforms
from ...core.motion.arrays import Floats, Ints, apply
from ...core.motion.kinematics import from_world, to_world
from ...core.motion.model import Clip, Skeleton
from . import rotation_modes
from .inheritance import Inheritance

# A bone's channels are a row of ten numbers. An Euler rotation leaves its fourth one unused.
LOCATION, ROTATION, SCALE = slice(0, 3), slice(3, 7), slice(7, 10)
WIDTH = 10


def gather(collection: Any, name: str, *shape: int) -> Floats:
    """One float property of every item of a Blender collection."""
    values = np.empty((len(collection), *shape), dtype=np.float32)
    collection.foreach_get(name, values.ravel())
    return values.astype(float)


def transform_properties(mode: str) -> list[tuple[str, range]]:
    """The properties that pose a bone or an object, each with its columns in the row."""
    rotation, size = rotation_modes.property_of(mode)
    return [("location", range(3)), (rotation, range(3, 3 + size)), ("scale", range(7, WIDTH))]


class Rig:
    """A snapshot of an armature. It keeps no Blender reference, so it outlives undo and renaming.

    `values` are channels, shaped (frames, bones, 10), in the order of the pose's bones.
    """

    def __init__(self, armature: bpy.types.Object) -> None:
        if armature.mode == "EDIT":
            raise RigError(
                f'"{armature.name}" is in Edit Mode. Leave it, so that its bones are set'
            )
        posed = armature.pose.bones
        if not posed:
            raise RigError(f'"{armature.name}" has no bones')
        self._uid = armature.session_uid
        self.modes = [bone.rotation_mode for bone in posed]
        self._in_mode = {mode: np.array(self.modes) == mode for mode in set(self.modes)}
        self._by_mode = {mode: np.flatnonzero(among) for mode, among in self._in_mode.items()}
        self.paths = [bone.path_from_id() for bone in posed]
        self.columns = {
            (f"{path}.{name}", index): bone * WIDTH + column
            for bone, (path, mode) in enumerate(zip(self.paths, self.modes, strict=True))
            for name, columns in transform_properties(mode)
            for index, column in enumerate(columns)
        }

        self._metres = bpy.context.scene.unit_settings.scale_length
        world = np.array(armature.matrix_world)
        self.size = float(np.cbrt(abs(np.linalg.det(world[:3, :3])))) * self._metres
        if self.size < 1e-9:
            raise RigError(f'"{armature.name}" is scaled to zero')
        bones = [bone.bone for bone in posed]
        names = tuple(bone.name for bone in bones)
        parents = np.array([names.index(bone.parent.name) if bone.parent else -1 for bone in bones])
        rest = self.in_metres(np.array([bone.matrix_local for bone in bones]))
        offsets = transforms.relative(np.concatenate([rest, [np.eye(4)]])[parents], rest)
        self.skeleton = Skeleton(
            names,
            parents,
            replace(Clip.of_matrices(offsets[None]), scales=np.ones((1, len(bones), 3))),
            np.array([bone.length for bone in bones]) * self.size,
            np.array([bone.use_connect and bone.parent is not None for bone in bones]),
            self.placement(world),
        )
        slides = np.array([bone.use_local_location for bone in bones])[:, None, None]
        self._slide_axes = np.where(slides, offsets[:, :3, :3], np.eye(3))
        self._slide_axes[self.skeleton.connected] = 0
        self._inheritance = {
            index: Inheritance(
                bone.use_inherit_rotation,
                bone.inherit_scale,
                rest[parents[index], :3, :3],
                offsets[index, :3, :3],
            )
            for index, bone in enumerate(bones)
            if bone.parent and not (bone.use_inherit_rotation and bone.inherit_scale == "FULL")
        }

    @property
    def armature(self) -> bpy.types.Object:
        each: Any
        for each in bpy.data.objects:
            if each.session_uid == self._uid and each.users_collection:
                if len(each.pose.bones) != len(self.modes):
                    raise RigError(f'The bones of "{each.name}" were changed')
                return each
        raise RigError("The armature was deleted")

    def is_like(self, other: "Rig") -> bool:
        """Whether the same channels give the same poses on both, wherever they stand."""
        mine, theirs = self.skeleton, other.skeleton
        return (mine.names, self.modes) == (theirs.names, other.modes) and np.allclose(
            mine.rest.matrices(), theirs.rest.matrices(), atol=1e-6
        )

    @property
    def inherits_plainly(self) -> bool:
        return not self._inheritance

    def in_metres(self, matrices: Floats) -> Floats:
        """Matrices of the armature's space, with translations in metres."""
        scaled = matrices.copy()
        scaled[..., :3, 3] *= self.size
        return scaled

    def placement(self, matrix_world: Floats) -> Floats:
        """An object's matrix, for a skeleton that is already in metres."""
        placement = matrix_world.copy()
        placement[..., :3, :] *= self._metres
        placement[..., :3, :3] /= self.size
        return placement

    def shown(self) -> Floats:
        """The channels as they stand, as one frame."""
        posed = self.armature.pose.bones
        values = np.zeros((1, len(posed), WIDTH))
        for mode, bones in self._by_mode.items():
            for name, columns in transform_properties(mode):
                values[0, bones, columns.start : columns.stop] = gather(posed, name, len(columns))[
                    bones
                ]
        return values

    def show(self, values: Floats, bones: Ints | None = None) -> None:
        """Pose the armature, or only these bones, with the last frame of the values."""
        armature, row = self.armature, values[-1]
        posed = armature.pose.bones
        chosen = np.zeros(len(row), dtype=bool)
        chosen[np.arange(len(row)) if bones is None else bones.tolist()] = True
        writes = [("location", row[:, LOCATION], chosen), ("scale", row[:, SCALE], chosen)]
        for mode, among in self._in_mode.items():  # a bone's other modes are the user's
            name, size = rotation_modes.property_of(mode)
            writes.append((name, row[:, 3 : 3 + size], chosen & among))
        for name, numbers, wanted in writes:
            if not wanted.all():
                numbers = np.where(wanted[:, None], numbers, gather(posed, name, numbers.shape[1]))
            posed.foreach_set(name, np.ravel(numbers).astype(np.float32))
        armature.update_tag()

    def to_clip(self, values: Floats, rate: float = 30.0, name: str = "") -> Clip:
        """The poses that these channels give, before any constraint."""
        rest = self.skeleton.rest
        own = np.empty((*values.shape[:2], 4))
        for mode, bones in self._by_mode.items():
            own[:, bones] = rotation_modes.to_quaternions(mode, values[:, bones, ROTATION])
        translations = (
            rest.translations + apply(self._slide_axes, values[..., LOCATION]) * self.size
        )
        rotations = quaternions.multiply(rest.rotations, own)
        clip = Clip(translations, rotations, values[..., SCALE].copy(), rate, name)
        if not self._inheritance:
            return clip
        unplaced = replace(self.skeleton, placement=np.eye(4))
        posed = clip.matrices()
        for level, parents in unplaced.levels[1:]:
            posed[:, level] = posed[:, parents] @ posed[:, level]
            for bone, frame, scale in self._frames(posed, level):
                channels = (
                    quaternions.to_matrix(own[:, bone]) * (clip.scales[:, bone] * scale)[:, None]
                )
                posed[:, bone, :3, :3] = frame @ channels
        return from_world(unplaced, posed, rate, name)

    def to_values(self, clip: Clip) -> Floats:
        """The channels that give these poses, with rotations continuous from frame to frame."""
        values, own = self._against_rest(clip, slice(None))
        if self._inheritance:
            self._undo_inheritance(clip, values, own)
        return self._with_rotations(values, own, slice(None))

    def plain_values(self, clip: Clip, bones: Ints | slice = slice(None)) -> Floats:
        """As `to_values`, for a clip of just these bones, as if each inherited everything."""
        return self._with_rotations(*self._against_rest(clip, bones), bones)

    def _against_rest(self, clip: Clip, bones: Ints | slice) -> tuple[Floats, Floats]:
        rest = self.skeleton.rest[:, bones]
        own = quaternions.multiply(quaternions.inverse(rest.rotations), clip.rotations)
        values = np.empty((*own.shape[:2], WIDTH))
        slides = (clip.translations - rest.translations) / self.size
        values[..., LOCATION] = apply(self._slide_axes[bones].mT, slides)
        values[..., SCALE] = clip.scales
        return values, own

    def _with_rotations(self, values: Floats, own: Floats, bones: Ints | slice) -> Floats:
        for mode, among in self._in_mode.items():
            if len(these := np.flatnonzero(among[bones])):
                values[:, these, ROTATION] = rotation_modes.from_quaternions(mode, own[:, these])
        return values

    def _undo_inheritance(self, clip: Clip, values: Floats, own: Floats) -> None:
        """Redo the channels from the roots down, each in its parent as Blender will pose that."""
        wanted = to_world(replace(self.skeleton, placement=np.eye(4)), clip)
        posed, rest = wanted.copy(), self.skeleton.rest
        for bones, parents in self.skeleton.levels[1:]:
            slides = transforms.positions(transforms.relative(posed[:, parents], wanted[:, bones]))
            slides = (slides - rest.translations[:, bones]) / self.size
            values[:, bones, LOCATION] = apply(self._slide_axes[bones].mT, slides)
            posed[:, bones] = posed[:, parents] @ rest[:, bones].matrices()
            inherited = np.ones((*own.shape[:2], 3))
            for bone, frame, scale in self._frames(posed, bones):
                posed[:, bone, :3, :3], inherited[:, bone] = frame, scale
            channels = Clip.of_matrices(transforms.relative(posed[:, bones], wanted[:, bones]))
            own[:, bones] = channels.rotations
            values[:, bones, SCALE] = channels.scales / np.maximum(inherited[:, bones], 1e-9)
            posed[:, bones] = posed[:, bones] @ channels.matrices()

    def _frames(self, posed: Floats, bones: Ints) -> list[tuple[int, Floats, Floats]]:
        return [
            (bone, *self._inheritance[bone].frame(posed[:, self.skeleton.parents[bone], :3, :3]))
            for bone in bones
            if bone in self._inheritance
        ]
