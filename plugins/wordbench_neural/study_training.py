"""Minibatch training for the study of losses."""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding

from wordbench import Context
from wordbench.soundness import divergence
from wordbench.vectors.conditional import ConditionalVectors, Examples
from wordbench_neural.objective import Sampling, full_loss
from wordbench_neural.running import start_torch
from wordbench_neural.study import Study

_OPTIMISERS = {"sgd": torch.optim.SGD, "sparse-adam": torch.optim.SparseAdam}


def train(options: Study, examples: Examples, context: Context) -> ConditionalVectors:
    start_torch(context)
    tables = Tables(options, examples, context.device)
    optimiser = _OPTIMISERS[options.optimiser]([tables.inputs, tables.outputs], options.rate)
    steps = options.epochs * math.ceil(len(examples.targets) / options.batch)
    done = 0
    for epoch in range(1, options.epochs + 1):
        order = torch.randperm(len(examples.targets)).to(context.device)
        for batch in order.split(options.batch):
            optimiser.param_groups[0]["lr"] = options.rate * (1 - done / steps)
            optimiser.zero_grad()
            tables.loss(batch).backward()
            optimiser.step()
            context.progress(done := done + 1, steps)
        if not (tables.inputs.isfinite().all() and tables.outputs.isfinite().all()):
            raise divergence(epoch, rate=options.rate, amplify=options.amplify)
        for name, distance in tables.model().distances(examples).items():
            context.log(name, epoch, distance)
    return tables.model()


class Tables:
    def __init__(self, options: Study, examples: Examples, device: str) -> None:
        self._options, self._words = options, examples.words
        self._contexts = torch.as_tensor(examples.contexts, device=device)
        self._targets = torch.as_tensor(examples.targets, device=device)
        shape = len(examples.words), options.dim
        self.inputs = ((torch.rand(shape) - 0.5) / options.dim).to(device).requires_grad_()
        self.outputs = torch.zeros(shape, device=device, requires_grad=True)
        counts = np.bincount(examples.targets, minlength=shape[0])
        self._sampling = Sampling(
            counts, options.noise_power, options.negative, options.amplify, device
        )

    def loss(self, batch: Tensor) -> Tensor:
        options, contexts, targets = self._options, self._contexts[batch], self._targets[batch]
        present = (contexts >= 0)[:, :, None]
        rows = embedding(contexts.clamp(min=0), self.inputs, sparse=True)
        hidden = (rows * present).sum(1) / present.sum(1)
        if options.gradient == "full":
            # Looked up like any others, as SparseAdam takes only sparse gradients.
            every = torch.arange(len(self.outputs), device=batch.device)
            scores = hidden @ embedding(every, self.outputs, sparse=True).T
            return full_loss(options.loss, scores, targets, options.amplify)
        candidates = self._sampling.candidates(targets)
        scores = (embedding(candidates, self.outputs, sparse=True) * hidden[:, None]).sum(2)
        return self._sampling.loss(options.loss, scores, candidates)

    def model(self) -> ConditionalVectors:
        options, pressures = self._options, self._sampling.pressures
        return ConditionalVectors(
            self._words,
            self.inputs.numpy(force=True),
            options.read_as,
            options.loss,
            np.full_like(pressures, options.amplify) if options.gradient == "full" else pressures,
            output_vectors=self.outputs.numpy(force=True),
        )


def warm_up(context: Context) -> None:
    """The first optimiser imports much of torch, and the first tensor starts the GPU."""
    torch.optim.SGD([torch.zeros(1, device=context.device)]).step()
