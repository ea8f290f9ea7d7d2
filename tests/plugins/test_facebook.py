import platform

import numpy as np
import pytest

from wordbench import DivergenceError
from wordbench_baselines.facebook import FacebookFastText

pytest.importorskip("fasttext")


@pytest.fixture
def train(prepared, context):
    corpus = prepared("the cat sat on the mat\n" * 100)

    def train(**options):
        trainer = FacebookFastText(dim=10, buckets=1000, epochs=1, sample=0, **options)
        trainer.warm_up(corpus, context)
        return trainer.fit(corpus, context)

    return train


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="it tests glibc's allocator")
def test_memory_that_was_used_before_does_not_reach_the_model(train):
    blocks = [np.full(12_000, 7, np.float32) for _ in range(400)]
    del blocks[::2]  # holes that fit the matrix
    untouched = (train().ngram_vectors == 0).all(axis=1)
    assert untouched[100:].mean() > 0.9  # one thread initialises the first tenth


def test_divergence_names_the_rate(train):
    with pytest.raises(DivergenceError, match="Lower rate"):
        train(rate=1e6)
