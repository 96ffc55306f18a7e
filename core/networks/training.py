"""Trains a model on its own roll-outs, and writes it as ONNX. It runs in a child process."""

import json
import logging
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..drafts import drafted
from .encoding import ROOT
from .losses import Critic, Losses
from .models import Stepper
from .player import FORMAT_VERSION, METADATA

_STREAMS, _HORIZONS = 48, (3, 16)
_RESTART = 0.08  # the chance that a stream goes back to a true pose, after each roll-out
_ADVERSARIAL = 0.05
_CHECKPOINT_SECONDS = 20.0
_LEAST_SPREAD, _LEAST_ROOT_SPREAD = 0.02, 1e-4


def _spread(poses: Tensor) -> Tensor:
    """The root's numbers add up over time, so one that never varies must not be free to."""
    spread = poses.flatten(0, 1)[:200_000].std(dim=0).clamp(min=_LEAST_ROOT_SPREAD)
    spread[ROOT.stop :].clamp_(min=_LEAST_SPREAD)
    return spread


class Trainer:
    """The folder holds `job.json`, `poses.npy` and `controls.npy`, and gets a checkpoint."""

    def __init__(self, folder: Path) -> None:
        torch.manual_seed(0)
        self._checkpoint, self.job = (
            folder / "checkpoint.npz",
            json.loads((folder / "job.json").read_bytes()),
        )
        job, self._device = self.job, "cuda" if torch.cuda.is_available() else "cpu"
        self._poses, self._controls = (
            torch.from_numpy(np.load(folder / f"{n}.npy")).to(self._device)
            for n in ("poses", "controls")
        )
        middles = [
            each.flatten(0, 1)[:200_000].mean(dim=0) for each in (self._poses, self._controls)
        ]
        spreads = [
            _spread(self._poses),
            self._controls.flatten(0, 1)[:200_000].abs().amax(dim=0).clamp(min=1) / 3,
        ]
        self.stepper = Stepper(job["model"], middles, spreads, job.get("width", 0)).to(self._device)
        self._losses = Losses(
            job["parents"], torch.tensor(job["offsets"]), job["feet"], spreads[0]
        ).to(self._device)
        self._critic = Critic(middles[0], spreads[0]).to(self._device)
        self.parameters = sum(each.numel() for each in self.stepper.parameters())
        self._rate = 2e-3 * min(1, (5e5 / self.parameters) ** 0.75)
        self._optimisers = [
            torch.optim.AdamW(each.parameters(), self._rate, (0.9, 0.98), fused=True)
            for each in (self.stepper, self._critic)
        ]
        self.curve: list[list[float]] = []  # seconds and loss
        self.seconds = 0.0
        self._count = _STREAMS * (1 if self._device == "cpu" else 8)
        self._episodes, self._frames = torch.zeros(
            (2, self._count), dtype=torch.long, device=self._device
        )
        self._pose = self._poses[self._episodes, self._frames]
        self._state = torch.zeros((self._count, self.stepper.model.state_size), device=self._device)
        if self._checkpoint.exists():
            self._resume()
        self._restart(torch.ones(self._count, dtype=torch.bool, device=self._device))

    def _restart(self, streams: Tensor) -> None:
        """Between hits, where a state of zeros misses least."""
        episodes, frames = (
            torch.randint(size, (self._count, 6), device=self._device)
            for size in (len(self._poses), self._poses.shape[1] - 4 * _HORIZONS[1])
        )
        unrest = (
            ((self._poses[episodes, frames] - self.stepper.middle) / self.stepper.spread)
            .abs()
            .mean(dim=2)
        )
        calmest = unrest.argmin(dim=1, keepdim=True)
        self._episodes = torch.where(streams, episodes.gather(1, calmest)[:, 0], self._episodes)
        self._frames = torch.where(streams, frames.gather(1, calmest)[:, 0], self._frames)
        self._pose = torch.where(
            streams[:, None], self._poses[self._episodes, self._frames], self._pose
        )
        self._state = self._state * ~streams[:, None]

    def _step(self, share: float) -> float:
        """Each stream goes on from its own last pose, so the model learns to mend its errors."""
        horizon = round(np.interp(share, (0, 0.15), _HORIZONS))
        rows = (
            self._episodes[:, None],
            self._frames[:, None] + torch.arange(horizon + 1, device=self._device),
        )
        true, controls, poses, state = (
            self._poses[rows][:, 1:],
            self._controls[rows],
            [self._pose],
            self._state,
        )
        for frame in range(horizon):
            pose, state = self.stepper(poses[-1], controls[:, frame], state)
            poses.append(pose)
        made = torch.stack(poses[1:], dim=1)
        loss = self._losses(made, true)
        objectives = [loss]
        if self.job["adversarial"]:
            objectives = [
                loss + _ADVERSARIAL * self._critic(made, 1),
                self._critic(true, 1) + self._critic(made.detach(), 0),
            ]
        for optimiser, objective in zip(self._optimisers, objectives, strict=False):
            optimiser.zero_grad()
            objective.backward()
            torch.nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], 1.0)
        for optimiser, _ in zip(self._optimisers, objectives, strict=False):
            optimiser.param_groups[0]["lr"] = (
                self._rate * min(0.1 + share / 0.02, 1) * (1.01 - share)
            )
            optimiser.step()
        self._pose, self._state, self._frames = (
            poses[-1].detach(),
            state.detach(),
            self._frames + horizon,
        )
        ended = self._frames > self._poses.shape[1] - 2 * _HORIZONS[1]
        self._restart(ended | (torch.rand(self._count, device=self._device) < _RESTART))
        return loss.item()

    def train(self) -> Iterator[float]:
        """Yields the share that is done."""
        budget, began, saved, losses = (
            self.job["seconds"],
            time.monotonic() - self.seconds,
            self.seconds,
            [],
        )
        while self.seconds < budget or not self.curve:
            losses.append(self._step(min(self.seconds / budget, 1)))
            self.seconds = time.monotonic() - began
            if self.seconds > (self.curve[-1][0] if self.curve else 0) + budget / 60:
                self.curve.append([self.seconds, float(np.mean(losses))])
                losses.clear()
                yield self.seconds / budget
            if self.seconds > saved + min(_CHECKPOINT_SECONDS, budget / 4):
                self._save()
                saved = self.seconds

    def _tensors(self) -> dict[str, Tensor]:
        return {
            f"{n} {key}": value
            for n, each in enumerate((self.stepper, self._critic))
            for key, value in each.state_dict().items()
        }

    def _save(self) -> None:
        arrays: Any = {name: value.cpu().numpy() for name, value in self._tensors().items()}
        with drafted(self._checkpoint) as draft:
            np.savez(draft, curve=np.reshape(self.curve, (-1, 2)), seconds=self.seconds, **arrays)

    def _resume(self) -> None:
        """The optimiser's averages fill again within a hundred steps."""
        with np.load(self._checkpoint) as stored:
            for name, value in self._tensors().items():
                value.copy_(torch.from_numpy(stored[name]))
            self.curve, self.seconds = stored["curve"].tolist(), float(stored["seconds"])

    def export(self, path: Path) -> None:
        logging.getLogger("torch.onnx").setLevel(logging.ERROR)
        stepper = self.stepper.cpu().eval()
        example = self._poses[:1, 0].cpu(), self._controls[:1, 0].cpu(), self._state[:1].cpu()
        program: Any = torch.onnx.export(
            stepper,
            example,
            input_names=["pose", "control", "state"],
            output_names=["next_pose", "next_state"],
            verbose=False,
        )
        about = self.job | {
            "version": FORMAT_VERSION,
            "parameters": self.parameters,
            "curve": self.curve,
            "device": self._device,
        }
        about |= {name: value.tolist() for name, value in stepper.named_buffers(recurse=False)}
        program.model.metadata_props[METADATA] = json.dumps(
            about | {"first_pose": example[0][0].tolist()}
        )
        for node in program.model.graph.all_nodes():  # they hold this computer's paths
            node.metadata_props.clear()
        with drafted(path) as draft:
            program.save(draft, external_data=False)
