"""gensim's word2vec, given the same tokens and settings through its fastest path."""

from importlib import import_module
from typing import Any, ClassVar

import numpy as np

from wordbench import Context, Corpus, WordVectors, option
from wordbench.soundness import check_sound
from wordbench.vectors.options import CBOW_RATE, FastTextTrainer, Word2VecTrainer
from wordbench.vectors.subwords import SubwordVectors
from wordbench_baselines.plain_text import original_words, text_file, write_text


class Gensim(Word2VecTrainer):
    def warm_up(self, data: Corpus, context: Context) -> None:
        import_module("gensim.models")
        write_text(data, context)

    def check_result(self, model: Any) -> None:
        for weights in (model.wv.vectors, model.syn1neg if self.negative else model.syn1):
            check_sound(weights, None, rate=self.rate)

    def arguments(self, context: Context) -> dict[str, Any]:
        return {
            "corpus_file": str(text_file(context)),
            "vector_size": self.dim,
            "window": self.window,
            "min_count": self.min_count,
            "max_final_vocab": self.max_words,
            "epochs": self.epochs,
            "alpha": self.rate,
            "sample": self.sample,
            "negative": self.negative,
            "ns_exponent": self.noise_power,
            "hs": int(self.hs),
            "workers": context.threads,
            "seed": context.seed,
        }


class GensimWord2Vec(Gensim):
    skipgram: ClassVar[bool]

    def fit(self, data: Corpus, context: Context) -> WordVectors:
        from gensim.models import Word2Vec

        callbacks = [epoch_progress(context, self.epochs)]
        model = Word2Vec(sg=int(self.skipgram), callbacks=callbacks, **self.arguments(context))
        self.check_result(model)
        outputs = model.syn1neg if self.negative else None
        words = original_words(model.wv.index_to_key)
        return WordVectors(words, model.wv.vectors, output_vectors=outputs)


class GensimSkipgram(GensimWord2Vec):
    """gensim's skip-gram."""

    name = "gensim-skipgram"
    skipgram = True


class GensimCbow(GensimWord2Vec):
    """gensim's continuous bag of words, at word2vec's own rate."""

    name = "gensim-cbow"
    skipgram = False

    rate: float = option(CBOW_RATE, "First learning rate; it falls in a line to nearly 0", gt=0)


class GensimFastText(FastTextTrainer, Gensim):
    """gensim's fastText skip-gram."""

    name = "gensim-fasttext"

    def fit(self, data: Corpus, context: Context) -> WordVectors:
        from gensim.models import FastText

        model = FastText(
            sg=1,
            min_n=self.min_n,
            max_n=self.max_n,
            bucket=self.buckets,
            callbacks=[epoch_progress(context, self.epochs)],
            **self.arguments(context),
        )
        self.check_result(model)
        words, sizes = original_words(model.wv.index_to_key), (self.min_n, self.max_n, self.buckets)
        return SubwordVectors(
            words, model.wv.vectors, *sizes, np.arange(self.buckets), model.wv.vectors_ngrams
        )


def epoch_progress(context: Context, epochs: int) -> Any:
    from gensim.models.callbacks import CallbackAny2Vec

    finished = iter(range(1, epochs + 1))
    callback = CallbackAny2Vec()
    callback.on_epoch_end = lambda model: context.progress(next(finished), epochs)
    return callback
