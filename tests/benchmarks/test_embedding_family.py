import numpy as np
import pytest
from gensim.models import KeyedVectors
from threadpoolctl import threadpool_limits

import wordbench
from wordbench import NodeVectors
from wordbench_embeddings.node2vec import Node2Vec
from wordbench_tasks.nodes import NodeClassification


@pytest.fixture
def model(mirror):
    return wordbench.train("skipgram[dim=150,epochs=1]", "enwiki-16m", threads=2, quiet=True)


def analogies(model, count):
    rows = np.random.default_rng(0).integers(len(model), size=(count, 3)).tolist()
    return [[model.words[row] for row in each] for each in rows]


def test_batched_neighbours(race, model):
    peer, asked = KeyedVectors(model.dim), analogies(model, 20_000)
    peer.add_vectors(model.words, model.vectors)
    with threadpool_limits(2):
        ours, theirs = race(
            lambda: list(model.queries((f"{a} - {b} + {c}" for a, b, c in asked), threads=2)),
            lambda: [peer.most_similar([a, c], [b]) for a, b, c in asked],
            rounds=3,
        )
    cosines = [[value for _, value in answer.neighbours] for answer in ours]
    np.testing.assert_allclose(
        cosines, [[value for _, value in each] for each in theirs], atol=1e-5
    )


def test_a_million_queries(benchmark, model):
    asked = (f"{a} - {b} + {c}" for a, b, c in analogies(model, 1_000_000))
    answers = model.queries(asked, threads=2)
    assert benchmark.pedantic(lambda: sum(len(each.neighbours) for each in answers)) == 10_000_000


def test_node2vec(race, mirror, context):
    fastnode2vec = pytest.importorskip("fastnode2vec")
    graph, context.threads = wordbench.open_data("blogcatalog"), 2
    sources = np.repeat(np.arange(len(graph.nodes)), np.diff(graph.starts))
    edges = [(a, b) for a, b in zip(sources.tolist(), graph.targets.tolist(), strict=True) if a < b]

    def peer(walks=80):
        built = fastnode2vec.Graph(edges, directed=False, weighted=False, verbose=False)
        model = fastnode2vec.Node2Vec(built, dim=128, walk_length=40, window=10, workers=2)
        model.train(epochs=walks, verbose=False)
        return NodeVectors([str(node) for node in model.wv.index_to_key], model.wv.vectors)

    peer(walks=1)  # compiles
    models = race(lambda: Node2Vec(walks=80, walk_length=40).fit(graph, context), peer, rounds=1)
    ours, theirs = (NodeClassification().evaluate(each, graph, context).values for each in models)
    print(ours, theirs)
    assert ours["micro_f1"] > theirs["micro_f1"] - 0.01
