"""The trackers' roles as array columns, and the joint that each one follows."""

import numpy as np

from ..motion.arrays import Ints
from ..motion.humanoid import Humanoid

# In the order of TRACKER_ROLES.
HEAD, WAIST, CHEST = 0, 3, 6
HANDS, FEET, ELBOWS, KNEES = [1, 2], [4, 5], [7, 8], [9, 10]
ENDS, BENDS = np.array(HANDS + FEET), np.array(ELBOWS + KNEES)  # in the order of the limbs
_PARTS = (
    *("head", "left_hand", "right_hand", "hips", "left_foot", "right_foot"),
    *("chest", "left_forearm", "right_forearm", "left_shin", "right_shin"),
)


def tracked_bones(body: Humanoid) -> Ints:
    return np.array([body.bones[part] for part in _PARTS])
