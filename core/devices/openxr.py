"""Head, controllers and body trackers from the system's OpenXR runtime, in a headless session.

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
from ..formats.stage import frame_from_stage, from_stage
from ..motion.arrays import Floats
from ..motion.model import Take
from .recentring import Recentring
from .xr_actions import VIVE_TRACKERS, Actions
from .xr_xdev import XDEV_SPACE, device_spaces

_HEADLESS = "XR_MND_headless"
_CLOCK = (
    "XR_KHR_win32_convert_performance_counter_time"
    if sys.platform == "win32"
    else "XR_KHR_convert_timespec_time"
)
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
        self._running, self._recentring = False, Recentring()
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
        extensions = sorted({_HEADLESS, _CLOCK, VIVE_TRACKERS, XDEV_SPACE} & offered)
        application = xr.ApplicationInfo("Posewright", api_version=xr.Version(1, 0, 0))
        self._instance = xr.create_instance(
            xr.InstanceCreateInfo(application_info=application, enabled_extension_names=extensions)
        )
        self.name: str = xr.get_instance_properties(self._instance).runtime_name.decode()
        if {_HEADLESS, _CLOCK} - offered:
            raise DeviceError(
                f"The active runtime, {self.name}, has no headless sessions. It works through "
                "Blender's own VR session",
                offer="BLENDER_VR",
            )
        system = xr.get_system(self._instance)
        self._session = xr.create_session(self._instance, xr.SessionCreateInfo(system_id=system))
        self._stage, head = (
            xr.create_reference_space(self._session, xr.ReferenceSpaceCreateInfo(kind))
            for kind in (xr.ReferenceSpaceType.STAGE, xr.ReferenceSpaceType.VIEW)
        )
        self._actions = Actions(
            self._instance, self._session, vive_trackers=VIVE_TRACKERS in offered
        )
        self._spaces = {"head": head} | self._actions.spaces
        if XDEV_SPACE in offered:
            with suppress(xr.FeatureUnsupportedError):
                self._spaces |= device_spaces(self._instance, self._session)
        self._now = _runtime_clock(self._instance)

    def poll(self) -> Take | None:
        if self._instance is None:
            return None
        poses, controls = np.full((1, len(self._spaces), 7), np.nan), None
        with self._guarded(_LOST):
            self._follow_state()
            now = self._now()
            if self._running:
                controls = self._actions.sync()[None]
                for row, space in zip(poses[0], self._spaces.values(), strict=True):
                    found = xr.locate_space(space, self._stage, now)
                    if found.location_flags & _LOCATED == _LOCATED:
                        row[:] = _numbers(found.pose)
        times = np.array([now.value * 1e-9])
        return self._recentring(from_stage(tuple(self._spaces), times, poses, controls))

    def pulse(self) -> None:
        if self._running:
            with self._guarded(_LOST):
                self._actions.pulse()

    def _follow_state(self) -> None:
        while True:
            try:
                event = xr.poll_event(self._instance)
            except xr.EventUnavailable:
                return
            if event.type == xr.StructureType.EVENT_DATA_INSTANCE_LOSS_PENDING:
                raise DeviceError(_LOST)
            if event.type == xr.StructureType.EVENT_DATA_REFERENCE_SPACE_CHANGE_PENDING:
                self._recentre(xr.EventDataReferenceSpaceChangePending.from_buffer(event))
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

    def _recentre(self, change: Any) -> None:
        if change.reference_space_type == xr.ReferenceSpaceType.STAGE:
            origin = frame_from_stage(_numbers(change.pose_in_previous_space))
            self._recentring.expect(
                change.change_time * 1e-9, origin if change.pose_valid else None
            )

    def close(self) -> None:
        instance, self._instance = self._instance, None
        if instance is not None:
            with suppress(xr.XrException):  # the runtime may be gone already
                xr.destroy_instance(instance)  # and with it the session, spaces and actions


def _numbers(pose: Any) -> Floats:
    """Position, then quaternion xyzw."""
    return np.frombuffer(pose, dtype=np.float32)[[4, 5, 6, 0, 1, 2, 3]].astype(float)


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
