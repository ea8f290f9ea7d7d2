"""The weights of a word2vec model, and the epochs that train them."""

import copy
import functools
import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from wordbench import Context
from wordbench.corpus.corpus import DOCUMENT_END, Ids
from wordbench.kernels import run_threads, simd
from wordbench.soundness import check_sound
from wordbench_embeddings import loops, sampling
from wordbench_embeddings.huffman import huffman_tree
from wordbench_embeddings.noise import Noise
from wordbench_embeddings.outputs import Outputs
from wordbench_embeddings.sampling import Block, Objective
from wordbench_embeddings.tile import FIELDS, SLOTS, TILES_AHEAD, Floats, Learner
from wordbench_embeddings.window import NO_PARTS, Parts, open_window

if TYPE_CHECKING:
    from wordbench_embeddings.word2vec import Amplified

Reader = Callable[[int, int], Ids]
"""Returns the ids of the training stream from a start, up to a count."""

_BLOCK = 1 << 15
_FEWEST_BLOCKS = 16  # for each thread and epoch, if they can still be long
_NEGATIVES_AT_ONCE = 2000
_TILES_PER_BLOCK = 1 << 15
_BLOCKS_TOGETHER = 64
"""For each thread. Early on the weights change so fast that `Noise`'s shares and `Outputs`' copies
cost quality, the more so with more threads. Until then every thread works on every row."""
_MOST_THREADS_APART = 8  # with 32, the shares and copies cost quality even late in training
_LAST_RATE = 1e-4  # as a share of the first


class Network:
    def __init__(
        self,
        options: "Amplified",
        counts: NDArray[np.int64],
        context: Context,
        parts: Parts = NO_PARTS,
        documents: int = 0,
    ) -> None:
        self.options, self.context, self._parts = options, context, parts
        self._random = np.random.default_rng(context.seed)
        self._keep = sampling.keep_chances(counts, options.sample)
        apart = context.threads if context.threads <= _MOST_THREADS_APART else 1
        self._noise = Noise(counts, options.noise_power, apart)
        self._frozen = False

        width = simd.padded(options.dim)
        self._inputs = self._random_rows(max(len(counts), parts.rows.max(initial=-1) + 1))
        self._documents = self._random_rows(documents)
        word_rows = len(counts) if options.negative else 0
        self._outputs = Outputs(word_rows, len(counts) * options.hs, width, apart)
        self._objective = Objective(
            options.negative,
            options.shares_negatives,
            huffman_tree(counts if options.hs else counts[:0]),
            word_rows,
        )

        tiles = sampling.most_tiles(self._objective, options.window)
        self._block = min(_BLOCK, max(_TILES_PER_BLOCK // tiles, 32 * options.window))
        self._most_tiles = tiles

    @property
    def vectors(self) -> Floats:
        return self._inputs[:, : self.options.dim]

    @property
    def output_vectors(self) -> Floats | None:
        rows = self._outputs.matrix[: self._outputs.words, : self.options.dim]
        return rows if len(rows) else None

    @property
    def document_vectors(self) -> Floats:
        return self._documents[:, : self.options.dim]

    @property
    def all_outputs(self) -> Floats:
        """The output rows of words and of the tree's nodes."""
        return self._outputs.matrix[: self._outputs.shared_rows, : self.options.dim]

    def freeze(self, inputs: Floats, outputs: Floats) -> None:
        """Take trained weights, so that only the documents' vectors learn."""
        self.vectors[:], self.all_outputs[:] = inputs, outputs
        self._frozen = True

    def for_documents(self, count: int) -> "Network":
        """Return a network on the same frozen weights, with new documents at zero."""
        network = copy.copy(self)
        network._documents = simd.aligned_zeros((count, self._inputs.shape[1]))
        network._random = np.random.default_rng(self.context.seed)
        return network

    def train(self, read: Reader, length: int) -> None:
        """Run every epoch, over blocks in a new order each time."""
        short = max(length // (_FEWEST_BLOCKS * self.context.threads), _BLOCK // 4)
        size = math.ceil(length / math.ceil(length / min(self._block, short)))
        blocks = math.ceil(length / size)
        self._workspaces = [self._workspace() for _ in range(self.context.threads)]
        self._first_documents = np.zeros(blocks + 1, np.int64)
        for number in range(blocks if len(self._documents) else 0):
            ends = np.count_nonzero(read(number * size, size) == DOCUMENT_END)
            self._first_documents[number + 1] = self._first_documents[number] + ends
        work = functools.partial(self._train_block, read, size, blocks * self.options.epochs)
        for epoch in range(self.options.epochs):
            starts = self._random.permutation(range(0, length, size)).tolist()
            seeds = self._random.integers(2**64, size=(blocks, 2), dtype=np.uint64)
            jobs = zip(range(epoch * blocks, (epoch + 1) * blocks), starts, seeds, strict=True)
            run_threads(work, jobs, self.context.threads)
            self._end_epoch(epoch + 1)

    def _train_block(
        self, read: Reader, size: int, total: int, thread: int, job: tuple[int, int, Ids]
    ) -> None:
        number, start, seeds = job
        options, workspace = self.options, self._workspaces[thread]
        ids, document = read(start, size), self._first_documents[start // size]
        count = sampling.draw_windows(
            ids, self._keep, options.window, document, seeds[0], workspace.block
        )
        objective, noise = self._objective, self._noise.whole
        if number >= _BLOCKS_TOGETHER * self.context.threads:
            busy, copies = self._outputs.busy, self._outputs.copies_start(thread)
            objective = objective._replace(busy=busy, copies=copies)
            noise = self._noise.share_for(thread)
        sampling.draw_tiles(objective, noise, count, seeds[1], workspace.block)
        fall = options.rate * (1 - _LAST_RATE) / total
        loop = loops.cbow_block if options.averages_context else loops.skipgram_block
        rate = options.rate - fall * number
        before = self._outputs.check_out(thread)
        loop(workspace, count, rate, fall / max(count, 1))
        self._outputs.check_in(thread, before)
        self.context.progress(number + 1, total)

    def _end_epoch(self, epoch: int) -> None:
        shared = () if self._frozen else (self._inputs, self._outputs.matrix)
        for weights in (*shared, self._documents):
            check_sound(weights, epoch, rate=self.options.rate, amplify=self.options.amplify)
        losses = [workspace.learner.loss for workspace in self._workspaces]
        loss, pairs = np.sum(losses, axis=0)
        if pairs:
            self.context.log("loss", epoch, loss / pairs)
        for each in losses:
            each[:] = 0

    def _random_rows(self, count: int) -> Floats:
        rows = simd.aligned_zeros((count, simd.padded(self.options.dim)))
        self._random.random(out=rows, dtype=np.float32)
        rows -= 0.5
        rows *= 2 / self.options.dim
        rows[:, self.options.dim :] = 0
        return rows

    def _workspace(self) -> loops.Workspace:
        words, firsts, lasts, documents, tile_ends, rows = np.zeros((6, self._block + 1), np.int64)
        tiles = np.zeros((self._block * self._most_tiles + TILES_AHEAD, FIELDS), np.int32)
        negatives = np.zeros(_NEGATIVES_AT_ONCE, np.int32)
        bits = np.zeros(_NEGATIVES_AT_ONCE + sampling.DRAWS_AHEAD, np.uint64)
        scores = simd.aligned_zeros(((2 * self.options.window + 2) * SLOTS,))
        loss = simd.aligned_zeros((2,), np.float64)
        window = open_window(self._inputs, self._parts, self.options.reach)
        return loops.Workspace(
            Block(words, firsts, lasts, documents, tile_ends, tiles, negatives, bits),
            Learner(self._outputs.matrix, self._frozen, float(self.options.amplify), scores, loss),
            window,
            rows,
            simd.aligned_zeros((2, window.ring.shape[1])),
            self._documents,
        )


def warm_up(options: "Amplified") -> None:
    """Compile the kernels, by training on two words."""
    gentle = options.model_copy(update={"epochs": 1, "rate": 1e-9})
    network = Network(gentle, np.array([1, 1]), Context(0, 1, Path(), Path()))
    network.train(lambda start, count: np.arange(2, dtype=np.uint32), 2)
