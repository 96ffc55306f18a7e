"""Head, controllers and Vive trackers from the system's OpenXR runtime, in a headless session.

Importing this module loads pyopenxr, which takes a second and is missing on macOS.
"""

import ctypes
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import xr

from ..errors import DeviceError
from ..formats.stage import from_stage
from ..motion.model import TRACKER_ROLES, Take

_HEADLESS = "XR_MND_headless"
_VIVE_TRACKERS = "XR_HTCX_vive_tracker_interaction"
_CLOCK = (
    "XR_KHR_win32_convert_performance_counter_time"
    if sys.platform == "win32"
    else "XR_KHR_convert_timespec_time"
)
_CONTROLLERS = (
    "khr/simple_controller",
    "oculus/touch_controller",
    "valve/index_controller",
    "htc/vive_controller",
)
_HANDS = {"left_hand": "/user/hand/left", "right_hand": "/user/hand/right"}
_BODY = {role: f"/user/vive_tracker_htcx/role/{role}" for role in TRACKER_ROLES[3:]}
_LOCATED = xr.SPACE_LOCATION_POSITION_VALID_BIT | xr.SPACE_LOCATION_ORIENTATION_VALID_BIT
_LOST = "The OpenXR runtime has stopped. Start it again, then press Start"
_NOT_RUNNING = "The OpenXR runtime does not answer. Start SteamVR, Monado or WiVRn first"
_CAUSES = {
    xr.RuntimeUnavailableError: (
        "No OpenXR runtime is set as active. Install SteamVR, Monado or WiVRn, and make it the "
        "active runtime"
    ),
    xr.FormFactorUnavailableError: "The OpenXR runtime finds no headset. Connect it and wake it",
    xr.ReferenceSpaceUnsupportedError: "The OpenXR runtime knows no floor. Run its room set-up",
}


class OpenXR:
    """A source with one row for each poll: where the devices are now."""

    def __init__(self) -> None:
        self._instance: Any = None
        self._running = False
        with self._guarded(_NOT_RUNNING):
            self._open()

    @contextmanager
    def _guarded(self, likely_cause: str) -> Iterator[None]:
        """Close on any failure: a process can hold only one instance."""
        try:
            yield
        except BaseException as error:
            self.close()
            if isinstance(error, xr.XrException):
                cause = _CAUSES.get(type(error), f"{likely_cause} ({type(error).__name__})")
                raise DeviceError(cause) from error
            raise

    def _open(self) -> None:
        offered = {
            each.extension_name.decode() for each in xr.enumerate_instance_extension_properties()
        }
        if missing := {_HEADLESS, _CLOCK} - offered:
            raise DeviceError(
                f"The active OpenXR runtime has no headless sessions (it lacks {min(missing)}). "
                "Make SteamVR, Monado, WiVRn or VDXR the active runtime"
            )
        application = xr.ApplicationInfo("Posewright", api_version=xr.Version(1, 0, 0))
        extensions = sorted({_HEADLESS, _CLOCK, _VIVE_TRACKERS} & offered)
        self._instance = xr.create_instance(
            xr.InstanceCreateInfo(application_info=application, enabled_extension_names=extensions)
        )
        self.name: str = xr.get_instance_properties(self._instance).runtime_name.decode()
        system = xr.get_system(self._instance)
        self._session = xr.create_session(self._instance, xr.SessionCreateInfo(system_id=system))
        self._stage, head = (
            xr.create_reference_space(self._session, xr.ReferenceSpaceCreateInfo(kind))
            for kind in (xr.ReferenceSpaceType.STAGE, xr.ReferenceSpaceType.VIEW)
        )
        profiles = dict.fromkeys(_CONTROLLERS, _HANDS)
        if _VIVE_TRACKERS in offered:
            profiles["htc/vive_tracker_htcx"] = _BODY
        self._spaces = {"head": head} | self._bind(profiles)
        self._now = _runtime_clock(self._instance)

    def _bind(self, profiles: dict[str, dict[str, str]]) -> dict[str, Any]:
        """A grip pose action for each role, and its space."""
        instance = self._instance
        action_set = xr.create_action_set(instance, xr.ActionSetCreateInfo("puppet", "Puppet"))
        actions = {}
        for role in dict.fromkeys(role for devices in profiles.values() for role in devices):
            info = xr.ActionCreateInfo(role, xr.ActionType.POSE_INPUT, localized_action_name=role)
            actions[role] = xr.create_action(action_set, info)
        for profile, devices in profiles.items():
            bindings = [
                xr.ActionSuggestedBinding(
                    actions[role], xr.string_to_path(instance, f"{path}/input/grip/pose")
                )
                for role, path in devices.items()
            ]
            path = xr.string_to_path(instance, f"/interaction_profiles/{profile}")
            with suppress(xr.PathUnsupportedError):  # a runtime need not know every controller
                xr.suggest_interaction_profile_bindings(
                    instance,
                    xr.InteractionProfileSuggestedBinding(path, suggested_bindings=bindings),
                )
        xr.attach_session_action_sets(
            self._session, xr.SessionActionSetsAttachInfo(action_sets=[action_set])
        )
        self._sync = xr.ActionsSyncInfo(
            active_action_sets=[xr.ActiveActionSet(action_set, xr.NULL_PATH)]
        )
        return {
            role: xr.create_action_space(self._session, xr.ActionSpaceCreateInfo(action))
            for role, action in actions.items()
        }

    def poll(self) -> Take | None:
        if self._instance is None:
            return None
        poses = np.full((1, len(self._spaces), 7), np.nan)
        with self._guarded(_LOST):
            self._follow_state()
            now = self._now()
            if self._running:
                with suppress(xr.SessionNotFocused):  # the head is tracked all the same
                    xr.sync_actions(self._session, self._sync)
                for row, space in zip(poses[0], self._spaces.values(), strict=True):
                    found = xr.locate_space(space, self._stage, now)
                    if found.location_flags & _LOCATED == _LOCATED:
                        row[[3, 4, 5, 6, 0, 1, 2]] = np.frombuffer(found.pose, dtype=np.float32)
        return from_stage(tuple(self._spaces), np.array([now.value * 1e-9]), poses)

    def _follow_state(self) -> None:
        while True:
            try:
                event = xr.poll_event(self._instance)
            except xr.EventUnavailable:
                return
            if event.type == xr.StructureType.EVENT_DATA_INSTANCE_LOSS_PENDING:
                raise DeviceError(_LOST)
            if event.type != xr.StructureType.EVENT_DATA_SESSION_STATE_CHANGED:
                continue
            state = xr.EventDataSessionStateChanged.from_buffer(event).state
            if state == xr.SessionState.READY:
                view = xr.ViewConfigurationType.PRIMARY_STEREO
                xr.begin_session(self._session, xr.SessionBeginInfo(view))
                self._running = True
            elif state == xr.SessionState.STOPPING:
                xr.end_session(self._session)
                self._running = False
            elif state in (xr.SessionState.LOSS_PENDING, xr.SessionState.EXITING):
                raise DeviceError(_LOST)

    def close(self) -> None:
        instance, self._instance = self._instance, None
        if instance is not None:
            with suppress(xr.XrException):  # the runtime may be gone already
                xr.destroy_instance(instance)  # and with it the session, spaces and actions


def _runtime_clock(instance: Any) -> Callable[[], Any]:
    """A function that gives the present in the runtime's time. A headless session has no frames."""
    if sys.platform == "win32":
        name = "xrConvertWin32PerformanceCounterToTimeKHR"
    else:
        name = "xrConvertTimespecTimeToTimeKHR"
    signature = ctypes.CFUNCTYPE(
        ctypes.c_int, xr.Instance, ctypes.c_void_p, ctypes.POINTER(xr.Time)
    )
    convert = ctypes.cast(xr.get_instance_proc_addr(instance, name), signature)

    def now() -> Any:
        system, converted = (ctypes.c_int64 * 2)(), xr.Time()
        if sys.platform == "win32":
            ctypes.windll.kernel32.QueryPerformanceCounter(system)
        else:
            system[0], system[1] = divmod(time.monotonic_ns(), 10**9)
        if convert(instance, system, ctypes.byref(converted)) < 0:
            raise DeviceError(_LOST)
        return converted

    return now
