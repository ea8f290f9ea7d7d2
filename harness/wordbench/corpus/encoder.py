"""The protocol of models that turn documents into vectors."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from wordbench.corpus.bags import Bags, Words, bags_of, renaming
from wordbench.corpus.corpus import BLOCK, Corpus, Ids
from wordbench.corpus.datasets import TextDataset
from wordbench.corpus.layouts import as_document
from wordbench.errors import InputError
from wordbench.models import Model

_IDS_AT_ONCE = 1 << 16


@dataclass(eq=False, repr=False)
class DocumentEncoder(Model):
    kind = "document vectors"

    words: list[str]
    tokenised: dict[str, str] | None
    """As in the corpus that it was trained on, so that new text is cut in the same way."""

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    @cached_property
    def _phrases(self) -> list[str]:
        return [word for word in self.words if "_" in word]

    def encode(self, bags: Bags, threads: int = 1) -> NDArray[np.float32]:
        """Return a row for each document. Its words are numbers in `words`."""
        raise NotImplementedError

    def encode_corpus(
        self, corpus: Corpus, threads: int = 1, chosen: NDArray[np.bool_] | None = None
    ) -> Iterator[NDArray[np.float32]]:
        """Stream the rows of a corpus's documents, or of those that are `chosen`, in blocks."""
        for bags in self.bags(corpus, size=_IDS_AT_ONCE):
            if chosen is None:
                yield self.encode(bags, threads)
                continue
            here, chosen = np.split(chosen, [len(bags.starts) - 1])
            if here.any():
                yield self.encode(bags.of(here), threads)

    def bags(
        self, corpus: Corpus, index: Mapping[str, int] | None = None, size: int = BLOCK
    ) -> Iterator[Bags]:
        """Stream a corpus's documents, numbered by `index` or else as the model's own words."""
        blocks, words = self.phrased(corpus, size)
        return bags_of(blocks, renaming(words, self.index if index is None else index))

    def phrased(self, corpus: Corpus, size: int = BLOCK) -> tuple[Iterator[Ids], list[str]]:
        """Return a corpus's ids and their words, with the phrases that the model knows joined."""
        blocks, words = corpus.blocks(size), corpus.words()
        lacks_phrases = corpus.tokenised and "phrases" not in corpus.tokenised
        if lacks_phrases and "phrases" in (self.tokenised or {}):
            from wordbench.corpus.phrases import join_known

            return join_known(blocks, words, self._phrases)
        return blocks, words

    @property
    def text_options(self) -> dict[str, str]:
        """The data options with which to read new text."""
        options = self.tokenised or {"tokens": "words", "case": "lower"}
        options = {key: options[key] for key in ("tokens", "case")}
        return options | {"tokens": "spaces"} if options["tokens"] == "given" else options

    def infer(
        self, documents: Iterable[str | Sequence[str]], threads: int = 1
    ) -> NDArray[np.float32]:
        """Return a row for each document, given as text or as a list of tokens."""
        if isinstance(documents, str):
            raise InputError("infer takes a list of documents. For one text, pass [text].")
        listed = list(documents)
        for number, each in enumerate(listed, 1):
            if not isinstance(each, Iterable):
                raise InputError(f"Document {number} is {each!r}, not text or a list of tokens.")
        texts = [as_document(each) for each in listed if isinstance(each, str)]
        cut = iter(self._tokenise(texts) if texts else ())
        known = [
            next(cut)
            if isinstance(each, str)
            else np.array([self.index[word] for word in each if word in self.index], np.int32)
            for each in listed
        ]
        words = np.concatenate([np.empty(0, np.int32), *known])
        return self.encode(Bags(words, np.cumsum([0, *map(len, known)])), threads)

    def _tokenise(self, texts: list[bytes]) -> list[Words]:
        with TemporaryDirectory() as folder:
            dataset = TextDataset.model_validate(self.text_options)
            dataset.write(Path(folder), [("train", "the text", texts)])
            return [each for bags in self.bags(Corpus.open(Path(folder))) for each in bags.each()]
