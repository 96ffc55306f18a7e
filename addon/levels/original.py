"""A character as Motion LoD reads it."""

from collections.abc import Sequence
from dataclasses import replace

import bpy
import numpy as np

from ...core.errors import NotHumanoidError, RigError
from ...core.lod.analysis import Analysis
from ...core.lod.settings import LodSettings
from ...core.motion.bone_map import LIMBS
from ...core.motion.humanoid import Humanoid
from ...core.motion.kinematics import Regraft, from_world, to_world
from ...core.motion.model import Clip
from ...core.motion.retarget import retarget
from ...core.work import Work, stage
from ..sample.figure import sample_body
from ..sample.motions import sample_clips
from ..scene.actions import scene_rate, spread_over
from ..scene.bodies import find_body, read_clips
from ..scene.clips import is_constrained, read_clip
from ..scene.poser import Poser
from ..scene.rig import Rig
from ..scene.skins import read_skin
from ..settings.stored import chosen_bones

_COPYING = ("MIRROR", "ARRAY")


class Original:
    """`skeleton` is the rig's; of a control rig, only what deforms or carries props."""

    def __init__(self, armature: bpy.types.Object) -> None:
        self.rig = rig = Rig(armature)
        self.skin, self.rigid, self.worn = read_skin(rig)
        self.notes: list[str] = []
        for each in self.worn:
            modifiers = bpy.data.objects[each.name].modifiers if each.socket < 0 else ()
            if kinds := [m.name for m in modifiers if m.type in _COPYING and m.show_viewport]:
                raise RigError(f'Apply the modifier "{kinds[0]}" of "{each.name}" first')
        self.is_plain = not is_constrained(armature)
        self.skeleton, self.bones = rig.skeleton, np.arange(len(rig.skeleton))
        if not self.is_plain:
            self._strip()
        self._regraft = Regraft(rig.skeleton, self.skeleton, self.bones)
        self.position = np.zeros(len(rig.skeleton), dtype=int)  # of each of the rig's bones
        self.position[self.bones] = np.arange(len(self.bones))
        if self.skin:
            self.skin = replace(self.skin, bones=self.position[self.skin.bones])

    def _strip(self) -> None:
        whole, posed = self.rig.skeleton, self.rig.armature.pose.bones
        wanted = {each.socket for each in self.worn} - {-1}
        wanted |= {bone for bone, each in enumerate(posed) if each.bone.use_deform}
        tops = {whole.lineage(bone)[0] for bone in wanted}
        wanted |= {top for top in tops if not posed[top].constraints}  # a root, and no mechanism
        bones = sorted(wanted)
        # Rigify hangs deforming bones on the ORG- twins of their real parents.
        twins = {whole.names[b].replace("DEF-", "ORG-", 1): at for at, b in enumerate(bones)}
        twins |= {whole.names[b]: at for at, b in enumerate(bones)}
        parents = np.full(len(bones), -1)
        for at, bone in enumerate(bones):
            for above in whole.lineage(bone)[-2::-1]:
                ancestor = parent = twins.get(whole.names[above], -1)
                while ancestor not in (-1, at):
                    ancestor = parents[ancestor]
                if parent >= 0 and ancestor != at:
                    parents[at] = parent
                    break
        self.bones = np.array(bones, dtype=int)
        bare = replace(whole.subset(self.bones), parents=parents)
        self.skeleton = replace(bare, rest=from_world(bare, to_world(whole, whole.rest)[:, bones]))

    def read(self, action: bpy.types.Action) -> Work[Clip]:
        clip = yield from read_clip(self.rig, action, spread_over(action))
        return clip if self.is_plain else self._regraft(clip)

    def analyse(
        self, actions: Sequence[bpy.types.Action], settings: LodSettings, states: dict[str, str]
    ) -> Work[Analysis]:
        """`states` says of some bones, by name, that they are LOCKED or to go OUT."""
        clips = []
        for done, action in enumerate(actions):
            clips.append(
                (
                    yield from stage(
                        self.read(action), done / len(actions), (done + 1) / len(actions)
                    )
                )
            )
        clips = clips or (yield from self._built_in())
        if settings.lock_humanoid:
            states = dict.fromkeys((yield from self._unity_bones(actions)), "LOCKED") | states
        locked, forced = (
            [bone for bone, name in enumerate(self.skeleton.names) if states.get(name) == state]
            for state in ("LOCKED", "OUT")
        )
        sockets = [int(self.position[each.socket]) for each in self.worn if each.socket >= 0]
        return Analysis(
            self.skeleton,
            clips,
            settings,
            self.skin,
            self.rigid,
            sockets=sockets,
            locked=locked,
            forced=forced,
        )

    def _body(self, actions: Sequence[bpy.types.Action]) -> Work[Humanoid]:
        clips = yield from read_clips(self.rig, actions, most=20)
        return find_body(self.rig, clips, chosen_bones(self.rig.armature))

    def _unity_bones(self, actions: Sequence[bpy.types.Action]) -> Work[list[str]]:
        body = yield from self._body(actions)
        parts = ("hips", "head", *(part for limb in LIMBS for part in limb))
        bones = [body.bones[part] for part in parts] + body.frame.lineage(body.bones["chest"])[1:2]
        names = [body.skeleton.names[bone] for bone in bones]
        return [
            *names,
            *(n.replace("ORG-", "DEF-") for n in names),
            *["DEF-spine.006"] * ("head" in names),
        ]

    def _built_in(self) -> Work[list[Clip]]:
        try:
            body = yield from self._body([])
        except NotHumanoidError as error:
            raise RigError(
                f'"{self.rig.armature.name}" has no ticked action to tell which bones matter'
            ) from error
        self.notes.append("There is no ticked action, so built-in motions chose the bones")
        clips = [retarget(clip[::3], sample_body(), body) for clip in sample_clips()]
        motion = body.release(Clip.joined(clips))
        if self.is_plain:
            return [motion]
        action = yield from Poser(self.rig, body, clips, ik=False).write(
            replace(motion, rate=scene_rate()), 1
        )
        try:
            return [(yield from self.read(action))]
        finally:
            bpy.data.actions.remove(action)
