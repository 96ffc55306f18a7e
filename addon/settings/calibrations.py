"""The last T-pose, kept with the character so that the next start needs none."""

import json
from typing import Any

import numpy as np

from ...core.errors import SettingError
from ...core.formats.stage import from_stage, to_stage
from ...core.motion.model import Take


def store_calibration(armature: Any, row: Take, devices: dict[str, str]) -> None:
    """`devices` gives the roles of those that came without one."""
    setup = armature.posewright.puppet
    poses = zip(row.roles, to_stage(row)[0].tolist(), row.seen[0], strict=True)
    tracked = {role: pose for role, pose, seen in poses if seen}
    setup.tpose = json.dumps({"source": setup.source, "poses": tracked, "devices": devices})


def stored_calibration(armature: Any) -> tuple[Take | None, dict[str, str]]:
    setup = armature.posewright.puppet
    try:
        stored = json.loads(setup.tpose or "{}")
        if stored.get("source") != setup.source:
            return None, {}
        poses = np.array([list(stored["poses"].values())], dtype=float).reshape(1, -1, 7)
        return from_stage(tuple(stored["poses"]), np.zeros(1), poses), dict(stored["devices"])
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise SettingError("The saved calibration is damaged. Click Forget beside it") from error
