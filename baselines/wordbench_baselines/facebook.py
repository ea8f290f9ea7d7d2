"""Facebook's own fastText, given the same tokens and settings."""

from importlib import import_module
from pathlib import Path
from typing import Self

import numpy as np

from wordbench import Context, Corpus, InputError
from wordbench.errors import require
from wordbench.vectors.options import FastTextTrainer
from wordbench.vectors.subwords import SubwordVectors
from wordbench_baselines.plain_text import original_words, text_file, write_text


class FacebookFastText(FastTextTrainer):
    """Facebook's fastText skip-gram. It needs the extra `facebook`."""

    name = "facebook-fasttext"

    @classmethod
    def example(cls, folder: Path) -> Self:
        # It leaves most of its matrix unset, and only a large block of memory starts as zeros.
        return cls(buckets=500_000)

    def check(self, data: Corpus) -> None:
        require("fasttext", extra="facebook")
        super().check(data)
        if self.noise_power != 0.5 or (self.hs and self.negative):
            raise InputError(
                "Facebook's trainer takes no other noise_power, nor hs with negatives."
            )
        if len(data.vocabulary(self.min_count)) > self.max_words:
            raise InputError("Facebook's trainer has no max_words. Raise min_count instead.")

    def warm_up(self, data: Corpus, context: Context) -> None:
        import_module("fasttext")
        write_text(data, context)

    def fit(self, data: Corpus, context: Context) -> SubwordVectors:
        import fasttext

        model = fasttext.train_unsupervised(
            str(text_file(context)),
            model="skipgram",
            dim=self.dim,
            ws=self.window,
            minCount=self.min_count,
            epoch=self.epochs,
            lr=self.rate,
            t=self.sample or 1,
            loss="hs" if self.hs else "ns",
            neg=self.negative,
            minn=self.min_n,
            maxn=self.max_n,
            bucket=self.buckets,
            thread=context.threads,
            verbose=0,
        )
        words = [word for word in model.words if word != "</s>"]
        vectors = np.array([model.get_word_vector(word) for word in words])
        ngrams = np.asarray(model.f.getInputMatrix())[len(model.words) :]
        sizes = self.min_n, self.max_n, self.buckets
        result = SubwordVectors(
            original_words(words), vectors, *sizes, np.arange(self.buckets), ngrams
        )
        vars(result)["_owner"] = (
            model  # `ngrams` is a view of its memory, which a copy would double
        )
        return result
