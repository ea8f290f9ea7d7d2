"""Run torch as a step's context asks."""

import numpy as np
import torch

from wordbench import Context


def start_torch(context: Context, stage: int = 0) -> None:
    """Set the threads, and a seed for this stage of training."""
    torch.set_num_threads(context.threads)
    torch.manual_seed(int(np.random.default_rng([context.seed, stage]).integers(1 << 62)))
