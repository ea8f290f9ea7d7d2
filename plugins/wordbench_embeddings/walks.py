"""Biased random walks as a stream of ids. Any stretch is made on demand, so none is stored."""

import numpy as np
from numpy.typing import NDArray

from wordbench import Graph
from wordbench.corpus.corpus import BLOCK, LINE_END, Ids
from wordbench.kernels import inline, kernel, random

Integers = NDArray[np.int64]
Nodes = NDArray[np.int32]


class Walks:
    """Each round has one walk from every node. A walk that meets a dead end stops there."""

    def __init__(self, graph: Graph, length: int, p: float, q: float, seed: int) -> None:
        generator = np.random.default_rng([seed, 1])
        self._graph, self._span = graph, length + 1
        self._origins = generator.permutation(len(graph.nodes))
        self._seed = generator.integers(2**64, dtype=np.uint64)
        biases = np.array([1 / p, 1, 1 / q])
        self._chances = biases / biases.max()
        self._heights = graph.weights.copy() if np.ptp(graph.weights) else graph.weights[:0].copy()
        _accumulate(graph.starts, self._heights)
        self.round_length = len(graph.nodes) * self._span
        self.names = np.arange(len(graph.nodes), dtype=np.uint32)
        """The id that each node gets in the stream."""

    def read(self, start: int, count: int) -> Ids:
        first, skipped = divmod(start, self._span)
        walks = np.full((-(-(skipped + count) // self._span), self._span), LINE_END, np.uint32)
        graph = self._graph.starts, self._graph.targets, self._heights
        _walk(*graph, self._chances, self._origins, self.names, first, self._seed, walks)
        return walks.ravel()[skipped : skipped + count]

    def visits(self, rounds: int) -> Integers:
        total, step = rounds * self.round_length, max(BLOCK, len(self.names))
        counts = np.zeros(len(self.names), np.int64)
        for start in range(0, total, step):
            ids = self.read(start, min(step, total - start))
            counts += np.bincount(ids[ids < LINE_END], minlength=len(counts))
        return counts


@kernel
def _accumulate(starts: Integers, heights: NDArray[np.float64]) -> None:
    for node in range(len(starts) - 1 if len(heights) else 0):
        for edge in range(starts[node] + 1, starts[node + 1]):
            heights[edge] += heights[edge - 1]


@inline
def _first_above(values: NDArray[np.number], low: int, high: int, bar: float) -> int:
    """Search from `low` up to the last place, `high`, which is returned if no value is above."""
    while low < high:
        middle = (low + high) >> 1
        low, high = (low, middle) if values[middle] > bar else (middle + 1, high)
    return low


@kernel
def _walk(
    starts: Integers,
    targets: Nodes,
    heights: NDArray[np.float64],
    chances: NDArray[np.float64],
    origins: Integers,
    names: Ids,
    first: int,
    seed: np.uint64,
    walks: Ids,
) -> None:
    """A step is proposed by weight and kept by its bias, so memory stays linear in the edges."""
    back, near, far = chances[0], chances[1], chances[2]
    for row in range(len(walks)):
        state = random.advance(seed + np.uint64(first + row))[1]
        node, before = origins[(first + row) % len(origins)], -1
        for place in range(walks.shape[1] - 1):
            walks[row, place] = names[node]
            low, high = starts[node], starts[node + 1]
            if low == high:
                break
            while True:
                state, bits = random.advance(state)
                edge = low + random.below(bits, high - low)
                if len(heights):
                    bar = np.float64(bits >> np.uint64(32)) * 2.0**-32 * heights[high - 1]
                    edge = _first_above(heights, low, high - 1, bar)
                target, chance = np.int64(targets[edge]), random.unit(bits)
                if before < 0 or high - low == 1:
                    break
                bias = back if target == before else far
                # Whether the target is near matters only for a chance between the two biases.
                if target != before and min(near, far) <= chance < max(near, far):
                    at = _first_above(targets, starts[before], starts[before + 1] - 1, target - 0.5)
                    bias = near if targets[at] == target else far
                if chance < bias:
                    break
            node, before = target, node  # type: ignore[assignment]
