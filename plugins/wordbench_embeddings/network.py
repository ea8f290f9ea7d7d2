"""The weights of a word2vec model, and the epochs that train them."""

import functools
import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from wordbench import Context, DivergenceError
from wordbench.corpus.corpus import Ids
from wordbench.kernels import random, run_threads, simd
from wordbench_embeddings import loops, sampling
from wordbench_embeddings.huffman import huffman_tree
from wordbench_embeddings.objective import SETS_AHEAD, Objective, Scratch
from wordbench_embeddings.tile import SLOTS, Floats

if TYPE_CHECKING:
    from wordbench_embeddings.word2vec import Amplified

Reader = Callable[[int, int], Ids]
"""Returns the ids of the training stream from a start, up to a count."""

_BLOCK = 1 << 15
_NEGATIVES_PER_BLOCK = 1 << 20
_LAST_RATE = 1e-4  # as a share of the first
_LARGEST_WEIGHT = 1e3  # sound training stays far below


class Network:
    def __init__(self, options: "Amplified", counts: NDArray[np.int64], context: Context) -> None:
        self.options, self.context = options, context
        self._random = np.random.default_rng(context.seed)
        self._shared = getattr(options, "shared_negatives", True)
        self._keep = sampling.keep_chances(counts, options.sample)
        self._noise = random.alias_table(counts.astype(np.float64) ** options.noise_power)

        width = simd.padded(options.dim)
        self._inputs = simd.aligned_zeros((len(counts), width))
        self._random.random(out=self._inputs, dtype=np.float32)
        self._inputs -= 0.5
        self._inputs *= 2 / options.dim
        self._inputs[:, options.dim :] = 0
        word_rows = len(counts) if options.negative else 0
        outputs = simd.aligned_zeros((word_rows + len(counts) * options.hs, width))
        tree = huffman_tree(counts if options.hs else counts[:0])
        self._objective = Objective(
            outputs, options.negative, float(options.amplify), tree, word_rows
        )

        per_word = options.negative * (1 if self._shared else 2 * options.window)
        self._block = min(
            _BLOCK, max(_NEGATIVES_PER_BLOCK // max(per_word, 1), 32 * options.window)
        )
        self._scratches = [self._scratch(per_word) for _ in range(context.threads)]

    @property
    def vectors(self) -> Floats:
        return self._inputs[:, : self.options.dim]

    @property
    def output_vectors(self) -> Floats | None:
        rows = self._objective.outputs[: self._objective.first_node, : self.options.dim]
        return rows if len(rows) else None

    def train(self, read: Reader, length: int) -> None:
        """Run every epoch, over blocks in a new order each time."""
        blocks = math.ceil(length / self._block)
        size = math.ceil(length / blocks)
        work = functools.partial(self._train_block, read, size, blocks * self.options.epochs)
        for epoch in range(self.options.epochs):
            starts = self._random.permutation(range(0, length, size)).tolist()
            seeds = self._random.integers(2**64, size=(blocks, 2), dtype=np.uint64)
            jobs = zip(range(epoch * blocks, (epoch + 1) * blocks), starts, seeds, strict=False)
            run_threads(work, jobs, self.context.threads)
            self._end_epoch(epoch + 1)

    def _train_block(
        self, read: Reader, size: int, total: int, thread: int, job: tuple[int, int, Ids]
    ) -> None:
        number, start, seeds = job
        options, scratch = self.options, self._scratches[thread]
        window = options.window
        count = sampling.draw_windows(read(start, size), self._keep, window, seeds[0], *scratch[:3])
        sets = (
            count if self._shared else int((scratch.lasts[:count] - scratch.firsts[:count]).sum())
        )
        sampling.draw_negatives(self._noise, seeds[1], scratch.negatives[: sets * options.negative])
        fall = options.rate * (1 - _LAST_RATE) / total
        loop = loops.cbow_block if options.averages_context else loops.skipgram_block
        rates = options.rate - fall * number, fall / max(count, 1)
        loop(self._inputs, self._objective, scratch, count, window, *rates, self._shared)
        self.context.progress(number + 1, total)

    def _end_epoch(self, epoch: int) -> None:
        for weights in (self._inputs, self._objective.outputs):
            if not -_LARGEST_WEIGHT < weights.min() <= weights.max() < _LARGEST_WEIGHT:
                raise DivergenceError(
                    f"Training diverged in epoch {epoch}. Lower rate (now {self.options.rate:g}) "
                    f"or amplify (now {self.options.amplify:g})."
                )
        loss, pairs = np.sum([scratch.loss for scratch in self._scratches], axis=0)
        if pairs:
            self.context.log("loss", epoch, loss / pairs)
        for scratch in self._scratches:
            scratch.loss[:] = 0

    def _scratch(self, negatives_per_word: int) -> Scratch:
        words, firsts, lasts, rows = np.zeros((4, self._block + 1), np.int64)
        negatives = self._block * negatives_per_word + SETS_AHEAD * self.options.negative
        return Scratch(
            words,
            firsts,
            lasts,
            rows,
            np.zeros(negatives, np.int32),
            simd.aligned_zeros(((2 * self.options.window + 2) * SLOTS,)),
            simd.aligned_zeros((2, self._inputs.shape[1])),
            simd.aligned_zeros((2,), np.float64),
        )


def warm_up(options: "Amplified") -> None:
    """Compile the kernels, by training on two words."""
    gentle = options.model_copy(update={"epochs": 1, "rate": 1e-9})
    network = Network(gentle, np.array([1, 1]), Context(0, 1, Path(), Path()))
    network.train(lambda start, count: np.arange(2, dtype=np.uint32), 2)
