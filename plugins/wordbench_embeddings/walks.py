"""Biased random walks as a stream of ids. Any stretch is made on demand, so none is stored."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordbench import Graph
from wordbench.corpus.corpus import BLOCK, LINE_END, Ids
from wordbench.kernels import inline, kernel, random

Integers = NDArray[np.int64]
Doubles = NDArray[np.float64]


class Edges(NamedTuple):
    starts: Integers
    targets: NDArray[np.int32]
    heights: Doubles
    """The running sums of each node's weights. Empty if all weights are equal."""


class Walks:
    """Each round has one walk from every node. A walk that meets a dead end stops there."""

    def __init__(self, graph: Graph, length: int, p: float, q: float, seed: int) -> None:
        generator = np.random.default_rng([seed, 1])
        self._span = length + 1
        self._origins = generator.permutation(len(graph.nodes))
        self._seed = generator.integers(2**64, dtype=np.uint64)
        biases = np.array([1 / p, 1, 1 / q])
        self._chances = biases / biases.max()
        heights = graph.weights.copy() if np.ptp(graph.weights) else graph.weights[:0].copy()
        _accumulate(graph.starts, heights)
        self._edges = Edges(graph.starts, graph.targets, heights)
        self.round_length = len(graph.nodes) * self._span
        self.names = np.arange(len(graph.nodes), dtype=np.uint32)
        """The id that each node gets in the stream."""

    def read(self, start: int, count: int) -> Ids:
        first, skipped = divmod(start, self._span)
        walks = np.full((-(-(skipped + count) // self._span), self._span), LINE_END, np.uint32)
        _walk(self._edges, self._chances, self._origins, self.names, first, self._seed, walks)
        return walks.ravel()[skipped : skipped + count]

    def visits(self, rounds: int) -> Integers:
        total, step = rounds * self.round_length, max(BLOCK, len(self.names))
        counts = np.zeros(len(self.names), np.int64)
        for start in range(0, total, step):
            ids = self.read(start, min(step, total - start))
            counts += np.bincount(ids[ids < LINE_END], minlength=len(counts))
        return counts


@kernel
def _accumulate(starts: Integers, heights: Doubles) -> None:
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


@inline
def _fraction(bits: np.uint64) -> float:
    """Turn the high half into a number in [0, 1). `random.unit` takes the low bits."""
    return float(bits >> np.uint64(32)) * 2.0**-32


@inline
def _has_edge(edges: Edges, source: int, target: int) -> bool:
    """The source must have some edge."""
    low, high = edges.starts[source], edges.starts[source + 1] - 1
    return edges.targets[_first_above(edges.targets, low, high, target - 0.5)] == target  # type: ignore[no-any-return]


@inline
def _step_by_rejection(
    edges: Edges, chances: Doubles, before: int, node: int, state: np.uint64
) -> tuple[np.uint64, int]:
    """Propose by weight and keep by bias. Gives up, with -1, once a scan would be cheaper."""
    back, near, far = chances[0], chances[1], chances[2]
    low, high = edges.starts[node], edges.starts[node + 1]
    for _ in range(high - low):
        state, bits = random.advance(state)
        edge = low + random.below(bits, high - low)
        if len(edges.heights):
            bar = _fraction(bits) * edges.heights[high - 1]
            edge = _first_above(edges.heights, low, high - 1, bar)
        target, chance = np.int64(edges.targets[edge]), random.unit(bits)
        if before < 0 or high - low == 1:
            return state, target  # type: ignore[return-value]
        bias = back if target == before else far
        # Whether the target is near matters only for a chance between the two biases.
        if target != before and min(near, far) <= chance < max(near, far):
            bias = near if _has_edge(edges, before, target) else far  # type: ignore[arg-type]
        if chance < bias:
            return state, target  # type: ignore[return-value]
    return state, -1


@inline
def _step_by_scan(
    edges: Edges, chances: Doubles, before: int, node: int, state: np.uint64
) -> tuple[np.uint64, int]:
    """Each edge in turn replaces the choice, by its share of the mass so far."""
    chosen, total, below = -1, 0.0, 0.0
    for edge in range(edges.starts[node], edges.starts[node + 1]):
        target = edges.targets[edge]
        height = edges.heights[edge] if len(edges.heights) else below + 1
        kind = 0 if target == before else 1 if _has_edge(edges, before, target) else 2
        mass, below = (height - below) * chances[kind], height
        total += mass
        state, bits = random.advance(state)
        if _fraction(bits) * total <= mass:
            chosen = target
    return state, chosen


@kernel
def _walk(
    edges: Edges,
    chances: Doubles,
    origins: Integers,
    names: Ids,
    first: int,
    seed: np.uint64,
    walks: Ids,
) -> None:
    """Neither way to step needs a table for each edge, so memory stays linear in the edges."""
    for row in range(len(walks)):
        state = random.advance(seed + np.uint64(first + row))[1]
        node, before = origins[(first + row) % len(origins)], -1
        for place in range(walks.shape[1] - 1):
            walks[row, place] = names[node]
            if edges.starts[node] == edges.starts[node + 1]:
                break
            state, target = _step_by_rejection(edges, chances, before, node, state)
            if target < 0:
                state, target = _step_by_scan(edges, chances, before, node, state)
            node, before = target, node
