"""The trainers `skipgram` and `cbow`."""

from typing import Any, ClassVar

from pydantic import model_validator

from wordbench import Context, Corpus, WordVectors, option
from wordbench.soundness import has_negatives_to_amplify
from wordbench.vectors.options import CBOW_RATE, Predicting, Word2VecTrainer


class Amplified(Predicting):
    """Trains on the shared core."""

    averages_context: ClassVar[bool] = False

    amplify: float = option(1, "Weight of the negative terms; 1 is plain word2vec", gt=0, le=1e4)
    _has_negatives = model_validator(mode="after")(has_negatives_to_amplify)

    @property
    def shares_negatives(self) -> bool:
        return True

    @property
    def reach(self) -> int:
        """How far from a word the other words that predict it can be."""
        return self.window

    def warm_up(self, data: Any, context: Context) -> None:
        from wordbench_embeddings.network import warm_up

        warm_up(self)


class Pairwise(Amplified):
    """Each word of a window predicts the centre by itself."""

    shared_negatives: bool = option(True, "One draw serves a window; false draws for each pair")

    @property
    def shares_negatives(self) -> bool:
        return self.shared_negatives


class Word2Vec(Word2VecTrainer, Amplified):
    def fit(self, data: Corpus, context: Context) -> WordVectors:
        from wordbench_embeddings.network import Network

        vocabulary = self.vocabulary(data)
        network = Network(self, vocabulary.counts, context)
        network.train(data.read, data.length)
        return WordVectors(vocabulary.words, network.vectors, output_vectors=network.output_vectors)


class Skipgram(Word2Vec, Pairwise):
    """Skip-gram with amplified negative sampling: each context word predicts the centre."""

    name = "skipgram"


class Cbow(Word2Vec):
    """Continuous bag of words: the mean of the context predicts the centre."""

    name = "cbow"
    averages_context = True

    rate: float = option(CBOW_RATE, "First learning rate; it falls in a line to nearly 0", gt=0)
