"""Head and hands from Blender's own VR session, for runtimes that have no headless sessions."""

import time
from typing import Any

import bpy
import numpy as np

from ...core.devices.controllers import BINDINGS, HANDS, PULSE_SECONDS
from ...core.devices.source import NO_ROWS
from ...core.errors import DeviceError
from ...core.motion.model import CONTROLS, TRACKER_ROLES, Take

_SET = "posewright"
_KINDS = {"hand": "POSE", "pulse": "VIBRATION"}
_ROOM = {  # so that poses are the room's own, whatever the scene's camera does
    **{"base_pose_type": "CUSTOM", "base_pose_location": (0, 0, 0), "base_pose_angle": 0.0},
    **{"base_scale": 1.0, "use_positional_tracking": True, "use_absolute_tracking": True},
}
_PATIENCE = 10.0  # seconds, for the session to come up
handlers: Any = bpy.app.handlers


class BlenderVR:
    """One row for each poll, so a slow viewport makes a coarse take."""

    name = "Blender's VR session"

    def __init__(self) -> None:
        manager: Any = bpy.context.window_manager
        built_with: Any = bpy.app.build_options
        if not built_with.xr_openxr:
            raise DeviceError("This Blender was built without VR", offer="VMC")
        if _is_running():
            raise DeviceError(
                "A VR session is running already. Stop it, so that Puppet can start one"
            )
        settings = manager.xr_session_settings
        self._before = {name: np.array(getattr(settings, name)).tolist() for name in _ROOM}
        self._deadline = time.monotonic() + _PATIENCE
        _set(settings, _ROOM)
        handlers.xr_session_start_pre.append(_create_actions)
        try:
            _toggle()
        except RuntimeError as error:
            self.close()
            raise DeviceError(f"Blender's VR session does not start: {error}".strip()) from error

    def poll(self) -> Take | None:
        context = bpy.context
        state: Any = context.window_manager.xr_session_state
        if not _is_running():
            if time.monotonic() > self._deadline:
                raise DeviceError("Blender's VR session is not running. Check the headset")
            return NO_ROWS
        self._deadline = 0.0
        poses = np.array(
            [
                (*state.viewer_pose_location, *state.viewer_pose_rotation),
                *(
                    (
                        *state.controller_grip_location_get(context, hand),
                        *state.controller_grip_rotation_get(context, hand),
                    )
                    for hand in range(2)
                ),
            ]
        )
        poses[~poses[:, :3].any(axis=1)] = np.nan
        controls = np.zeros((1, len(CONTROLS)))
        for column, control in enumerate(CONTROLS):
            side, _, name = control.partition("_")
            if side in HANDS:
                controls[0, column] = state.action_state_get(context, _SET, name, HANDS[side])[0]
        times = np.array([time.monotonic()])
        return Take(TRACKER_ROLES[:3], times, poses[None, :, :3], poses[None, :, 3:], controls)

    def pulse(self) -> None:
        state: Any = bpy.context.window_manager.xr_session_state
        if _is_running():
            state.haptic_action_apply(bpy.context, _SET, "pulse", "", PULSE_SECONDS, 0, 1)

    def close(self) -> None:
        if _create_actions in handlers.xr_session_start_pre:
            handlers.xr_session_start_pre.remove(_create_actions)
            if _is_running():
                _toggle()
            _set(bpy.context.window_manager.xr_session_settings, self._before)


def _is_running() -> bool:
    return bpy.types.XrSessionState.is_running(bpy.context)


def _set(settings: Any, values: dict[str, Any]) -> None:
    for name, value in values.items():
        setattr(settings, name, value)


def _toggle() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                with bpy.context.temp_override(window=window, area=area):
                    bpy.ops.wm.xr_session_toggle()
                return
    raise RuntimeError("it needs a 3D view")


def _create_actions(*_: object) -> None:
    context = bpy.context
    state: Any = context.window_manager.xr_session_state
    actions = state.actionmaps.new(state, _SET, True)
    state.action_set_create(context, actions)
    for name in dict.fromkeys(n.partition("_")[2] for paths in BINDINGS.values() for n in paths):
        item = actions.actionmap_items.new(name, True)
        item.type = _KINDS.get(name, "FLOAT")
        for path in HANDS.values():
            item.user_paths.new(path)
        if name == "hand":
            item.pose_is_controller_grip = item.pose_is_controller_aim = True
        state.action_create(context, actions, item)
        for number, (profile, paths) in enumerate(BINDINGS.items()):
            if f"left_{name}" in paths:
                binding = item.bindings.new(f"profile_{number}", True)
                binding.profile = profile
                for side in HANDS:
                    binding.component_paths.new(paths[f"{side}_{name}"][1])
                state.action_binding_create(context, actions, item, binding)
    state.controller_pose_actions_set(context, _SET, "hand", "hand")
    state.active_action_set_set(context, _SET)
