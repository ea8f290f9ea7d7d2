"""Teach some input rows to predict one word, by negative sampling and a hierarchical softmax."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordbench.kernels import inline, simd
from wordbench_embeddings import tile
from wordbench_embeddings.huffman import Tree
from wordbench_embeddings.tile import TARGETS, Floats, Rows, Targets

_FLOATS_PER_LINE = simd.CACHE_LINE // 4
SETS_AHEAD = 2


class Objective(NamedTuple):
    outputs: Floats
    """A row for each word if there are negatives, then one for each node of the tree."""
    negative: int
    amplify: float
    tree: Tree
    first_node: int


class Scratch(NamedTuple):
    """One thread's memory."""

    words: Rows
    firsts: Rows
    lasts: Rows
    rows: Rows
    negatives: NDArray[np.int32]
    scores: Floats
    hidden: Floats
    loss: NDArray[np.float64]
    """The loss summed over the pairs that were measured, and their number."""


@inline
def fetch_row(matrix: Floats, row: int) -> None:
    for at in range(0, matrix.shape[1], _FLOATS_PER_LINE):
        simd.prefetch(matrix, row * matrix.shape[1] + at)


@inline
def fetch_word(objective: Objective, word: int) -> None:
    """Start to fetch what predicting `word` will need, apart from negatives."""
    if objective.negative:
        fetch_row(objective.outputs, word)
    starts = objective.tree.starts
    if len(starts) > 1:  # nodes near the root are always in the cache
        for at in range(starts[word] + TARGETS, starts[word + 1]):
            fetch_row(objective.outputs, objective.first_node + objective.tree.nodes[at])


@inline
def predict(
    inputs: Floats,
    rows: Rows,
    word: int,
    drawn: int,
    objective: Objective,
    scratch: Scratch,
    rate: float,
    measure: bool,
) -> None:
    """Take a step on `word` and the negatives from `drawn` on, and then on its path."""
    outputs, tree, negatives = objective.outputs, objective.tree, scratch.negatives
    sampled = 1 + objective.negative if objective.negative else 0
    depth = tree.starts[word + 1] - tree.starts[word] if len(tree.starts) > 1 else 0
    in_sample = -(-sampled // TARGETS) * TARGETS
    for first in range(0, in_sample + depth, TARGETS):
        if first < in_sample:
            at, count = drawn + first - 1, min(sampled - first, TARGETS)
            for ahead in range(at + (first == 0), at + count):
                fetch_row(outputs, negatives[ahead + SETS_AHEAD * objective.negative])
            chosen = _six(word if first == 0 else negatives[at], negatives, at, count, 0)
            positive, amplify = int(first == 0), objective.amplify
            used = (1 << count) - 1 & ~_matches(chosen, word) | positive
        else:
            step, count = first - in_sample, min(in_sample + depth - first, TARGETS)
            at = tree.starts[word] + step
            chosen = _six(tree.nodes[at], tree.nodes, at, count, objective.first_node)
            used = (1 << count) - 1
            positive, amplify = tree.turns[word] >> step & used, 1.0
        targets = _scaled(chosen, outputs.shape[1])
        tile.score(inputs, rows, outputs, targets, scratch.scores)
        if measure:
            scratch.loss[0] += tile.loss(scratch.scores, len(rows), positive, used, amplify)
        tile.to_steps(scratch.scores, len(rows), positive, used, rate, amplify)
        tile.update(inputs, rows, outputs, targets, scratch.scores)


@inline
def _six(head: int, source: NDArray[np.int32], at: int, count: int, offset: int) -> Targets:
    """Return `head` and the five items after `at`. Past `count`, the last one is repeated."""
    last = at + count - 1
    return (
        offset + head,
        offset + source[min(at + 1, last)],
        offset + source[min(at + 2, last)],
        offset + source[min(at + 3, last)],
        offset + source[min(at + 4, last)],
        offset + source[min(at + 5, last)],
    )


@inline
def _matches(targets: Targets, word: int) -> int:
    a, b, c, d, e, f = targets
    low = (a == word) | (b == word) << 1 | (c == word) << 2
    return low | (d == word) << 3 | (e == word) << 4 | (f == word) << 5


@inline
def _scaled(targets: Targets, width: int) -> Targets:
    a, b, c, d, e, f = targets
    return a * width, b * width, c * width, d * width, e * width, f * width
