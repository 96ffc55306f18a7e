"""The paper's losses, on roll-outs of (streams, frames, numbers)."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from .encoding import CONTACTS, JOINTS, ROOT

_WEIGHTS = {
    "root": 0.3,
    "rotation": 0.3,
    "position": 12.0,
    "velocity": 30.0,
    "sliding": 10.0,
    "contact": 0.05,
}


def _yawed(yaws: Tensor) -> Tensor:
    cos, sin, zero = yaws.cos(), yaws.sin(), torch.zeros_like(yaws)
    rows = [cos, -sin, zero, sin, cos, zero, zero, zero, zero + 1]
    return torch.stack(rows, dim=-1).reshape(*yaws.shape, 3, 3)


class Losses(nn.Module):
    def __init__(
        self, parents: list[int], offsets: Tensor, feet: list[int], spread: Tensor
    ) -> None:
        super().__init__()
        self._parents, self._feet = parents, feet
        self.offsets, self.spread = nn.Buffer(offsets), nn.Buffer(spread)

    def joints(self, poses: Tensor) -> Tensor:
        """In leg lengths, from where and how the root stands before the first frame."""
        columns = poses[..., JOINTS].reshape(*poses.shape[:2], -1, 2, 3)
        x = normalize(columns[..., 0, :], dim=-1)
        z = normalize(torch.linalg.cross(x, columns[..., 1, :]), dim=-1)
        local = torch.stack([x, torch.linalg.cross(z, x), z], dim=-1).unbind(2)
        turned = torch.atan2(poses[..., 5], poses[..., 4])
        yaws = turned.cumsum(dim=1)
        steps = _yawed(yaws - turned)[..., :2, :2] @ poses[..., :2, None]
        turns = {0: _yawed(yaws) @ local[0]}
        places = {0: torch.cat([steps[..., 0].cumsum(dim=1), poses[..., 3:4]], dim=-1)}
        while len(turns) < len(local):
            for bone, parent in enumerate(self._parents):
                if bone not in turns and parent in turns:
                    places[bone] = places[parent] + turns[parent] @ self.offsets[bone]
                    turns[bone] = (turns[parent][..., None] * local[bone][..., None, :, :]).sum(
                        dim=-2
                    )
        return (
            torch.stack([places[bone] for bone in range(len(local))], dim=2)
            / self.offsets[self._feet[0]].norm().clamp(min=1e-3)
            / 2
        )

    def forward(self, made: Tensor, true: Tensor) -> Tensor:
        misses, joints = ((made - true) / self.spread).abs(), self.joints(made)
        gaps = joints - self.joints(true)
        planted = true[:, 1:, CONTACTS] * true[:, :-1, CONTACTS]
        slides = (
            gaps[:, :, self._feet, :2].diff(dim=1).abs().sum(dim=-1)
        )  # beside the teacher's own
        terms = {
            "root": misses[..., ROOT],
            "rotation": misses[..., JOINTS],
            "position": gaps.abs(),
            "velocity": gaps.diff(dim=1).abs(),
            "sliding": slides * planted,
            "contact": misses[..., CONTACTS],
        }
        return torch.stack([_WEIGHTS[name] * term.mean() for name, term in terms.items()]).sum()


class Critic(nn.Module):
    """LSGAN's judge of two frames in a row."""

    def __init__(self, middle: Tensor, spread: Tensor) -> None:
        super().__init__()
        self.middle, self.spread = nn.Buffer(middle), nn.Buffer(spread)
        self.layers = nn.Sequential(
            nn.Linear(2 * len(middle), 128),
            nn.LeakyReLU(),
            nn.Linear(128, 128),
            nn.LeakyReLU(),
            nn.Linear(128, 1),
        )

    def forward(self, poses: Tensor, wanted: float) -> Tensor:
        """The mean square of its verdict's distance from `wanted`: 1 for real, 0 for made."""
        poses = (poses - self.middle) / self.spread
        return (
            (self.layers(torch.cat([poses[:, 1:], 3 * poses.diff(dim=1)], dim=-1)) - wanted)
            .square()
            .mean()
        )
