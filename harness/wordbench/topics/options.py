"""Options that trainers of topic models share, and the vocabulary that they select."""

import re
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from wordbench.contracts import Trainer, option
from wordbench.corpus.alphabet import normalise
from wordbench.corpus.bags import Words
from wordbench.corpus.corpus import Corpus
from wordbench.errors import InputError
from wordbench.files import check_decoded, reading
from wordbench.topics.model import TopicModel
from wordbench.topics.stop_words import ENGLISH

_FEWEST_DOCUMENTS = 50  # with fewer, a word's share of them says little


class TopicTrainer(Trainer):
    """Makes a topic model from text or from bags of words."""

    takes = Corpus
    makes = TopicModel

    topics: int = option(20, "Number of topics", ge=1, le=65_535)
    iterations: int = option(200, "Sweeps over the corpus", ge=1)
    alpha: float = option(0.1, "Prior count of each topic in a document", ge=1e-8, le=1e6)
    beta: float = option(0.01, "Prior count of each word in a topic", ge=1e-8, le=1e6)
    learn_priors: bool = option(False, "Fit the priors to the data, starting from those given")
    min_count: int = option(5, "Rarer words are left out", ge=1)
    max_words: int = option(1_000_000, "At most this many of the commonest words are kept", ge=1)
    max_share: float = option(
        0.5, "Words in a larger share of a text's documents are left out", gt=0, le=1
    )
    stop_words: Literal["english"] | Path | None = Field(
        "english",
        union_mode="left_to_right",
        description="Left out of a text: english (function words and numbers), a file, or none",
    )

    def vocabulary(self, data: Corpus) -> tuple[list[str], Words]:
        """Return the words that are kept, and the new number of each of the corpus's, or -1."""
        words = data.vocabulary(self.min_count).words
        kept = np.ones(len(words), bool)
        if data.tokenised:  # bags of words come filtered
            listed, english = self._stop_list(), self.stop_words == "english"
            kept[:] = [not (w.lower() in listed or (english and w.isdecimal())) for w in words]
            if data.document_count >= _FEWEST_DOCUMENTS:
                kept &= data.document_counts[: len(words)] <= self.max_share * data.document_count
        chosen = np.flatnonzero(kept)[: self.max_words]
        if not len(chosen):
            raise InputError(
                "no word is left. Lower min_count, or set stop_words=none,max_share=1."
            )
        names = np.full(len(words), -1, np.int32)
        names[chosen] = np.arange(len(chosen))
        return [words[i] for i in chosen], names

    def check(self, data: Corpus) -> None:
        self.vocabulary(data)

    def _stop_list(self) -> frozenset[str]:
        if not isinstance(self.stop_words, Path):
            return ENGLISH if self.stop_words else frozenset()
        with reading(self.stop_words, "utf-8-sig") as file:
            text = check_decoded(file.read(), self.stop_words).decode()
        return frozenset(re.findall(r'[^\s,;|"]+', normalise(text, "words", lower=True)))
