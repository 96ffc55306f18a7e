"""A character, ready to be hit."""

import re
from typing import Any

import numpy as np

from ...core.errors import SettingError
from ...core.hits.anatomy import PARTS, Anatomy, Shapes
from ...core.hits.falls import gets_up
from ...core.hits.reactions import Cause, estimate, is_reaction
from ...core.hits.reactor import Reactor
from ...core.hits.settings import Hit, HitSettings
from ...core.lod.flesh import Flesh, moves_of
from ...core.motion.arrays import length
from ...core.motion.kinematics import heads
from ...core.motion.model import Clip
from ...core.work import Work, finish, stage
from ..scene.actions import actions_of, scene_rate
from ..scene.bodies import find_body, read_clips
from ..scene.poser import Poser
from ..scene.rig import Rig
from ..scene.rigify import RigifyBody
from ..scene.skins import read_skin
from ..settings.stored import action_setup, chosen_bones, setup_of
from .character import ticked_actions
from .retarget import Borrowed


def is_ticked_reaction(action: Any) -> bool:
    use = action_setup(action).reaction.use
    return use == "YES" or (
        use == "AUTO" and action_setup(action).ticked and is_reaction(action.name)
    )


class Target:
    """`prepare` reads it. Clips are on the body's skeleton."""

    def __init__(self, armature: Any) -> None:
        self.rig, self._causes = Rig(armature), list[tuple[Clip, Cause]]()
        self.borrowed: list[Clip] = []

    def prepare(self, borrowed: Borrowed | None = None) -> Work["Target"]:
        armature = self.rig.armature
        actions = ticked_actions(armature)
        samples = yield from stage(read_clips(self.rig, actions, most=8), 0, 0.4)
        self.body = body = find_body(self.rig, samples, chosen_bones(armature))
        self.anatomy = Anatomy(body)
        if borrowed:
            self.borrowed = yield from stage(borrowed.clips_for(body), 0.4, 0.9)
        for action in (each for each in actions_of(armature) if is_ticked_reaction(each)):
            clip, stored = self.clip(action), action_setup(action).reaction
            cause = (
                Cause(stored.direction, stored.force, stored.onset)
                if stored.corrected
                else estimate(self.anatomy, clip)
            )
            if action.is_editable and not stored.corrected:
                stored.direction, stored.force, stored.onset = vars(cause).values()
            self._causes.append((clip, cause))
        self._causes += [
            (clip, estimate(self.anatomy, clip)) for clip in self.borrowed if is_reaction(clip.name)
        ]
        others = [
            self.clip(each)
            for each in actions
            if re.search("walk|up|rise|revive", each.name.lower())
        ] + self.borrowed
        self._walks = [clip for clip in others if "walk" in clip.name.lower()]
        self._rise = next((clip for clip in others if gets_up(body, clip)), None)
        self.own_shapes = self._measure()
        return self

    def clip(self, action: Any) -> Clip:
        return self.body.adopt(finish(read_clips(self.rig, [action]))[0])

    def _measure(self) -> Shapes:
        skin, rigid, _ = read_skin(self.rig)
        body = self.body
        if skin is None or rigid.all() or isinstance(body, RigifyBody):
            return self.anatomy.shapes()
        flesh = Flesh(skin, np.ones(len(rigid)), rigid)[
            np.flatnonzero(~rigid)[:: len(rigid) // 4000 + 1]
        ]
        moves = (
            body.to_body
            @ np.linalg.inv(body.rig.placement)
            @ moves_of(body.rig, body.release(body.skeleton.rest))[0]
        )
        leaders = flesh.skin.bones[np.arange(len(flesh)), flesh.skin.weights.argmax(axis=1)]
        position = np.array([body.skeleton.names.index(name) for name in body.rig.names])
        return self.anatomy.shapes(flesh.posed(moves).skin.vertices, position[leaders])

    def reactor(self, settings: HitSettings, rate: float | None = None) -> Reactor:
        stored, shapes = setup_of(self.rig.armature).hits.shapes, self.own_shapes
        if len(stored) == len(PARTS):
            shapes = Shapes(*np.array([(each.radius, each.mass) for each in stored]).T)
        return Reactor(
            self.anatomy,
            shapes,
            settings,
            rate or scene_rate(),
            self._causes,
            self._walks,
            self._rise,
        )

    def bone(self, name: str) -> int:
        """Of the body's skeleton, by its name, by that of a control or part, in any case."""
        names = [each.lower() for each in self.body.skeleton.names]
        if name in self.body.skeleton.names:
            return self.body.skeleton.names.index(name)
        if name.lower() in names:
            return names.index(name.lower())
        if (part := name.lower().replace(" ", "_")) in PARTS:
            return int(self.anatomy.bones[PARTS.index(part)])
        if (
            name in (whole := self.rig.skeleton).names
        ):  # the nearest, to one of a control rig's many
            at = (heads(each, each.rest)[0] for each in (whole, self.body.rig))
            nearest = length(next(at)[whole.names.index(name)] - next(at)).argmin()
            return self.body.skeleton.names.index(self.body.rig.names[nearest])
        raise SettingError(
            f'"{self.rig.armature.name}" has no bone "{name}". Name a bone, or one of '
            f"{', '.join(PARTS)}"
        )

    def hit(self, seconds: float, bone: str, degrees: float, newtons: float) -> Hit:
        return Hit(seconds, self.anatomy.part_of(self.bone(bone)), np.radians(degrees), newtons)

    def poser(self, base: Clip) -> Poser:
        return Poser(
            self.rig,
            self.body,
            [self.body.skeleton.rest, base],
            ik=setup_of(self.rig.armature).puppet.limbs == "IK",
        )
