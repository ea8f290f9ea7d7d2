"""Graphs, and the protocol of their nodes' vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wordbench.contracts import Data
from wordbench.vectors.model import WordVectors


@dataclass(frozen=True)
class Graph(Data):
    """Node i leads to `targets[starts[i] : starts[i + 1]]`, in rising order."""

    kind = "a graph"

    nodes: list[str]
    starts: NDArray[np.int64]
    targets: NDArray[np.int32]
    weights: NDArray[np.float64]
    labels: NDArray[np.int64]
    """A row for each label that a node has: the node's number, and the label's."""

    @classmethod
    def of(
        cls,
        nodes: Sequence[str],
        edges: ArrayLike,
        weights: ArrayLike,
        directed: bool,
        labels: ArrayLike,
    ) -> Self:
        """`edges` are pairs of nodes' numbers. An edge listed again keeps its last weight."""
        pairs = np.asarray(edges, np.int64).reshape(-1, 2)
        values = np.asarray(weights, np.float64)
        if not directed:
            pairs, values = np.hstack([pairs, pairs[:, ::-1]]).reshape(-1, 2), np.repeat(values, 2)
        keys, last = np.unique((pairs[:, 0] << 32 | pairs[:, 1])[::-1], return_index=True)
        values = values[::-1][last]
        keys, values = keys[values > 0], values[values > 0]
        starts = keys.searchsorted(np.arange(len(nodes) + 1) << 32)
        memberships = np.asarray(labels, np.int64).reshape(-1, 2)
        return cls(list(nodes), starts, keys.astype(np.int32), values, memberships)

    def for_training(self) -> Self:
        return replace(self, labels=self.labels[:0])


class NodeVectors(WordVectors):
    """A vector for each node. `words` are the nodes' names."""

    kind = "node vectors"
