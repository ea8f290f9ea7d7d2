"""Write a corpus as the file of space-separated tokens that other libraries read fastest."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, unquote

import numpy as np

from wordbench import Context, Corpus
from wordbench.corpus.corpus import Ids

_LONGEST_LINE = 1000  # as in word2vec.c; gensim drops the tail of a line that overfills its batch
_NEEDS_ESCAPE = re.compile(r"[\s%\0]")


def text_file(context: Context) -> Path:
    return context.scratch / "corpus.txt"


def write_text(corpus: Corpus, context: Context, documents: bool = False) -> None:
    """Write a line for each line, or for each document."""
    escaped = [_NEEDS_ESCAPE.sub(lambda found: quote(found[0]), word) for word in corpus.words()]
    words = np.array(escaped, object)
    with text_file(context).open("w", encoding="utf-8") as file:
        for ids in corpus.documents() if documents else _short_lines(corpus):
            file.write(" ".join(words[ids].tolist()) + "\n")


def _short_lines(corpus: Corpus) -> Iterator[Ids]:
    for line in corpus.lines():
        for start in range(0, len(line), _LONGEST_LINE):
            yield line[start : start + _LONGEST_LINE]


def original_words(escaped: list[str]) -> list[str]:
    return [unquote(word) if "%" in word else word for word in escaped]
