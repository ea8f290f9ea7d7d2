"""Other libraries' LDA, given the same documents, vocabulary and priors.

Each holds the corpus in memory, so loading it is part of `fit`.
"""

from collections.abc import Iterator
from importlib import import_module
from typing import Any, ClassVar

import numpy as np

from wordbench import Context, Corpus, InputError, TopicModel, option
from wordbench.corpus.bags import Words, bags_of
from wordbench.errors import require
from wordbench.topics.model import DenseTopics
from wordbench.topics.options import TopicTrainer


class Peer(TopicTrainer):
    library: ClassVar[str]

    def warm_up(self, data: Corpus, context: Context) -> None:
        import_module(self.library)


class TomotopyLda(Peer):
    """tomotopy's collapsed Gibbs sampler. With learn_priors it learns alpha only."""

    name = "tomotopy-lda"
    library = "tomotopy"

    topics: int = option(20, "Number of topics", ge=1, le=32_767)

    def check(self, data: Corpus) -> None:
        require("tomotopy", extra="peers")
        super().check(data)

    def fit(self, data: Corpus, context: Context) -> TopicModel:
        import tomotopy

        words, names = self.vocabulary(data)
        model = tomotopy.LDAModel(k=self.topics, alpha=self.alpha, eta=self.beta, seed=context.seed)
        model.optim_interval = 10 if self.learn_priors else 0
        spelt = np.array(words, object)
        for document in _documents(data, names):
            model.add_doc(spelt[document].tolist())

        def report(model: Any, sweep: int, total: int) -> None:
            context.progress(sweep, total)
            if sweep:
                context.log("log_likelihood", sweep, model.ll_per_word)

        model.train(self.iterations, context.threads, callback_interval=10, callback=report)
        index = {word: row for row, word in enumerate(words)}
        rows = np.array([index[word] for word in model.used_vocabs])
        matrix = np.empty((self.topics, len(words)), np.float32)
        for topic in range(self.topics):
            matrix[topic, rows] = model.get_topic_word_dist(topic)
        return DenseTopics(words, data.tokenised, model.alpha, matrix.T)


class Variational(Peer):
    iterations: int = option(10, "Passes over the corpus", ge=1)

    def counts(self, data: Corpus) -> tuple[list[str], Any]:
        """Return the words, and a sparse matrix with a row for each document."""
        from scipy import sparse

        words, names = self.vocabulary(data)
        blocks = []
        for bags in bags_of(data.blocks(), names):
            cells = np.ones(len(bags.words)), (bags.documents, bags.words)
            blocks.append(sparse.csr_matrix(cells, (len(bags.starts) - 1, len(words))))
        return words, sparse.vstack(blocks, "csr")


class GensimLda(Variational):
    """gensim's online variational Bayes."""

    name = "gensim-lda"
    library = "gensim.models"

    def fit(self, data: Corpus, context: Context) -> TopicModel:
        from gensim.matutils import Sparse2Corpus
        from gensim.models import LdaModel, LdaMulticore

        words, counts = self.counts(data)
        arguments = {
            "corpus": Sparse2Corpus(counts, documents_columns=False),
            "id2word": dict(enumerate(words)),
            "num_topics": self.topics,
            "passes": self.iterations,
            "alpha": "auto" if self.learn_priors else self.alpha,
            "eta": "auto" if self.learn_priors else self.beta,
            "eval_every": None,
            "random_state": context.seed,
        }
        if context.threads > 1 and not self.learn_priors:  # LdaMulticore cannot learn alpha
            model = LdaMulticore(workers=context.threads, **arguments)
        else:
            model = LdaModel(**arguments)
        return DenseTopics(words, data.tokenised, model.alpha, model.get_topics().T)


class SklearnLda(Variational):
    """scikit-learn's batch variational Bayes."""

    name = "sklearn-lda"
    library = "sklearn.decomposition"

    def check(self, data: Corpus) -> None:
        if self.learn_priors or max(self.alpha, self.beta) > 1:
            raise InputError("scikit-learn takes no learn_priors, and no alpha or beta above 1.")
        super().check(data)

    def fit(self, data: Corpus, context: Context) -> TopicModel:
        from sklearn.decomposition import LatentDirichletAllocation

        words, counts = self.counts(data)
        model = LatentDirichletAllocation(
            self.topics,
            doc_topic_prior=self.alpha,
            topic_word_prior=self.beta,
            max_iter=self.iterations,
            n_jobs=context.threads,
            random_state=context.seed,
        ).fit(counts)
        alpha = np.full(self.topics, self.alpha)
        return DenseTopics(words, data.tokenised, alpha, model.components_.T)


def _documents(data: Corpus, names: Words) -> Iterator[Words]:
    return (each for bags in bags_of(data.blocks(), names) for each in bags.each() if len(each))
