"""Word vectors by prediction, on one training core."""

from wordbench import hookimpl
from wordbench.hooks import Register


@hookimpl
def register_trainers(register: Register) -> None:
    from wordbench_embeddings.word2vec import Cbow, Skipgram

    register(Skipgram)
    register(Cbow)
