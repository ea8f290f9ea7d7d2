import time

import numpy as np
import pytest
from gensim.models import KeyedVectors
from threadpoolctl import threadpool_limits

import wordbench
from wordbench_datasets.analogies import Google
from wordbench_embeddings.word2vec import Skipgram


@pytest.fixture
def vector_file(mirror, tmp_path):
    wordbench.train("skipgram", "enwiki-16m", threads=2, quiet=True).save(tmp_path / "model.vec")
    return tmp_path / "model.vec"


def test_analogy(race, vector_file):
    model, peer = wordbench.load(vector_file), KeyedVectors.load_word2vec_format(vector_file)
    with threadpool_limits(2):
        ours, theirs = race(
            lambda: wordbench.evaluate(model, "analogy", threads=2),
            lambda: peer.evaluate_word_analogies(Google.sources[0]),
            rounds=3,
        )
    assert ours.query("metric == 'accuracy'").value.item() == pytest.approx(theirs[0], abs=1e-4)


def test_loading_text(race, vector_file):
    ours, theirs = race(
        lambda: wordbench.load(vector_file), lambda: KeyedVectors.load_word2vec_format(vector_file)
    )
    assert np.array_equal(ours.vectors, theirs.vectors)


def test_amplify(benchmark, mirror, context):
    """Short rounds in the order ABBA, as going first or second moves the time by more than 3%."""
    corpus, ratios = wordbench.open_data("enwiki-16m[max_documents=300]"), []

    def seconds(amplify):
        started = time.perf_counter()
        Skipgram(epochs=2, amplify=amplify).fit(corpus, context)
        return time.perf_counter() - started

    def one_round():
        first, second, third, fourth = map(seconds, (1, 3, 3, 1))
        ratios.append((second + third) / (first + fourth))

    seconds(1)  # compiles
    benchmark.pedantic(one_round, rounds=12)
    benchmark.extra_info["amplified_over_plain"] = np.median(ratios)
    print(benchmark.name, benchmark.extra_info)
