"""Puppet's settings."""

from dataclasses import dataclass

from ..settings import Settings, setting


@dataclass(frozen=True)
class PuppetSettings(Settings):
    solver: str = setting(
        "guided",
        "Solver",
        "How the untracked parts of the body are found",
        choices={
            "nearest": "The library pose that lies nearest the trackers",
            "guided": "Learn from the clips how the body moves with the trackers",
        },
    )
    style: float = setting(
        0.7,
        "Style",
        "0 follows the performer as closely as it can; 1 keeps to the animator's own frames",
        limits=(0, 1),
    )
    interval: float = setting(
        0.1,
        "Interval",
        "Seconds between the frames of a clip that enter the library. 0 takes none this way",
        limits=(0, 10),
    )
    minima: bool = setting(True, "Speed Minima", "Also take the frames where the body slows down")
    smoothing: float = setting(
        0.03,
        "Smoothing",
        "Seconds in which the character closes half the way to the nearest pose",
        limits=(0, 1),
    )
    look_ahead: bool = setting(
        False, "Look Ahead", "In a bake, let each frame see what comes after it. It is more exact"
    )
    mirror: bool = setting(False, "Mirror", "Your left moves the character's right")
    travel: str = setting(
        "hips",
        "Travel",
        "Where the motion across the floor goes",
        choices={
            "hips": "On the hips; the root stays",
            "root": "On the root bone, for root motion",
            "none": "Nowhere; the character stays on the spot",
        },
    )
    stick_speed: float = setting(
        1.3,
        "Stick Speed",
        "Metres a second that the left stick or the arrow keys move a person. 0 turns sticks off",
        limits=(0, 10),
    )
