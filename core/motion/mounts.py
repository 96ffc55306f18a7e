"""Where a headset and two controllers sit on a performer in a T-pose, and which way they face."""

import numpy as np

from . import quaternions, transforms
from .arrays import FORWARD, LEFT, UP

EYES_AHEAD, EYES_ABOVE, GRIP_BEYOND = 0.09, 0.06, 0.08  # metres from the joint
STANDARD_MOUNTS = np.array(
    [EYES_AHEAD * FORWARD + EYES_ABOVE * UP, GRIP_BEYOND * LEFT, -GRIP_BEYOND * LEFT]
)
STANDARD_AXES = quaternions.from_matrix(transforms.axes(np.array([UP, -LEFT, LEFT]), -FORWARD))
