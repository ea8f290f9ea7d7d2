"""The protocol of models that turn documents into vectors."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from wordbench.corpus.bags import Bags, corpus_bags
from wordbench.corpus.corpus import Corpus
from wordbench.corpus.datasets import TextDataset
from wordbench.corpus.layouts import as_document
from wordbench.errors import InputError
from wordbench.models import Model


@dataclass(eq=False, repr=False)
class DocumentEncoder(Model):
    kind = "document vectors"

    words: list[str]
    tokenised: dict[str, str] | None
    """As in the corpus that it was trained on, so that new text is cut in the same way."""

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def encode(self, bags: Bags, threads: int = 1) -> NDArray[np.float32]:
        """Return a row for each document. Its words are numbers in `words`."""
        raise NotImplementedError

    def encode_corpus(self, corpus: Corpus, threads: int = 1) -> Iterator[NDArray[np.float32]]:
        """Stream the rows of a corpus's documents, in blocks."""
        if not self._has_phrases or "phrases" in (corpus.tokenised or {}):
            return (self.encode(bags, threads) for bags in corpus_bags(corpus, self.index, 1 << 16))
        words = corpus.words()
        documents = (self._with_phrases([words[i] for i in each]) for each in corpus.documents())
        batches = iter(lambda: list(itertools.islice(documents, 256)), [])
        return (self.infer(batch, threads) for batch in batches)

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
            [
                self.index[word]
                for word in (next(cut) if isinstance(each, str) else each)
                if word in self.index
            ]
            for each in listed
        ]
        words = np.array([word for document in known for word in document], np.int32)
        return self.encode(Bags(words, np.cumsum([0, *map(len, known)])), threads)

    def _tokenise(self, texts: list[bytes]) -> list[list[str]]:
        with TemporaryDirectory() as folder:
            dataset = TextDataset.model_validate(self.text_options)
            dataset.write(Path(folder), [("train", "the text", texts)])
            corpus = Corpus.open(Path(folder))
            words = corpus.words()
            return [self._with_phrases([words[i] for i in each]) for each in corpus.documents()]

    @property
    def _has_phrases(self) -> bool:
        return "phrases" in (self.tokenised or {})

    def _with_phrases(self, tokens: list[str]) -> list[str]:
        """Join the pairs that the model knows as one word."""
        if not self._has_phrases:
            return tokens
        joined: list[str] = []
        for token in tokens:
            if joined and (phrase := f"{joined[-1]}_{token}") in self.index:
                joined[-1] = phrase
            else:
                joined.append(token)
        return joined
