"""The kinds of data on which word vectors are scored."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from wordbench.contracts import Data

Question = tuple[str, Sequence[str], Sequence[str]]
"""A section, the words a, b and c, and the answers that are accepted."""


@dataclass(frozen=True)
class WordPairs(Data):
    """Pairs of words, each with a rating of how alike they are."""

    kind = "word pairs"

    firsts: list[str]
    seconds: list[str]
    ratings: list[float]


@dataclass(frozen=True)
class Analogies(Data):
    """Questions of the form "a is to b as c is to what?". The arrays index `words`."""

    kind = "analogies"

    words: list[str]
    prompts: NDArray[np.int64]
    answers: NDArray[np.int64]
    answer_starts: NDArray[np.int64]
    """Question i accepts `answers[answer_starts[i] : answer_starts[i + 1]]`."""
    section_names: list[str]
    sections: NDArray[np.int64]

    @classmethod
    def of(cls, questions: Iterable[Question]) -> Self:
        words: dict[str, int] = {}
        names: dict[str, int] = {}
        prompts, answers, starts, sections = [], [], [0], []
        for section, prompt, accepted in questions:
            sections.append(names.setdefault(section, len(names)))
            prompts.append([words.setdefault(word, len(words)) for word in prompt])
            answers += [words.setdefault(word, len(words)) for word in accepted]
            starts.append(len(answers))
        arrays = [np.array(each, np.int64) for each in (prompts, answers, starts, sections)]
        return cls(list(words), arrays[0], arrays[1], arrays[2], list(names), arrays[3])


@dataclass(frozen=True)
class Labelled(Data):
    """Words or phrases, each with the name of its bucket."""

    kind = "labelled words or phrases"

    texts: list[str]
    labels: list[str]
