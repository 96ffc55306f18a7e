"""The architectures, in PyTorch. Each maps (pose, control, state) to (change of pose, state).

A state of zeros is a valid start. Poses and controls come normalised.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu

_PAST, _DROPOUT = 10, 0.05


class Model(nn.Module):
    state_size: int
    last: nn.Linear


class _Layers(nn.Module):
    """Square layers, each added to its input."""

    def __init__(self, width: int, count: int = 3) -> None:
        super().__init__()
        self.layers, self.dropout = (
            nn.ModuleList(nn.Linear(width, width) for _ in range(count)),
            nn.Dropout(_DROPOUT),
        )

    def forward(self, values: Tensor) -> Tensor:
        for layer in self.layers:
            values = values + self.dropout(leaky_relu(layer(values)))
        return values


class FullyConnected(Model):
    """It sees the pose and the ten before it."""

    def __init__(self, pose: int, control: int, width: int) -> None:
        super().__init__()
        self.state_size = _PAST * pose
        self.first, self.last = (
            nn.Linear(pose + self.state_size + control, width),
            nn.Linear(width, pose),
        )
        self.middle: nn.Module = _Layers(width)

    def forward(self, pose: Tensor, control: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        poses = torch.cat([pose, state], dim=1)
        values = self.middle(leaky_relu(self.first(torch.cat([poses, control], dim=1))))
        return self.last(values), poses[:, : self.state_size]


class _Mixture(nn.Module):
    def __init__(self, width: int, count: int) -> None:
        super().__init__()
        self.experts = nn.ModuleList(_Layers(width) for _ in range(count))
        self.gate = nn.Sequential(_Layers(width), nn.Linear(width, count), nn.Softmax(dim=1))

    def forward(self, values: Tensor) -> Tensor:
        answers = torch.stack([expert(values) for expert in self.experts], dim=1)
        return (self.gate(values)[:, None] @ answers)[:, 0]


class Experts(FullyConnected):
    def __init__(self, pose: int, control: int, width: int) -> None:
        super().__init__(pose, control, width)
        self.middle = _Mixture(width, 8)


class LSTM(Model):
    def __init__(self, pose: int, control: int, width: int) -> None:
        super().__init__()
        self.cells = nn.ModuleList(
            nn.LSTMCell(*sizes) for sizes in pairwise([pose + control, *[width] * 4])
        )
        self.last, self.dropout, self.state_size = (
            nn.Linear(width, pose),
            nn.Dropout(_DROPOUT),
            8 * width,
        )

    def forward(self, pose: Tensor, control: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        values, before, after = torch.cat([pose, control], dim=1), state.chunk(8, dim=1), []
        for depth, cell in enumerate(self.cells):
            hidden, kept = cell(values, before[2 * depth : 2 * depth + 2])
            values = values + self.dropout(hidden) if depth else hidden
            after += [hidden, kept]
        return self.last(leaky_relu(values)), torch.cat(after, dim=1)


class Transformer(Model):
    """Self-attention over this frame and the ten before it."""

    def __init__(self, pose: int, control: int, width: int) -> None:
        super().__init__()
        self.state_size = _PAST * (pose + control)
        self.first, self.last = nn.Linear(pose + control, width), nn.Linear(width, pose)
        self.places = nn.Parameter(0.1 * torch.randn(_PAST + 1, width))
        self.blocks = nn.Sequential(
            *(
                nn.TransformerEncoderLayer(
                    width,
                    8,
                    width * 5 // 4,
                    _DROPOUT,
                    leaky_relu,
                    batch_first=True,
                    norm_first=True,
                )
                for _ in range(4)
            )
        )

    def forward(self, pose: Tensor, control: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        frames = torch.cat([pose, control, state], dim=1)
        values = self.blocks(self.first(frames.reshape(len(frames), _PAST + 1, -1)) + self.places)
        return self.last(values[:, 0]), frames[:, : self.state_size]


class Compact(Model):
    """One gated memory, which holds a blow for as long as its steps last."""

    def __init__(self, pose: int, control: int, width: int) -> None:
        super().__init__()
        self.state_size, self.memory, self.middle = (
            width,
            nn.GRUCell(width, width),
            nn.Linear(2 * width, width),
        )
        self.first, self.last = nn.Linear(pose + control, width), nn.Linear(width, pose)

    def forward(self, pose: Tensor, control: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        values = leaky_relu(self.first(torch.cat([pose, control], dim=1)))
        state = self.memory(values, state)
        return self.last(state + leaky_relu(self.middle(torch.cat([values, state], dim=1)))), state


_MODELS = {
    "compact": (Compact, 224),
    "fc1024": (FullyConnected, 1024),
    "fc2048": (FullyConnected, 2048),
    "experts": (Experts, 512),
    "lstm": (LSTM, 512),
    "transformer": (Transformer, 512),
}


class Stepper(nn.Module):
    """A model with its normalisation: from a pose to the next, in real units."""

    def __init__(
        self, name: str, middles: list[Tensor], spreads: list[Tensor], width: int = 0
    ) -> None:
        """`middles` and `spreads` are of the pose and of the control. `width` overrides the usual
        one."""
        super().__init__()
        kind, usual = _MODELS[name]
        self.model = kind(len(middles[0]), len(middles[1]), width or usual)
        self.model.last.weight.data *= 0.02  # so the first roll-outs stay near true poses
        self.middle, self.control_middle = nn.Buffer(middles[0]), nn.Buffer(middles[1])
        self.spread, self.control_spread = nn.Buffer(spreads[0]), nn.Buffer(spreads[1])

    def forward(self, pose: Tensor, control: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        pose = (pose - self.middle) / self.spread
        change, state = self.model(
            pose, (control - self.control_middle) / self.control_spread, state
        )
        # It leaks towards the mean and is bounded, so no roll-out can run away.
        return (0.9 * pose + 0.2 * change).clamp(-12, 12) * self.spread + self.middle, state
