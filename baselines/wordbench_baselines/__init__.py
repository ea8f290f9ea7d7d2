"""Simple methods and other libraries' trainers, to compare with."""

from wordbench import hookimpl
from wordbench.hooks import Register


@hookimpl
def register_trainers(register: Register) -> None:
    from wordbench_baselines.gensim_vectors import GensimCbow, GensimSkipgram
    from wordbench_baselines.lda import GensimLda, SklearnLda, TomotopyLda
    from wordbench_baselines.rankers import Chance, Frequency, Length, Lexicon

    for trainer in (GensimSkipgram, GensimCbow, TomotopyLda, GensimLda, SklearnLda):
        register(trainer)
    for ranker in (Frequency, Lexicon, Length, Chance):
        register(ranker)
