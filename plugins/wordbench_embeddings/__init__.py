"""Word vectors by prediction, on one training core."""

from wordbench import hookimpl
from wordbench.hooks import Register


@hookimpl
def register_trainers(register: Register) -> None:
    from wordbench_embeddings.doc2vec import Doc2Vec
    from wordbench_embeddings.fasttext import FastText
    from wordbench_embeddings.node2vec import Node2Vec
    from wordbench_embeddings.word2vec import Cbow, Skipgram

    for trainer in (Skipgram, Cbow, FastText, Node2Vec, Doc2Vec):
        register(trainer)
