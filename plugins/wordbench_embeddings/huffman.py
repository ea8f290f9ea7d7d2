"""The tree of a hierarchical softmax, as each word's path from the root."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordbench.kernels import kernel

Integers = NDArray[np.int64]


class Tree(NamedTuple):
    starts: Integers
    """Word w's path is `nodes[starts[w] : starts[w + 1]]`. Busier nodes have lower numbers."""
    nodes: NDArray[np.int32]
    turns: Integers
    """Bit i of a word's entry is the label at the i-th node of its path."""


def huffman_tree(counts: Integers) -> Tree:
    """Build the tree for counts in falling order. No counts give a tree without paths."""
    size = max(2 * len(counts) - 1, 0)
    weights = np.concatenate([counts, np.zeros(size - len(counts), np.int64)])
    parents, depths, turns = (np.zeros(size, np.int64) for _ in range(3))
    _merge(len(counts), weights, parents, depths, turns)
    starts = np.concatenate([[0], np.cumsum(depths[: len(counts)])])
    nodes = np.empty(starts[-1], np.int32)
    _trace(parents, starts, nodes)
    return Tree(starts, nodes, turns[: len(counts)].copy())


@kernel
def _merge(
    words: int, weights: Integers, parents: Integers, depths: Integers, turns: Integers
) -> None:
    """Join the two lightest nodes until one is left. New nodes arise in rising order of weight."""
    leaf, inner = words - 1, words
    for parent in range(words, len(weights)):
        for turn in range(2):
            if leaf >= 0 and (inner == parent or weights[leaf] <= weights[inner]):
                child, leaf = leaf, leaf - 1
            else:
                child, inner = inner, inner + 1
            weights[parent] += weights[child]
            parents[child], turns[child] = parent, turn
    for child in range(len(weights) - 2, -1, -1):
        parent = parents[child]
        depths[child] = depths[parent] + 1
        turns[child] = turns[parent] | turns[child] << depths[parent]


@kernel
def _trace(parents: Integers, starts: Integers, nodes: NDArray[np.int32]) -> None:
    words = len(starts) - 1
    for word in range(words):
        node = word
        for at in range(starts[word + 1] - 1, starts[word] - 1, -1):
            node = parents[node]
            nodes[at] = len(parents) - 1 - node
