"""The kinds of data of lexical substitution."""

import hashlib
import re
import unicodedata
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import regex

from wordbench.contracts import Data
from wordbench.errors import InputError

_WORD = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*"


class Substitution(NamedTuple):
    """A word in a sentence, and what could stand in its place."""

    before: str
    target: str
    after: str
    candidates: list[str]

    @classmethod
    def find(cls, sentence: str, target: str, candidates: list[str], occurrence: int = 1) -> Self:
        pattern = r"\s+".join(map(re.escape, target.split()))
        found = list(re.finditer(rf"(?<!\w){pattern}(?!\w)", sentence, re.IGNORECASE))
        if not pattern or not 1 <= occurrence <= len(found):
            times = f"{occurrence} times" if found and pattern else "as a word"
            raise InputError(f"{target!r} does not occur {times} in the sentence.")
        start, end = found[occurrence - 1].span()
        return cls(
            sentence[:start].strip(), sentence[start:end], sentence[end:].strip(), candidates
        )

    @property
    def sentence_digest(self) -> str:
        """Equal for one sentence in any case, spacing or punctuation."""
        letters = re.sub(r"\W+", "", self.before + self.target + self.after).lower()
        return hashlib.sha256(letters.encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Rankings(Data):
    """Substitutions with people's ranks, where 1 is simplest. Candidates come in no order."""

    kind = "rankings"

    splits: dict[str, list[Any]]
    """For each split, rows of a substitution's four fields and then its ranks."""

    def for_training(self) -> Self:
        return type(self)({"train": self.splits["train"]})

    def substitutions(self, split: str = "train") -> list[Substitution]:
        return [Substitution(*row[:4]) for row in self.splits[split]]

    def ranks(self, split: str = "train") -> list[list[int]]:
        return [row[4] for row in self.splits[split]]


@dataclass(frozen=True)
class WordValues(Data):
    """A number for each lower-cased word, such as its count or its difficulty."""

    kind = "word values"

    values: dict[str, float]


def words_of(phrase: str) -> list[str]:
    spelt = unicodedata.normalize("NFC", phrase.lower().replace("’", "'"))
    return regex.findall(rf"{_WORD}(?:'{_WORD})*", spelt) or [phrase]
