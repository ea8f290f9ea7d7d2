"""Run torch as a step's context asks, and without the cost of launching a GPU's kernels."""

from collections.abc import Callable

import numpy as np
import torch

from wordbench import Context

_PLAIN_CALLS = 3  # libraries choose their kernels and take their memory in the first few


def start_torch(context: Context, stage: int = 0) -> None:
    """Set the threads, and a seed for this stage of training."""
    torch.set_num_threads(context.threads)
    torch.manual_seed(int(np.random.default_rng([context.seed, stage]).integers(1 << 62)))


class Replay:
    """Calls a step. On a GPU it records the step's kernels once, and then launches them as one."""

    def __init__(self, step: Callable[[], None], device: str) -> None:
        self._step, self._on_gpu, self._calls = step, device == "cuda", 0

    def __call__(self) -> None:
        self._calls += 1
        if not self._on_gpu or self._calls <= _PLAIN_CALLS:
            self._step()
            return
        if self._calls == _PLAIN_CALLS + 1:
            self._graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self._graph):
                self._step()
        self._graph.replay()
