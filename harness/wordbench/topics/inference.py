"""Find documents' mixtures under fixed topics, by iterating the expected counts of topics."""

import math

import numpy as np
from numpy.typing import NDArray

from wordbench.corpus.bags import Bags
from wordbench.kernels import inline, kernel, run_threads, simd
from wordbench.kernels.simd import LANES
from wordbench.topics.model import Matrix

ROUNDS = 50
_DOCUMENTS_AT_ONCE = 16
_TINY = np.float32(1e-30)


def infer(
    chances: Matrix, alpha: NDArray[np.float64], bags: Bags, hidden: NDArray[np.bool_], threads: int
) -> tuple[Matrix, NDArray[np.float64]]:
    """Return the mixtures that the seen tokens give, and the log-likelihoods of the hidden ones."""
    documents, topics = len(bags.starts) - 1, len(alpha)
    margin = (0, simd.padded(topics) - topics)
    chances, prior = np.pad(chances, ((0, 0), margin)), np.pad(alpha, margin).astype(np.float32)
    mixtures, scores = np.empty((documents, len(prior)), np.float32), np.zeros(documents)
    sums = [simd.aligned_zeros(prior.shape) for _ in range(threads)]
    seen, asked = _counted(bags.only(~hidden)), bags.only(hidden)

    def work(thread: int, first: int) -> None:
        last = min(first + _DOCUMENTS_AT_ONCE, documents)
        _fit(chances, prior, *seen, first, last, sums[thread], mixtures)
        _score(chances, asked, first, last, mixtures, scores)

    run_threads(work, range(0, documents, _DOCUMENTS_AT_ONCE), threads)
    return mixtures[:, :topics], scores


def _counted(bags: Bags) -> tuple[Bags, Matrix]:
    """Return each document's distinct words, and their counts."""
    keys, counts = np.unique(bags.documents << 32 | bags.words, return_counts=True)
    starts = keys.searchsorted(np.arange(len(bags.starts)) << 32)
    return Bags(keys.astype(np.int32), starts), counts.astype(np.float32)


@inline
def _chance(chances: Matrix, word: int, mixture: Matrix) -> float:
    total = simd.zeros(1)
    for at in range(0, len(mixture), LANES):
        total += simd.load(chances, word * len(mixture), at) * simd.load(mixture, 0, at)
    return simd.lane(simd.running_sums(total), LANES - 1) + _TINY  # type: ignore[no-any-return]


@kernel
def _fit(
    chances: Matrix,
    prior: Matrix,
    bags: Bags,
    counts: Matrix,
    first: int,
    last: int,
    sums: Matrix,
    mixtures: Matrix,
) -> None:
    for document in range(first, last):
        mixture = mixtures[document]
        for round in range(ROUNDS + 1):
            total = np.float32(0)
            for topic in range(len(prior)):
                mixture[topic] = prior[topic] + (mixture[topic] * sums[topic] if round else 0)
                total += mixture[topic]
                sums[topic] = 0
            for topic in range(len(prior)):
                mixture[topic] /= total
            for i in range(bags.starts[document], bags.starts[document + 1]):
                weight = counts[i] / _chance(chances, bags.words[i], mixture)
                for at in range(0, len(prior), LANES):
                    simd.add_to(
                        sums, 0, at, simd.load(chances, bags.words[i] * len(prior), at) * weight
                    )


@kernel
def _score(
    chances: Matrix,
    bags: Bags,
    first: int,
    last: int,
    mixtures: Matrix,
    scores: NDArray[np.float64],
) -> None:
    for document in range(first, last):
        for word in bags.words[bags.starts[document] : bags.starts[document + 1]]:
            scores[document] += math.log(np.float64(_chance(chances, word, mixtures[document])))
