"""Paragraph vectors (Le and Mikolov, 2014)."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from wordbench import Context, Corpus, DocumentEncoder
from wordbench.corpus.bags import Bags
from wordbench.corpus.corpus import DOCUMENT_END
from wordbench.vectors.model import Matrix
from wordbench.vectors.options import Doc2VecTrainer
from wordbench_embeddings.word2vec import Amplified

if TYPE_CHECKING:
    from wordbench_embeddings.network import Network


class Doc2Vec(Doc2VecTrainer, Amplified):
    """A vector for each document, learnt by predicting its words."""

    name = "doc2vec"
    averages_context = True

    @property
    def reach(self) -> int:
        return self.window if self.context else 0

    def fit(self, data: Corpus, context: Context) -> "ParagraphVectors":
        from wordbench_embeddings.network import Network

        vocabulary = self.vocabulary(data)
        network = Network(self, vocabulary.counts, context, documents=data.document_count)
        network.train(data.read, data.length)
        weights = network.vectors, network.all_outputs, network.document_vectors
        options = self.model_dump()
        return ParagraphVectors(
            vocabulary.words, data.tokenised, options, vocabulary.counts, *weights
        )


@dataclass(eq=False, repr=False)
class ParagraphVectors(DocumentEncoder):
    options: dict[str, Any]
    counts: NDArray[np.int64]
    inputs: Matrix
    outputs: Matrix
    document_vectors: Matrix
    """Of the training documents, in their order."""
    _network: "Network | None" = field(default=None, init=False)

    def encode(self, bags: Bags, threads: int = 1) -> Matrix:
        """Train new vectors against the frozen model. An empty document gets zeros."""
        ids = np.insert(bags.words.astype(np.uint32), bags.starts[1:], DOCUMENT_END)
        network = self._frozen(threads).for_documents(len(bags.starts) - 1)
        if len(ids):
            network.train(lambda start, count: ids[start : start + count], len(ids))
        return network.document_vectors

    def _frozen(self, threads: int) -> "Network":
        """Building the network costs far more than a document does, so the last one is kept."""
        from wordbench_embeddings.network import Network

        if self._network is None or self._network.context.threads != threads:
            context = Context(0, threads, Path(), Path())
            network = Network(Doc2Vec(**self.options), self.counts, context)
            network.freeze(self.inputs, self.outputs)
            self._network = network
        return self._network
