"""Face's settings."""

from dataclasses import dataclass

from ..settings import Settings, setting


@dataclass(frozen=True)
class FaceSettings(Settings):
    solver: str = setting(
        "local",
        "Solver",
        "How the frames between the examples are found",
        choices={
            "local": "Each control follows the patches of the face that explain its examples best",
            "paper": "For each region, principal components and Hardy's multiquadric",
        },
    )
    dimensions: int = setting(
        15,
        "Dimensions",
        "The principal components of a region, in the paper's solver",
        limits=(1, 100),
    )
    capture_rate: float = setting(
        30.0, "Rate", "Rows a second, for a capture that has no times", limits=(1, 1000)
    )
    neutral: int = setting(
        -1,
        "Neutral Row",
        "A row with a relaxed face, from 0. It makes up for shifted markers. -1 for none",
        limits=(-1, 10_000_000),
    )
