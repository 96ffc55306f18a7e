"""Gives roles to devices that have none, from where they are on a standing performer."""

import numpy as np

from ..motion import quaternions
from ..motion.arrays import LEFT, length, on_ground
from ..motion.model import TRACKER_ROLES, Take

# To the left and up, in heights of the head, in a T-pose; in the order of the body trackers.
_PLACES = np.array(
    [
        *((0, 0.6), (0.07, 0.06), (-0.07, 0.06), (0, 0.78)),
        *((0.26, 0.87), (-0.26, 0.87), (0.07, 0.32), (-0.07, 0.32)),
    ]
)
_FIT = 0.17  # heights of the head; further from every place, a device is not on the body
_SAME_DEVICE = 0.12  # metres; a runtime lists its headset and controllers among its trackers too


def guess_roles(row: Take) -> dict[str, str]:
    """A role for each device of a one-row take that has none and fits one."""
    from scipy.optimize import linear_sum_assignment

    at = {name: row.positions[0, i] for i, name in enumerate(row.roles) if row.seen[0, i]}
    known = [name for name in at if name in TRACKER_ROLES]
    free = [n for n in at if all(length(at[n] - at[other]) > _SAME_DEVICE for other in known)]
    head = "head" if "head" in at else max(free, key=lambda name: at[name][2], default=None)
    if head is None or not free or at[head][2] < 0.5:
        return {}
    left = -on_ground(quaternions.rotate(row.rotations[0, row.roles.index(head)], LEFT))
    places = {name: complex(on_ground(at[name] - at[head]) * left.conjugate()) for name in at}
    free = [name for name in free if name != head and abs(places[name]) < 0.8 * at[head][2]]
    roles = {} if head == "head" else {head: "head"}

    if "left_hand" not in row.roles:
        held = [name for name in free if name.startswith("controller:")] or free
        if len(held) < 2:
            return roles
        held.sort(key=lambda name: places[name].real)
        roles |= {held[-1]: "left_hand", held[0]: "right_hand"}
        free = [name for name in free if name not in roles]

    points = np.array([(places[name].real, at[name][2]) for name in free]).reshape(-1, 1, 2)
    misses = np.minimum(length(points / at[head][2] - _PLACES), _FIT)
    misses[:, [role in known for role in TRACKER_ROLES[3:]]] = _FIT
    for device, place in zip(*linear_sum_assignment(misses**2), strict=True):
        if misses[device, place] < _FIT:
            roles[free[device]] = TRACKER_ROLES[3 + place]
    return roles
