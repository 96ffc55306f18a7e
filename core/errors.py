"""Errors for users to read. Each message names the cause and, where there is one, the fix."""


class PosewrightError(Exception):
    """Base of every error that is shown as a message instead of a traceback."""


class FileError(PosewrightError):
    """A file is missing, unreadable, unwritable or ambiguous."""


class SettingError(PosewrightError):
    """A setting is out of range, or does not fit the input."""


class RigError(PosewrightError):
    """The armature or its actions cannot serve the job."""


class NotHumanoidError(RigError):
    """The skeleton has no upright body with two arms and two legs."""


class TrackingError(PosewrightError):
    """The trackers do not give what the job needs."""


class DeviceError(PosewrightError):
    """A live source cannot start, or was lost. `offer` names one that would work instead."""

    def __init__(self, message: str, offer: str = "") -> None:
        super().__init__(message)
        self.offer = offer
