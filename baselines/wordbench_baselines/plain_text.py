"""Write a corpus as the file of space-separated tokens that other libraries read fastest."""

import re
from pathlib import Path
from urllib.parse import quote, unquote

import numpy as np

from wordbench import Context, Corpus

_LONGEST_LINE = 1000  # as in word2vec.c; gensim drops the tail of a line that overfills its batch
_NEEDS_ESCAPE = re.compile(r"[\s%\0]")


def text_file(context: Context) -> Path:
    return context.scratch / "corpus.txt"


def write_text(corpus: Corpus, context: Context, documents: bool = False) -> None:
    """Write a line for each line, or for each document."""
    escaped = [_NEEDS_ESCAPE.sub(lambda found: quote(found[0]), word) for word in corpus.words()]
    words = np.array(escaped, object)
    with text_file(context).open("w", encoding="utf-8") as file:
        for document in corpus.documents() if documents else ():
            file.write(" ".join(words[document].tolist()) + "\n")
        for line in () if documents else corpus.lines():
            for start in range(0, len(line), _LONGEST_LINE):
                file.write(" ".join(words[line[start : start + _LONGEST_LINE]].tolist()) + "\n")


def original_words(escaped: list[str]) -> list[str]:
    return [unquote(word) if "%" in word else word for word in escaped]
