"""A small neural network that is fitted in seconds, from nothing, with numpy alone."""

from collections.abc import Callable

import numpy as np

from ..motion.arrays import Floats
from ..work import Work

type Batches = Callable[[int], tuple[Floats, Floats]]

_BATCH = 256
_RATE = 4e-3
_DECAY = 0.3
_RIDGE = 2e-3
_FINE = 0.02  # errors above this count by their size, not its square, so rare ones blur less


class Network:
    """A linear map, found in closed form, plus two smooth hidden layers that learn what it leaves.

    Outputs are 3-vectors, and the loss is the sum of their errors' lengths, by `weights`.
    """

    def __init__(self, weights: Floats, width: int) -> None:
        self._weights, self._width = weights.astype(np.float32)[:, None], width

    def fit(self, batches: Batches, steps: int) -> Work[None]:
        """`batches(n)` gives n fresh inputs and their (n, outputs, 3) answers."""
        inputs, answers = batches(6000)
        self._prepare(inputs, answers.reshape(len(answers), -1))
        yield 0.05
        mean, square = np.zeros((2, len(self._flat)), dtype=np.float32)
        for step in range(steps):
            if step % 16 == 0:
                inputs, answers = batches(16 * _BATCH)
                yield 0.05 + 0.95 * step / steps
            rows = slice(step % 16 * _BATCH, (step % 16 + 1) * _BATCH)
            self._backpropagate(inputs[rows], answers[rows])
            mean += 0.1 * (self._flat_slopes - mean)  # Adam, on a rate that rises and then falls
            square += 0.02 * (self._flat_slopes**2 - square)
            rate = _RATE * min((step + 1) / 30, 1) * (1 - step / steps)
            self._flat -= rate * (mean / (np.sqrt(square) + 1e-8) + _DECAY * self._flat)

    def _prepare(self, inputs: Floats, answers: Floats) -> None:
        random, width = np.random.default_rng(0), self._width
        self._middle = inputs.mean(axis=0)
        spread = inputs - self._middle
        covariance = (spread.T @ spread).astype(float) / len(inputs)
        variances, axes = np.linalg.eigh(covariance)
        # Half way to white: speeds are small differences of inputs, and would be learnt last.
        self._whiten = (axes / (variances + _RIDGE) ** 0.25).astype(np.float32)
        self._whiten /= np.sqrt(np.mean((spread @ self._whiten) ** 2))
        moments = spread.T @ (answers - answers.mean(axis=0)) / len(inputs)
        self._linear = np.linalg.solve(
            covariance + 10 * _RIDGE * np.eye(len(covariance)), moments
        ).astype(np.float32)

        sizes = [(inputs.shape[1], width), (width, width), (width, answers.shape[1])]
        shapes = [shape for size in sizes for shape in (size, (1, size[1]))]
        ends = np.cumsum([np.prod(shape) for shape in shapes])
        self._flat, self._flat_slopes = np.zeros((2, ends[-1]), dtype=np.float32)
        self._parts, self._slopes = (
            [
                part.reshape(shape)
                for part, shape in zip(np.split(flat, ends[:-1]), shapes, strict=True)
            ]
            for flat in (self._flat, self._flat_slopes)
        )
        for matrix in self._parts[:4:2]:
            matrix[:] = random.normal(size=matrix.shape) / np.sqrt(len(matrix))
        self._base = answers.mean(axis=0)

    def _forward(self, inputs: Floats) -> tuple[Floats, list[Floats], list[Floats]]:
        spread = inputs - self._middle
        layers, gains = [spread @ self._whiten], []
        for matrix, bias in (self._parts[:2], self._parts[2:4]):
            sums = layers[-1] @ matrix + bias
            root = np.sqrt(sums * sums + 0.25)  # a ramp with a round corner, so motion has no kinks
            layers.append((sums + root) * 0.5)
            gains.append(root)
        learnt = (layers[-1] @ self._parts[4] + self._parts[5]) * 0.1
        outputs = learnt + spread @ self._linear + self._base
        return outputs.reshape(len(inputs), -1, 3), layers, gains

    def _backpropagate(self, inputs: Floats, answers: Floats) -> None:
        outputs, layers, roots = self._forward(inputs)
        errors = outputs - answers
        sizes = np.sqrt(np.einsum("nij,nij->ni", errors, errors) + np.float32(_FINE**2))
        slope = (errors * (self._weights / sizes[..., None])).reshape(len(inputs), -1)
        for depth in (2, 1, 0):
            np.matmul(layers[depth].T, slope, out=self._slopes[2 * depth])
            self._slopes[2 * depth + 1][:] = slope.sum(axis=0)
            if depth:
                slope = (slope @ self._parts[2 * depth].T) * (layers[depth] / roots[depth - 1])

    def __call__(self, inputs: Floats) -> Floats:
        return self._forward(inputs.astype(np.float32))[0].astype(float)
