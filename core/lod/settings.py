"""Motion LoD's settings."""

from dataclasses import dataclass

from ..settings import Settings, setting


@dataclass(frozen=True)
class LodSettings(Settings):
    mode: str = setting(
        "refit",
        "Mode",
        "What a level may change",
        choices={
            "refit": "Any bone may go, and each level gets clips of its own",
            "engine": "Only leaf chains go, and every level plays the original clips",
        },
    )
    solver: str = setting(
        "mesh",
        "Solver",
        "What the refitted clips stay close to",
        choices={
            "mesh": "The skin. Bones may slide. Without a mesh, the joints serve",
            "joints": "The joints. Bones keep their lengths",
        },
    )
    spread: float = setting(
        0.5,
        "Spread",
        "How unlike the poses of one cluster may be, as a share of the whole motion's variety",
        limits=(0.05, 3),
    )
    lock_sockets: bool = setting(True, "Lock Sockets", "Keep unweighted bones that carry props")
    lock_humanoid: bool = setting(
        False, "Lock Unity Humanoid", "Keep the 15 bones that Unity's Humanoid needs"
    )
    decimate: bool = setting(
        False, "Decimate", "Thin each level's meshes as much as its bones. Shape keys are lost"
    )


MOST_AGENTS, MOST_AGENT_FRAMES = 100_000, 50_000_000


@dataclass(frozen=True)
class CrowdSettings(Settings):
    count: int = setting(200, "Count", "How many agents", limits=(1, MOST_AGENTS))
    spacing: float = setting(
        1.0, "Spacing", "Between neighbours, in heights of a character", limits=(0.05, 100)
    )
    seed: int = setting(0, "Seed", "Another seed gives another crowd", limits=(0, 1_000_000))
    turn: float = setting(
        180.0,
        "Turn",
        "Degrees by which headings may differ from the character's own",
        limits=(0, 180),
    )
    travel: bool = setting(False, "Travel", "Agents move straight on, at the speed of their clips")
    budget: float = setting(
        2.0, "Budget", "The error on screen that no one will see, in pixels", limits=(0.05, 100)
    )
