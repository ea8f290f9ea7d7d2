"""What each character does in each way of tokenising, and how words are then normalised."""

import functools
import unicodedata
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from wordbench.corpus.corpus import WORD_SEPARATOR

Tokens = Literal["words", "ascii", "spaces", "given"]

DOCUMENT_SEPARATOR = "\x1e"
"""Readers put it after each document."""

LETTER, MARK, JOINER, ALONE, SPACE, ENDS_LINE, ENDS_DOCUMENT = range(7)
"""A mark continues a word, a joiner stands between two letters, and some letters stand alone."""

_CODE_POINTS = 0x110000
_ASSIGNED = 0x40000  # the planes above hold no letters
_RULES: dict[str, list[tuple[int, str]]] = {
    "words": [
        (LETTER, r"[\p{L}\p{N}]+"),
        (MARK, r"\p{M}+"),
        (JOINER, "['’_\u00ad\u200c\u200d\u05f4]"),
        (ALONE, r"[\p{Ideographic}\p{Hiragana}--\p{M}]+"),
    ],
    "ascii": [(LETTER, "[A-Za-z]+")],
    "spaces": [(SPACE, "[\0 \t\r\v\f]")],
    "given": [],
}


@functools.cache
def character_roles(tokens: Tokens) -> NDArray[np.uint8]:
    """Return the role of every code point."""
    import regex

    roles = np.full(_CODE_POINTS, LETTER if tokens in ("spaces", "given") else SPACE, np.uint8)
    points = np.arange(_ASSIGNED if tokens == "words" else 128, dtype="<u4")
    every_character = points.tobytes().decode("utf-32-le", "surrogatepass")
    for role, pattern in _RULES[tokens]:
        for run in regex.finditer(pattern, every_character, regex.VERSION1):
            roles[run.start() : run.end()] = role
    if tokens != "given":
        roles[ord("\n")] = ENDS_LINE
    roles[ord(WORD_SEPARATOR)] = SPACE
    roles[ord(DOCUMENT_SEPARATOR)] = ENDS_DOCUMENT
    return roles


def normalise(words: str, tokens: Tokens, lower: bool) -> str:
    """Merge the spellings of a word: its cases, apostrophes and ways to write an accent."""
    if lower:
        words = words.lower()
    if tokens == "words":
        words = unicodedata.normalize("NFC", words.replace("’", "'").replace("\u00ad", ""))
    return words
