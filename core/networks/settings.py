"""The settings of training."""

from dataclasses import dataclass

from ..settings import Settings, setting


@dataclass(frozen=True)
class TrainSettings(Settings):
    model: str = setting(
        "compact",
        "Model",
        "The network's architecture",
        choices={
            "compact": "A small recurrent network, made for games",
            "fc1024": "The paper's fully connected network, 1024 wide",
            "fc2048": "The paper's fully connected network, 2048 wide",
            "experts": "The paper's mixture of 8 experts",
            "lstm": "The paper's LSTM",
            "transformer": "The paper's transformer",
        },
    )
    minutes: float = setting(
        20.0, "Minutes", "How long to train, making the data included", limits=(0.01, 10_000)
    )
    adversarial: bool = setting(False, "Adversarial", "Add the paper's LSGAN term to the loss")
