"""Plays a trained model with onnxruntime."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import FileError
from ..hits.settings import Hit
from ..motion.arrays import Floats
from .encoding import RATE, Codec

FORMAT_VERSION, METADATA = 1, "posewright"
_OUTPUTS = ["next_pose", "next_state"]


class Player:
    """`name` is the model's, for messages."""

    def __init__(self, name: str, model: bytes, codec: Codec) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        self.name, self.codec = name, codec
        try:
            self._session = onnxruntime.InferenceSession(
                model, options, providers=["CPUExecutionProvider"]
            )
            self.about: dict[str, Any] = json.loads(
                self._session.get_modelmeta().custom_metadata_map[METADATA]
            )
            version, joints, offsets = (
                self.about["version"] + 0,
                self.about["joints"],
                np.array(self.about["offsets"]),
            )
            self.reset()
        except Exception as error:  # onnxruntime's errors share no base
            raise FileError(f"{name} is broken, or is no model of Posewright's") from error
        if version > FORMAT_VERSION:
            raise FileError(f"{name} is from a newer Posewright. Update the add-on")
        same = tuple(joints) == codec.body.frame.names
        if not same or np.abs(offsets - codec.offsets).mean() > 0.05 * codec.body.leg_length:
            raise FileError(
                f'{name} was trained for another skeleton, "{self.about.get("character")}"'
            )

    def reset(self) -> None:
        self.pose: Floats = np.array(self.about["first_pose"], dtype=np.float32)
        self._state = np.zeros(self._session.get_inputs()[2].shape, dtype=np.float32)
        self._controls, self._calm = self.codec.calm(0), self.codec.calm(1)

    def strike(self, hit: Hit) -> None:
        self._controls = self.codec.controls(hit, self.pose)

    def step(self) -> Floats:
        control, self._controls = self._controls[:1], self._controls[1:]
        inputs = {
            "pose": self.pose[None],
            "control": control if len(control) else self._calm,
            "state": self._state,
        }
        pose, self._state = self._session.run(_OUTPUTS, inputs)
        self.pose = pose[0]
        return self.pose

    def play(self, hits: Sequence[Hit], frames: int, lead_in: Floats | None = None) -> Floats:
        """Poses from the start. It is shown those of `lead_in` in place of its own."""
        self.reset()
        due, poses = {round(hit.seconds * RATE): hit for hit in hits if hit.force}, []
        for frame in range(frames):
            if lead_in is not None and frame < len(lead_in):
                self.pose = lead_in[frame]
            poses.append(self.pose)
            if frame in due:
                self.strike(due[frame])
            self.step()
        return np.array(poses)
