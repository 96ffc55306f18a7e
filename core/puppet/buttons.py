"""What held buttons do: favour a set of clips, and curl the fingers."""

import numpy as np

from ..motion import quaternions
from ..motion.arrays import Floats, Ints
from ..motion.bone_names import SIDES
from ..motion.fingers import curl, named_fingers
from ..motion.humanoid import Humanoid
from ..motion.model import CONTROLS, Clip

BUTTONS = {  # a control, and which way it is pushed. Append only: a .blend stores the index.
    "left_primary": ("left_primary", 1),
    "right_primary": ("right_primary", 1),
    "left_grip": ("left_grip", 1),
    "right_grip": ("right_grip", 1),
    "left_trigger": ("left_trigger", 1),
    "right_trigger": ("right_trigger", 1),
    "right_stick_up": ("right_stick_y", 1),
    "right_stick_down": ("right_stick_y", -1),
    **{f"key_{number}": (f"key_{number}", 1) for number in range(1, 5)},
}


class Favours:
    """Sets of clips, one for each button in use. Set 0 stands for no button."""

    def __init__(self, buttons: list[str]) -> None:
        """`buttons` has each clip's button, or an empty text."""
        used = sorted(set(buttons) - {""})
        self.set_of_clip: Ints = np.array([used.index(b) + 1 if b else 0 for b in buttons])
        self._columns = [CONTROLS.index(BUTTONS[each][0]) for each in used]
        self._signs = np.array([BUTTONS[each][1] for each in used])

    def held(self, controls: Floats) -> Ints:
        """The set that is favoured in each row."""
        pushes = np.full((len(controls), len(self._columns) + 1), 0.5)
        pushes[:, 1:] = controls[:, self._columns] * self._signs
        return pushes.argmax(axis=1)


class Grip:
    """The trigger closes the index finger, and the grip the others."""

    def __init__(self, body: Humanoid, *, mirror: bool) -> None:
        fist, self._bones, self._columns = body.skeleton.rest.copy(), [], []
        for side, hand in zip(SIDES, SIDES[:: -1 if mirror else 1], strict=True):
            curl(body, fist, side, 1)
            for name, chain in named_fingers(body, side).items():
                control = f"{hand}_{'trigger' if name == 'index' else 'grip'}"
                self._bones += chain
                self._columns += [CONTROLS.index(control)] * len(chain)
        self._fist = fist.rotations[:, self._bones]

    def close(self, pose: Clip, controls: Floats) -> None:
        if (amounts := controls[:, self._columns, None]).any():
            loose = pose.rotations[:, self._bones]
            pose.rotations[:, self._bones] = quaternions.slerp(loose, self._fist, amounts.clip(0))
