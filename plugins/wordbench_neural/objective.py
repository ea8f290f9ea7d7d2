"""Amplified negative sampling under three losses, and the full softmax that it stands in for."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import softplus

from wordbench.vectors.conditional import Loss


def cost_of_outputs(loss: Loss, scores: Tensor) -> Tensor:
    """Return the loss of sigmoid(score) against the label 0. Against 1, it is that of -score."""
    if loss == "cross-entropy":
        return softplus(scores)
    return scores.sigmoid() if loss == "l1" else scores.sigmoid().square()


def full_loss(loss: Loss, scores: Tensor, targets: Tensor, amplify: float) -> Tensor:
    """Sum the loss of a row of scores for each target, in which every other word is a negative."""
    own = scores.gather(1, targets[:, None])
    others = cost_of_outputs(loss, scores).sum() - cost_of_outputs(loss, own).sum()
    return cost_of_outputs(loss, -own).sum() + amplify * others


def softmax_errors(scores: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """Return the summed cross-entropy and its gradient, in one pass where autograd takes four."""
    chances = scores.softmax(1)
    own = chances.gather(1, targets[:, None])
    return -own.float().clamp(min=1e-38).log().sum(), chances.scatter_(1, targets[:, None], own - 1)


class Sampling:
    """Draws negatives. A word's pressure is its expected weight as a negative of one example."""

    def __init__(
        self, counts: NDArray[np.int64], power: float, negative: int, amplify: float, device: str
    ) -> None:
        weights = np.maximum(counts, 1.0) ** power
        chances = weights / weights.sum()
        self.pressures = amplify * negative * chances
        self._edges = torch.as_tensor(chances.cumsum()[:-1], device=device)
        self._negative, self._amplify = negative, amplify

    def candidates(self, targets: Tensor) -> Tensor:
        """Return a row for each target: itself, and then its negatives."""
        spots = self._edges.new_empty(len(targets), self._negative).uniform_()
        return torch.column_stack([targets, torch.searchsorted(self._edges, spots)])

    def loss(self, loss: Loss, scores: Tensor, candidates: Tensor) -> Tensor:
        """Sum the loss of the candidates' scores. A negative that is its target is not used."""
        used = candidates[:, 1:] != candidates[:, :1]
        negatives = (cost_of_outputs(loss, scores[:, 1:]) * used).sum()
        return cost_of_outputs(loss, -scores[:, 0]).sum() + self._amplify * negatives
