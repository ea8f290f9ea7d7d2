"""Simple methods and other libraries' trainers, to compare with."""

from wordbench import hookimpl
from wordbench.hooks import Register


@hookimpl
def register_trainers(register: Register) -> None:
    from wordbench_baselines.counting import Glove, PpmiSvd
    from wordbench_baselines.facebook import FacebookFastText
    from wordbench_baselines.gensim_documents import GensimDoc2Vec
    from wordbench_baselines.gensim_vectors import GensimCbow, GensimFastText, GensimSkipgram
    from wordbench_baselines.language import Trigram, Unigram
    from wordbench_baselines.lda import GensimLda, SklearnLda, TomotopyLda
    from wordbench_baselines.outside import Pretrained, TransformerVectors
    from wordbench_baselines.rankers import Chance, Frequency, Length, Lexicon

    for own in (Glove, PpmiSvd, Pretrained, TransformerVectors, Unigram, Trigram):
        register(own)
    for peer in (GensimSkipgram, GensimCbow, GensimFastText, FacebookFastText, GensimDoc2Vec):
        register(peer)
    for trainer in (TomotopyLda, GensimLda, SklearnLda):
        register(trainer)
    for ranker in (Frequency, Lexicon, Length, Chance):
        register(ranker)
