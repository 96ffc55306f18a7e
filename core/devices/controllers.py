"""Where OpenXR's interaction profiles keep each control."""

HANDS = {"left": "/user/hand/left", "right": "/user/hand/right"}
_STICK = {"trigger": "trigger/value", "stick_x": "thumbstick/x", "stick_y": "thumbstick/y"}
_LETTERED = _STICK | {"grip": "squeeze/value", "primary": "a/click", "secondary": "b/click"}
_SIMPLE = {"trigger": "select/click", "secondary": "menu/click"}
_WAND = {
    **{"trigger": "trigger/value", "grip": "squeeze/click", "secondary": "menu/click"},
    **{"stick_x": "trackpad/x", "stick_y": "trackpad/y", "primary": "trackpad/click"},
}
_PROFILES = {  # the left hand's and the right's
    "khr/simple_controller": (_SIMPLE, _SIMPLE),
    "oculus/touch_controller": (
        _LETTERED | {"primary": "x/click", "secondary": "y/click"},
        _LETTERED,
    ),
    "valve/index_controller": (_LETTERED, _LETTERED),
    "htc/vive_controller": (_WAND, _WAND),
    "microsoft/motion_controller": (_WAND | _STICK, _WAND | _STICK),
}
_EVERY_HAND = {"hand": "/input/grip/pose", "pulse": "/output/haptic"}

# For each profile: the user path and the component of `left_hand`, `left_pulse`, `left_grip` ...
BINDINGS = {
    f"/interaction_profiles/{profile}": {
        f"{side}_{name}": (HANDS[side], path)
        for side, inputs in zip(HANDS, hands, strict=True)
        for name, path in (_EVERY_HAND | {n: f"/input/{p}" for n, p in inputs.items()}).items()
    }
    for profile, hands in _PROFILES.items()
}
PULSE_SECONDS = 0.12
