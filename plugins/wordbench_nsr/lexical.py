"""Features from word lists and corpora. Each function gives a value or a row a candidate."""

import functools
import math
import re
import statistics
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import Stemmer

import wordbench
from wordbench.files import build_once, plugins_cache
from wordbench.fingerprint import fingerprint
from wordbench.models import read_model
from wordbench.ngrams import Trigrams
from wordbench.ranking.data import Substitution, words_of
from wordbench.vectors.model import unit_rows

Items = Sequence[Substitution]

_STEMMER = Stemmer.Stemmer("english", 0)
_WINDOWS = ((1, 0), (0, 1), (2, 2))  # words before and after the candidate
_FAMILIES: dict[str, Callable[[list[float]], float]] = {
    "average": statistics.fmean,
    "max": max,
    "sum": sum,
    "min": min,
}


def _candidates(items: Items) -> Iterator[list[str]]:
    return (words_of(candidate) for item in items for candidate in item.candidates)


@functools.cache
def _values(name: str) -> dict[str, float]:
    return dict(wordbench.open_data(name).values)


@functools.cache
def _by_stem(name: str, family: str) -> dict[str, float]:
    members: dict[str, list[float]] = {}
    values = _values(name)
    for stem, value in zip(_STEMMER.stemWords(list(values)), values.values(), strict=True):
        members.setdefault(stem, []).append(value)
    return {stem: _FAMILIES[family](found) for stem, found in members.items()}


@functools.cache
def _made_of_simplewiki(what: str) -> Any:
    """Make a model once, for every seed and variant."""

    def make(folder: Any) -> None:
        if what == "trigrams":
            model = Trigrams.count(wordbench.open_data("simplewiki"))
        else:  # one thread, so that every machine gets the same vectors
            model = wordbench.train("skipgram", "simplewiki", threads=1, quiet=True)
        model.save(folder / "model.wb")

    folder = plugins_cache() / "nsr" / f"{what}-{fingerprint(__name__).digest[:16]}"
    return read_model(build_once(folder, make) / "model.wb")


def frequency(items: Items, family: str, weight: str, phrases: str) -> list[float]:
    """Web counts, mixed with those of the stem's family. A phrase counts as its rarest word.

    Otherwise it counts as if its words were independent, since only single words are listed.
    """
    counts, share = _values("freq-web1t"), float(weight)
    families = _by_stem("freq-web1t", family) if share else {}
    total = math.log10(sum(counts.values()))

    def logarithm(word: str) -> float:
        related = families.get(_STEMMER.stemWord(word), 0)
        return math.log10(1 + (1 - share) * counts.get(word, 0) + share * related)

    logs = ([logarithm(word) for word in words] for words in _candidates(items))
    if phrases == "rarest":
        return [min(each) for each in logs]
    return [max(sum(each) - total * (len(each) - 1), 0) for each in logs]


@functools.cache
def _corpus_counts(name: str) -> dict[str, int]:
    vocabulary = wordbench.open_data(name).vocabulary()
    return dict(zip(vocabulary.words, vocabulary.counts.tolist(), strict=True))


def simple_ratio(items: Items) -> list[float]:
    """How much more often Simple English Wikipedia uses a word than the ordinary one."""
    simple, normal = _corpus_counts("simplewiki"), _corpus_counts("enwiki-16m")
    return [
        min(math.log((simple.get(word, 0) + 5) / (normal.get(word, 0) + 5)) for word in words)
        for words in _candidates(items)
    ]


def ngram(items: Items) -> Any:
    """Log-probabilities of the candidate with its neighbours, under trigrams of simplewiki."""
    model = _made_of_simplewiki("trigrams")
    index = {word: number for number, word in enumerate(model.words)}
    triples: list[tuple[int, int, int]] = []
    cells, cell = [], 0
    for item in items:
        before, after = words_of(item.before[-200:]), words_of(item.after[:200])
        for candidate in item.candidates:
            for left, right in _WINDOWS:
                window = before[max(len(before) - left, 0) :] + words_of(candidate) + after[:right]
                ids = [-1, -1, *(index.get(word, model.unknown) for word in window if word)]
                triples += zip(ids, ids[1:], ids[2:], strict=False)
                cells += [cell] * (len(ids) - 2)
                cell += 1
    logs = np.log(model.chances(*np.array(triples).T))
    return np.bincount(cells, logs, cell).reshape(-1, len(_WINDOWS))


def word2vec(items: Items) -> list[float]:
    """The cosine of candidate and target, under skip-gram vectors of simplewiki."""
    model = _made_of_simplewiki("vectors")

    def vector(phrase: str) -> Any:
        known = [model[word] for word in words_of(phrase) if word in model]
        return unit_rows(np.sum([np.zeros(model.dim, np.float32), *known], axis=0)[None])[0]

    return [vector(each) @ vector(item.target) for item in items for each in item.candidates]


def _hardest(items: Items, name: str, unlisted: float) -> list[float]:
    """The rating of a phrase's hardest word. An unlisted word takes its easiest relative's."""
    listed, relatives = _values(name), _by_stem(name, "min")
    return [
        max(listed.get(word) or relatives.get(_STEMMER.stemWord(word), unlisted) for word in words)
        for words in _candidates(items)
    ]


def lexicon(items: Items) -> list[float]:
    return _hardest(items, "word-complexity-lexicon", unlisted=4)


def age(items: Items) -> list[float]:
    return _hardest(items, "aoa-kuperman", unlisted=13)


def subtitles(items: Items) -> list[float]:
    films = _values("subtlex-us")
    return [
        math.log10(1 + min(films.get(word, 0) for word in words)) for words in _candidates(items)
    ]


def wordfreq(items: Items) -> list[float]:
    from wordfreq import zipf_frequency

    return [zipf_frequency(each, "en") for item in items for each in item.candidates]


def length(items: Items) -> list[int]:
    return [len(each) for item in items for each in item.candidates]


def syllables(items: Items) -> list[int]:
    """Runs of vowels, without a silent e."""
    return [
        sum(max(len(re.findall("[aeiouy]+", re.sub("(?<=[^l])e$", "", word))), 1) for word in words)
        for words in _candidates(items)
    ]


def words(items: Items) -> list[float]:
    return [math.log(len(each)) for each in _candidates(items)]


def is_target(items: Items) -> list[bool]:
    def stems(phrase: str) -> Any:
        return _STEMMER.stemWords(words_of(phrase))

    return [stems(each) == stems(item.target) for item in items for each in item.candidates]
