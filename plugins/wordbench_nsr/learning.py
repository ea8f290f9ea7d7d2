"""What the rankers' training shares: pairs of candidates, fresh weights, and Adam."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Weights = dict[str, Any]
"""Named arrays: torch's while they learn, and numpy's in a model."""


def ordered_pairs(sizes: Sequence[int]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the rows of every two different candidates of one list, both ways round."""
    own = np.repeat(sizes, sizes)
    firsts = np.repeat(np.arange(len(own)), own)
    offsets = np.arange(len(firsts)) - np.repeat(np.cumsum(own) - own, own)
    seconds = np.repeat(np.cumsum(sizes) - sizes, sizes)[firsts] + offsets
    return firsts[firsts != seconds], seconds[firsts != seconds]


def uniform(random: np.random.Generator, *shape: int) -> NDArray[np.float32]:
    """Start a layer's weights as Glorot does. The last two sizes are its inputs and outputs."""
    limit = (6 / (shape[-2] + shape[-1])) ** 0.5
    return random.uniform(-limit, limit, shape).astype(np.float32)


def minimise(
    loss: Callable[[Weights], Any],
    start: Weights,
    rate: float,
    steps: int,
    device: str,
    on_step: Callable[[int, float], object] = lambda step, value: None,
) -> Weights:
    """Take full-batch steps of Adam."""
    import torch

    # torch.optim.Adam would import a compiler, which takes longer than all of this training.
    from torch.optim.adam import adam

    weights = {
        name: torch.tensor(each, device=device, requires_grad=True) for name, each in start.items()
    }
    learning = list(weights.values())
    means, squares = ([torch.zeros_like(each) for each in learning] for _ in range(2))
    taken = [torch.zeros(()) for _ in learning]
    fixed: Any = {"amsgrad": False, "beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "maximize": False}
    for step in range(1, steps + 1):
        value = loss(weights)
        gradients = list(torch.autograd.grad(value, learning))
        with torch.no_grad():
            adam(
                learning,
                gradients,
                means,
                squares,
                [],
                taken,
                foreach=True,
                lr=rate,
                weight_decay=0,
                **fixed,
            )
        on_step(step, value.item())
    return {name: each.detach().cpu().numpy() for name, each in weights.items()}
