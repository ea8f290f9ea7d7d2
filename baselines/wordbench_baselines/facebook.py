"""Facebook's own fastText, given the same tokens and settings."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import numpy as np

from wordbench import Context, Corpus, InputError
from wordbench.errors import require
from wordbench.soundness import check_sound, divergence
from wordbench.vectors.options import FastTextTrainer
from wordbench.vectors.subwords import SubwordVectors
from wordbench_baselines.plain_text import original_words, text_file, write_text

_M_PERTURB = -6
_LARGE = 1 << 27


class FacebookFastText(FastTextTrainer):
    """Facebook's fastText skip-gram. It needs the extra `facebook`."""

    name = "facebook-fasttext"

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
        try:
            with _zeroed_memory(4 * self.buckets * self.dim):
                model = self._train(context)
        except RuntimeError as error:
            if "NaN" not in str(error):
                raise
            raise divergence(None, rate=self.rate) from None
        words = [word for word in model.words if word != "</s>"]
        vectors = np.array([model.get_word_vector(word) for word in words])
        check_sound(vectors, None, rate=self.rate)
        ngrams = np.asarray(model.f.getInputMatrix())[len(model.words) :]
        sizes = self.min_n, self.max_n, self.buckets
        result = SubwordVectors(
            original_words(words), vectors, *sizes, np.arange(self.buckets), ngrams
        )
        vars(result)["_owner"] = model  # `ngrams` is a view of its memory, and not a second copy
        return result

    def _train(self, context: Context) -> Any:
        import fasttext

        return fasttext.train_unsupervised(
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


@contextmanager
def _zeroed_memory(size: int) -> Iterator[None]:
    """Have glibc give zeros for a matrix of `size` bytes, rather than memory that was used before.

    Each of fastText's threads initialises a tenth of its matrix, and the rest stays as it came.
    A large matrix is not filled, since that would charge the peer for pages that it never uses.
    """
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    libc = ctypes.CDLL(None)
    libc.malloc_trim(0)  # free pages come back as zeros
    libc.mallopt(_M_PERTURB, 0xFF if size < _LARGE else 0)  # new blocks get this byte's complement
    try:
        yield
    finally:
        libc.mallopt(_M_PERTURB, 0)
