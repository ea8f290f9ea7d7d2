"""The trainer `fasttext`."""

import numpy as np

from wordbench import Context, Corpus
from wordbench.vectors.options import FastTextTrainer
from wordbench.vectors.subwords import SubwordVectors
from wordbench_embeddings.word2vec import Pairwise


class FastText(FastTextTrainer, Pairwise):
    """Skip-gram in which a word is the mean of its own row and its character n-grams'."""

    name = "fasttext"

    def warm_up(self, data: Corpus, context: Context) -> None:
        from wordbench.vectors.hashing import ngram_buckets

        super().warm_up(data, context)
        ngram_buckets(["warm"], self.min_n, self.max_n, self.buckets)

    def fit(self, data: Corpus, context: Context) -> SubwordVectors:
        from wordbench.vectors.hashing import ngram_buckets
        from wordbench_embeddings.network import Network
        from wordbench_embeddings.window import Parts

        vocabulary = self.vocabulary(data)
        size = len(vocabulary)
        starts, buckets = ngram_buckets(vocabulary.words, self.min_n, self.max_n, self.buckets)
        used, rows = np.unique(buckets, return_inverse=True)  # the other buckets need no memory
        parts = Parts(starts, (rows + size).astype(np.int32))
        del buckets, rows
        network = Network(self, vocabulary.counts, context, parts)
        network.train(data.read, data.length)

        inputs = network.vectors
        for word in range(size):
            own = parts.rows[starts[word] : starts[word + 1]]
            inputs[word] = (inputs[word] + inputs[own].sum(axis=0)) / (1 + len(own))
        return SubwordVectors(
            vocabulary.words,
            inputs[:size],
            self.min_n,
            self.max_n,
            self.buckets,
            used,
            inputs[size:],
            output_vectors=network.output_vectors,
        )
