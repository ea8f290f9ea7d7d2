"""The other passes over a block: starting from a subset, counting, and the likelihood."""

import math

import numpy as np
from numpy.typing import NDArray

from wordbench.kernels import kernel, random
from wordbench_topics.drawing import Floats, draw
from wordbench_topics.rows import Rows, change, fetch
from wordbench_topics.sampler import Doubles
from wordbench_topics.tokens import Block, shard_range


@kernel
def start_from(
    block: Block,
    first: int,
    last: int,
    learnt: Rows,
    seen: NDArray[np.bool_],
    ones: Floats,
    sums: Floats,
    state: np.uint64,
    drawn: NDArray[np.uint16],
) -> None:
    """A word of the subset draws from its topics there; another, from its document's so far."""
    for document in range(first, last):
        count = 0
        for known in (True, False):
            for i in range(block.starts[document], block.starts[document + 1]):
                if seen[block.words[i]] == known:
                    state, bits = random.advance(state)
                    if known:
                        fetch(learnt, block.words[min(i + 4, len(block.words) - 1)])
                        topic = draw(learnt, block.words[i], ones, 0.0, 0.0, sums, bits)[0]
                    elif count:
                        topic = drawn[random.below(bits, count)]
                    else:
                        topic = random.below(bits, learnt.topics)
                    block.topics[i] = drawn[count] = topic
                    count += 1


@kernel
def count(block: Block, shard: int, shards: int, rows: Rows) -> None:
    """Add a shard's tokens to its rows."""
    for document in range(len(block.starts) - 1):
        start, end = shard_range(block, document, shard, shards)
        for i in range(start, end):
            fetch(rows, block.words[min(i + 8, end - 1)])
            change(rows, block.words[i], np.int64(block.topics[i]), 1)


@kernel
def document_terms(
    block: Block, first: int, last: int, alpha: Doubles, work: Doubles
) -> tuple[float, float]:
    """Return the log-probability of the documents' topics, and the lower term of alpha's update.

    `work[0]` holds alpha, and `work[1]` gathers the upper terms. Taking tokens one at a time turns
    each difference of log-gammas or digammas into a plain product or sum.
    """
    prior, lower, logarithm, product = alpha.sum(), 0.0, 0.0, 1.0
    for document in range(first, last):
        topics = block.topics[block.starts[document] : block.starts[document + 1]]
        for before, topic in enumerate(topics):
            product *= work[0, topic] / (prior + before)
            work[1, topic] += 1 / work[0, topic]
            lower += 1 / (prior + before)
            work[0, topic] += 1
            if product < 1e-200:
                logarithm, product = logarithm + math.log(product), 1.0
        for topic in topics:
            work[0, topic] = alpha[topic]
    return logarithm + math.log(product), lower
