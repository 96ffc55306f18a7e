"""An OpenXR session's actions: grip poses, Vive trackers by role, buttons and haptics."""

import ctypes
from contextlib import suppress
from typing import Any

import numpy as np
import xr

from ..motion.arrays import Floats
from ..motion.model import CONTROLS, TRACKER_ROLES
from .controllers import BINDINGS, HANDS, PULSE_SECONDS

VIVE_TRACKERS = "XR_HTCX_vive_tracker_interaction"
_BODY = {
    role: (f"/user/vive_tracker_htcx/role/{role}", "/input/grip/pose") for role in TRACKER_ROLES[3:]
}


def _kind(name: str) -> Any:
    if name in TRACKER_ROLES:
        return xr.ActionType.POSE_INPUT
    return xr.ActionType.FLOAT_INPUT if name in CONTROLS else xr.ActionType.VIBRATION_OUTPUT


class Actions:
    def __init__(self, instance: Any, session: Any, *, vive_trackers: bool) -> None:
        self._session = session
        profiles = dict(BINDINGS)
        if vive_trackers:
            profiles["/interaction_profiles/htc/vive_tracker_htcx"] = _BODY
        action_set = xr.create_action_set(instance, xr.ActionSetCreateInfo("puppet", "Puppet"))
        self._actions = {
            name: xr.create_action(
                action_set, xr.ActionCreateInfo(name, _kind(name), localized_action_name=name)
            )
            for name in dict.fromkeys(name for paths in profiles.values() for name in paths)
        }
        for profile, paths in profiles.items():
            bindings = [
                xr.ActionSuggestedBinding(
                    self._actions[name], xr.string_to_path(instance, user + part)
                )
                for name, (user, part) in paths.items()
            ]
            suggestion = xr.InteractionProfileSuggestedBinding(
                xr.string_to_path(instance, profile), suggested_bindings=bindings
            )
            with suppress(xr.PathUnsupportedError):  # a runtime need not know every controller
                xr.suggest_interaction_profile_bindings(instance, suggestion)
        xr.attach_session_action_sets(
            session, xr.SessionActionSetsAttachInfo(action_sets=[action_set])
        )
        self._sync = xr.ActionsSyncInfo(
            active_action_sets=[xr.ActiveActionSet(action_set, xr.NULL_PATH)]
        )
        self._buttons = [
            xr.ActionStateGetInfo(self._actions[n]) for n in CONTROLS if n in self._actions
        ]
        self.spaces = {
            name: xr.create_action_space(session, xr.ActionSpaceCreateInfo(action))
            for name, action in self._actions.items()
            if name in TRACKER_ROLES
        }

    def sync(self) -> Floats:
        """Bring the poses up to date, and give the controls."""
        controls = np.zeros(len(CONTROLS))
        with suppress(xr.SessionNotFocused):  # the head is tracked all the same
            xr.sync_actions(self._session, self._sync)
            for column, button in enumerate(self._buttons):
                controls[column] = xr.get_action_state_float(self._session, button).current_state
        return controls

    def pulse(self) -> None:
        buzz = xr.HapticVibration(duration=int(PULSE_SECONDS * 1e9), amplitude=1.0)
        header = ctypes.cast(ctypes.pointer(buzz), ctypes.POINTER(xr.HapticBaseHeader)).contents
        for side in HANDS:
            with suppress(xr.SessionNotFocused):
                info = xr.HapticActionInfo(self._actions[f"{side}_pulse"])
                xr.apply_haptic_feedback(self._session, info, header)
