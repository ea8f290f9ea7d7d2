"""Word vectors from counts of nearby words: GloVe and PPMI-SVD."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from wordbench import Context, Corpus, TrainingError, WordVectors, option
from wordbench.soundness import check_sound, divergence
from wordbench.vectors.options import VectorTrainer

if TYPE_CHECKING:
    from wordbench.corpus.cooccurrence import Pairs

_NO_PAIRS = "No two words of the vocabulary share a line."


class Counting(VectorTrainer):
    memory_mb: float = option(512, "Counting spills to disk past this much memory", ge=0.01)

    def warm_up(self, data: Corpus, context: Context) -> None:
        from wordbench.corpus.cooccurrence import warm_up

        warm_up()

    def pairs(
        self, data: Corpus, words: int, by_distance: NDArray[np.float64], context: Context
    ) -> Iterator["Pairs"]:
        from wordbench.corpus.cooccurrence import count_pairs

        return count_pairs(data, words, by_distance, self.memory_mb, context.scratch)


class Glove(Counting):
    """GloVe (Pennington, Socher and Manning, 2014). A vector is the word's plus the context's."""

    name = "glove"

    window: int = option(15, "Largest distance from a word to its context", ge=1, le=1000)
    epochs: int = option(15, "Passes over the counts", ge=1)
    rate: float = option(0.05, "AdaGrad's mean learning rate", gt=0)
    anneal: bool = option(True, "The rate rises to twice its mean and falls to 0; false holds it")
    x_max: float = option(10, "Counts above this have the full weight", gt=0)
    power: float = option(0.75, "Smaller counts weigh (count / x_max) to this power", ge=0)

    def warm_up(self, data: Corpus, context: Context) -> None:
        from wordbench_baselines.glove_steps import ENTRY, train_entries

        super().warm_up(data, context)
        train_entries(np.empty(0, ENTRY), 0, *self._start(1, np.random.default_rng(0)), 0.0)

    def fit(self, data: Corpus, context: Context) -> WordVectors:
        from wordbench.kernels import run_threads
        from wordbench_baselines.glove_steps import ENTRY, train_entries

        words, random = self.vocabulary(data).words, np.random.default_rng(context.seed)
        files, entries = self._write_entries(data, len(words), random, context)
        if not entries:
            raise TrainingError(_NO_PAIRS)
        table, biases = self._start(len(words), random)
        losses: list[float] = []

        jobs = 2 * len(files)  # each part and its mirror image, at times of their own

        def train_part(thread: int, job: int) -> None:
            part, side = divmod(job, 2)
            rate = self._rate_at((len(losses) + 0.5) / (self.epochs * jobs))
            losses.append(train_entries(np.fromfile(files[part], ENTRY), side, table, biases, rate))
            context.progress(len(losses), self.epochs * jobs)

        for epoch in range(1, self.epochs + 1):
            run_threads(train_part, random.permutation(jobs).tolist(), context.threads)
            loss = sum(losses[-jobs:]) / entries
            if not loss < 1e4:
                raise divergence(epoch, rate=self.rate)
            context.log("loss", epoch, loss)
        vectors = table[:, :, 0, : self.dim].sum(axis=1)
        check_sound(vectors, self.epochs, rate=self.rate)
        return WordVectors(words, vectors)

    def _rate_at(self, progress: float) -> float:
        """AdaGrad's sums start at 1 and hardly grow, so alone it ends as noisy as it begins."""
        factor = np.interp(progress, [0, 0.2, 1], [0.1, 2, 0]) if self.anneal else 1
        return float(self.rate * factor)

    def _write_entries(
        self, data: Corpus, words: int, random: np.random.Generator, context: Context
    ) -> tuple[list[Path], int]:
        """Shuffle each part, but keep together entries whose rows can share a core's cache."""
        from wordbench_baselines.glove_steps import ENTRY

        files: list[Path] = []
        total, tiles = 0, words // (16 * 256) + 1
        for rows, columns, counts in self.pairs(
            data, words, 1 / np.arange(1, self.window + 1), context
        ):
            entries = np.empty(len(rows), ENTRY)
            entries["row"], entries["column"], entries["log"] = rows, columns, np.log(counts)
            entries["weight"] = np.minimum(counts / self.x_max, 1) ** self.power
            tile = (rows >> 4) % tiles * tiles + (columns >> 4) % tiles
            files.append(context.scratch / f"entries-{len(files)}")
            files[-1].write_bytes(entries[np.argsort(tile + random.random(len(rows)))].tobytes())
            total += len(rows) + int(np.count_nonzero(rows != columns))
        return files, total

    def _start(
        self, words: int, random: np.random.Generator
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        from wordbench.kernels import simd

        table = simd.aligned_zeros((words, 2, 2, simd.padded(self.dim)))
        biases = np.ones((words, 2, 2), np.float32)
        table[:, :, 1] = 1
        table[:, :, 0, : self.dim] = (
            random.random((words, 2, self.dim), np.float32) - 0.5
        ) / self.dim
        biases[:, :, 0] = (random.random((words, 2)) - 0.5) / self.dim
        return table, biases


class PpmiSvd(Counting):
    """Truncated SVD of positive pointwise mutual information. The matrix is held in memory."""

    name = "ppmi-svd"

    smoothing: float = option(0.75, "Contexts' counts are raised to this power", gt=0, le=1)
    shift: float = option(1, "The logarithm of this is taken from the PMI", ge=1)
    power: float = option(0.5, "Singular values are raised to this power", ge=0, le=1)

    def warm_up(self, data: Corpus, context: Context) -> None:
        super().warm_up(data, context)
        import_module("sklearn.utils.extmath")

    def fit(self, data: Corpus, context: Context) -> WordVectors:
        from scipy import sparse
        from sklearn.utils.extmath import randomized_svd

        words = self.vocabulary(data).words
        nearness = np.arange(self.window, 0, -1) / self.window  # as word2vec's shrinking window
        parts = self.pairs(data, len(words), nearness, context)
        rows, columns, counts = (np.concatenate(each) for each in zip(*parts, strict=True))
        if not len(counts):
            raise TrainingError(_NO_PAIRS)
        counts[rows == columns] /= 2
        upper = sparse.csr_array((counts, (rows, columns)), (len(words), len(words)))
        del rows, columns, counts
        matrix = upper + upper.T
        totals = np.maximum(matrix.sum(axis=1), 1e-300)
        contexts = totals**self.smoothing / (totals**self.smoothing).sum()
        matrix.data /= np.repeat(totals, np.diff(matrix.indptr))
        matrix.data /= contexts[matrix.indices] * self.shift
        matrix.data = np.maximum(np.log(matrix.data), 0).astype(np.float32)
        matrix.eliminate_zeros()
        if not matrix.nnz and self.shift > 1:
            raise TrainingError(f"No pair's PMI is left after the shift of {self.shift:g}.")
        left, sizes, _ = randomized_svd(
            matrix, min(self.dim, len(words)), n_iter=5, random_state=context.seed
        )
        return WordVectors(
            words, np.pad(left * sizes**self.power, ((0, 0), (0, self.dim - len(sizes))))
        )
