"""Buttons of the Network panel."""

from typing import Any

import bpy
import numpy as np
from bpy_extras import view3d_utils

from ..addon.jobs import hits as hits_jobs
from ..addon.jobs import networks
from ..addon.jobs import training as training_jobs
from ..addon.jobs.outcome import Outcome
from ..addon.live import session
from ..addon.settings.derived import settings_from
from ..core.errors import FileError
from ..core.networks.settings import TrainSettings
from ..core.work import Work, finish
from .hits import OnBase
from .job import Button, JobButton, redraw_sidebars
from .live import LiveButton
from .selection import character, why_no_character

training: dict[str, float] = {}  # `share`, while a training runs


class POSEWRIGHT_OT_train(JobButton):
    """Train a network on this character's reactions, into the chosen file, while you work"""

    bl_idname = "posewright.train"
    bl_label = "Train"
    bl_options = set()
    tool = "hits"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "It is training already" if training else why_no_character(context)

    def job(self, context: Any) -> Work[Outcome]:
        armature = character(context)
        path, settings = (
            networks.stored_model(armature),
            settings_from(TrainSettings, armature.posewright.hits),
        )
        if path.suffix.lower() != ".onnx":
            raise FileError("The network's file name must end in .onnx")
        target = finish(hits_jobs.read_target(armature))
        training["share"] = 0
        return training_jobs.train(
            target, target.clip(training_jobs.training_base(armature)), settings, path
        )

    def listen(self, context: bpy.types.Context, interval: float, *, join: bool = True) -> None:
        super().listen(context, 0.1)

    def modal(self, context: Any, event: Any) -> Any:
        if not training:
            self.cancel(context)
            return {"CANCELLED"}
        return (
            self.attempt(context, lambda: self._go_on(context)) if event.type == "TIMER" else set()
        ) | {"PASS_THROUGH"}

    def _go_on(self, context: Any) -> set[str]:
        try:
            share = next(self._work)
        except StopIteration as stop:
            return self.succeed(context, stop.value)
        if share != training["share"]:
            training["share"] = share
            redraw_sidebars(context)
        return {"PASS_THROUGH"}

    def cancel(self, context: Any) -> None:
        training.clear()
        super().cancel(context)


class POSEWRIGHT_OT_cancel_training(Button):
    """Stop training. Train goes on from the last checkpoint"""

    bl_idname = "posewright.cancel_training"
    bl_label = "Cancel"
    bl_options = set()

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if training else "Nothing is training"

    def act(self, context: Any) -> None:
        training.clear()


class POSEWRIGHT_OT_bake_network(OnBase, JobButton):
    """Bake the hits with the network, in place of physics and clips"""

    bl_idname = "posewright.bake_network"
    bl_label = "Bake"

    def job(self, context: Any) -> Work[Outcome]:
        return networks.bake_stored(character(context))


class POSEWRIGHT_OT_start_network(LiveButton):
    """Let the network move the character, and hit it by clicking, until you press Stop or Esc"""

    bl_idname = "posewright.start_network"
    bl_label = "Play Live"
    tool = "hits"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "Press Stop first" if session.links.keys() - {"face"} else why_no_character(context)

    def job(self, context: Any) -> Work[Outcome]:
        return networks.start_network(character(context))

    def takes(self, context: Any, event: Any) -> bool:
        if (event.type, event.value) != ("LEFTMOUSE", "PRESS"):
            return False
        for area in (each for each in context.screen.areas if each.type == "VIEW_3D"):
            under = [
                r
                for r in area.regions
                if 0 <= event.mouse_x - r.x < r.width and 0 <= event.mouse_y - r.y < r.height
            ]
            if [region.type for region in under] == ["WINDOW"]:
                view = (
                    under[0],
                    under[0].data,
                    (event.mouse_x - under[0].x, event.mouse_y - under[0].y),
                )
                eye, ray = (
                    view3d_utils.region_2d_to_origin_3d(*view),
                    view3d_utils.region_2d_to_vector_3d(*view),
                )
                return self._link.driver.strike(
                    np.array(eye), np.array(ray), 900 if event.shift else 600
                )
        return False


CLASSES = (
    POSEWRIGHT_OT_train,
    POSEWRIGHT_OT_cancel_training,
    POSEWRIGHT_OT_bake_network,
    POSEWRIGHT_OT_start_network,
)
