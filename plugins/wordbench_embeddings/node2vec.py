"""The trainer `node2vec` (Grover and Leskovec, 2016)."""

import numpy as np

from wordbench import Context, Graph, InputError, NodeVectors, option
from wordbench_embeddings.word2vec import Pairwise

_COUNTED_ROUNDS = 4


class Node2Vec(Pairwise):
    """Skip-gram on random walks over a graph. With p and q at 1, it is DeepWalk."""

    name = "node2vec"
    takes = Graph
    makes = NodeVectors

    dim: int = option(128, "Length of a vector", ge=1, le=65_536)
    window: int = option(10, "Largest distance from a node to its context", ge=1, le=1000)
    walks: int = option(10, "Walks from each node", ge=1)
    walk_length: int = option(80, "Nodes in a walk", ge=2, le=10_000)
    p: float = option(1, "A step back has the weight 1/p", ge=0.01, le=100)
    q: float = option(
        1, "A step away from the last node's neighbours has the weight 1/q", ge=0.01, le=100
    )
    epochs: int = option(1, "Passes over the walks", ge=1)
    sample: float = option(0, "Threshold for thinning frequent nodes; 0 keeps all", ge=0, lt=1)

    def check(self, data: Graph) -> None:
        if not len(data.targets):
            raise InputError("the graph has no edges.")

    def warm_up(self, data: Graph, context: Context) -> None:
        from wordbench_embeddings.walks import Walks

        super().warm_up(data, context)
        Walks(Graph.of(["a"], [0, 0], [1], True, []), 2, 1, 1, 0).read(0, 3)

    def fit(self, data: Graph, context: Context) -> NodeVectors:
        from wordbench_embeddings.network import Network
        from wordbench_embeddings.walks import Walks

        walks = Walks(data, self.walk_length, self.p, self.q, context.seed)
        visits = walks.visits(min(self.walks, _COUNTED_ROUNDS))
        order = np.argsort(-visits, kind="stable")  # the core expects the commonest first
        walks.names[order] = np.arange(len(order))
        network = Network(self, visits[order], context)
        network.train(walks.read, self.walks * walks.round_length)
        names = [data.nodes[node] for node in order]
        return NodeVectors(names, network.vectors, output_vectors=network.output_vectors)
