"""Buttons of the Hits panel."""

from typing import Any

import bpy

from ..addon.jobs import hits as jobs
from ..addon.jobs.outcome import Outcome
from ..addon.settings.derived import settings_from
from ..addon.settings.lists import drop, empty
from ..core.hits.settings import HitSettings
from ..core.work import Work
from .job import Button, JobButton
from .selection import character, why_no_character


class OnBase:
    tool = "hits"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return why_no_character(context) or (
            "" if character(context).posewright.hits.base else "Add a hit first"
        )


class POSEWRIGHT_OT_add_hit(JobButton):
    """Add a blow at the current frame, on the active bone or the chest"""

    bl_idname = "posewright.add_hit"
    bl_label = "Add Hit"
    tool = "hits"

    def job(self, context: Any) -> Work[Outcome]:
        return jobs.add_hit(
            character(context), context.active_pose_bone and context.active_pose_bone.name
        )


class POSEWRIGHT_OT_remove_hit(OnBase, Button):
    """Remove the highlighted hit"""

    bl_idname = "posewright.remove_hit"
    bl_label = "Remove Hit"

    def act(self, context: Any) -> None:
        setup = character(context).posewright.hits
        drop(setup.hits, setup.active_hit)
        setup.active_hit = max(setup.active_hit - 1, 0)
        jobs.follow_edit(character(context))


class POSEWRIGHT_OT_update_hits(OnBase, JobButton):
    """Read the character and its clips again, and bake the hits"""

    bl_idname = "posewright.update_hits"
    bl_label = "Update"

    def job(self, context: Any) -> Work[Outcome]:
        return jobs.update_hits(character(context))


class POSEWRIGHT_OT_mask_bones(OnBase, Button):
    """Keep the bones selected in Pose Mode on the base action. None clears the mask"""

    bl_idname = "posewright.mask_bones"
    bl_label = "Mask Selected Bones"

    def act(self, context: Any) -> None:
        mask = character(context).posewright.hits.mask
        empty(mask)
        for bone in context.selected_pose_bones or ():
            mask.add().name = bone.name
        jobs.follow_edit(character(context))


class POSEWRIGHT_OT_measure_shapes(JobButton):
    """Measure the ragdoll's shapes on the mesh, so that you can see and change them"""

    bl_idname = "posewright.measure_shapes"
    bl_label = "Measure Shapes"
    tool = "hits"

    def job(self, context: Any) -> Work[Outcome]:
        return jobs.fill_shapes(character(context))


class POSEWRIGHT_OT_hit_set(OnBase, JobButton):
    """Make actions with root motion for a game: 8 directions, 300 and 900 N, chest and head"""

    bl_idname = "posewright.hit_set"
    bl_label = "Make Game Set"

    def job(self, context: Any) -> Work[Outcome]:
        armature = character(context)
        target, setup = (yield from jobs.read_target(armature)), armature.posewright.hits
        base, settings = target.clip(setup.base), settings_from(HitSettings, setup)
        cases = 8, (300, 900), ("chest", "head")
        return (
            yield from jobs.make_set(target, base, settings, *cases, jobs.stored_mask(armature))
        )


CLASSES = (
    POSEWRIGHT_OT_add_hit,
    POSEWRIGHT_OT_remove_hit,
    POSEWRIGHT_OT_update_hits,
    POSEWRIGHT_OT_mask_bones,
    POSEWRIGHT_OT_measure_shapes,
    POSEWRIGHT_OT_hit_set,
)
