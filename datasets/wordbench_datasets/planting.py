"""Draw documents from given topics."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordbench.corpus.corpus import BLOCK, DOCUMENT_END, Ids
from wordbench.kernels import kernel, random


def draw_corpus(
    joint: Any, documents: int, length: float, concentration: float, seed: int
) -> Iterator[Ids]:
    generator, starts = np.random.default_rng([seed, 1]), joint.indptr.astype(np.int64)
    prior = random.alias_table(np.arange(joint.shape[0]), joint.sum(axis=1))
    tables = np.vstack(
        [
            random.alias_table(joint.indices[a:b], joint.data[a:b])
            for a, b in itertools.pairwise(starts)
        ]
    )
    step = int(BLOCK / (length + 1)) + 1
    for first in range(0, documents, step):
        lengths = generator.poisson(length, step)[: documents - first]
        ids = np.empty(lengths.sum() + len(lengths), np.uint32)
        state = generator.integers(2**64, dtype=np.uint64)
        _draw(lengths, float(concentration), prior, tables, starts, state, ids)
        yield ids


@kernel
def _draw(
    lengths: NDArray[np.int64],
    concentration: float,
    prior: Ids,
    tables: Ids,
    starts: NDArray[np.int64],
    state: np.uint64,
    ids: Ids,
) -> None:
    start = 0
    for length in lengths:
        for i in range(length):  # Polya's urn: the same as drawing a mixture from the Dirichlet
            state, choice = random.advance(state)
            state, bits = random.advance(state)
            fresh = random.unit(choice) * (i + concentration) < concentration
            ids[start + i] = (
                random.draw(prior, bits) if fresh else ids[start + random.below(bits, i)]
            )
        for at in range(start, start + length):
            state, bits = random.advance(state)
            ids[at] = random.draw(tables[starts[ids[at]] : starts[ids[at] + 1]], bits)
        ids[start + length] = DOCUMENT_END
        start += length + 1
