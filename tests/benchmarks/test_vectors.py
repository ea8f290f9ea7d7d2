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


def test_amplify(race, mirror, context):
    """Many short rounds on one thread, as the difference looked for is smaller than the noise."""
    corpus = wordbench.open_data("enwiki-16m[max_documents=300]")
    ours, plain = race(
        lambda: Skipgram(epochs=2, amplify=3).fit(corpus, context),
        lambda: Skipgram(epochs=2).fit(corpus, context),
        rounds=51,
    )
    assert not np.allclose(ours.vectors, plain.vectors)
