"""Join pairs of words that keep together, as word2phrase does: `alan turing` -> `alan_turing`."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wordbench.corpus.cooccurrence import count_pairs
from wordbench.corpus.corpus import Corpus, Ids
from wordbench.corpus.writer import CorpusWriter

Keys = NDArray[np.uint64]
"""Two ids, the first in the high half."""

_DISCOUNT = 5  # so that rare words do not pair by chance
_MEMORY_MB = 256


def join_phrases(corpus: Corpus, threshold: float, folder: Path) -> None:
    """Write `corpus` again in `folder`. Its training split alone decides what is a phrase."""
    counts, words, found = corpus.counts.astype(np.float64), corpus.words(), []
    for firsts, seconds, together in count_pairs(
        corpus, len(words), np.ones(1), _MEMORY_MB, corpus.folder, ordered=True
    ):
        scores = (together - _DISCOUNT) * corpus.token_count / (counts[firsts] * counts[seconds])
        found.append(_keys(firsts, seconds)[scores > threshold])
    pairs = np.sort(np.concatenate(found))

    writer = CorpusWriter(folder)
    for name in corpus.splits:
        split = corpus.split(name)
        for label in split.labels() if split.splits[name]["labels"] else ():
            writer.label(name, label)
        writer.add(name, _joined(split.blocks(), pairs, len(words)))
    writer.finish_with(words + _spelt(pairs, words), corpus.tokenised)


def join_known(
    blocks: Iterable[Ids], words: list[str], known: Iterable[str]
) -> tuple[Iterator[Ids], list[str]]:
    """Join the pairs of `words` that a model knows as one. Returns the ids, and their words."""
    index = {word: number for number, word in enumerate(words)}
    halves = [
        (index[phrase[:at]], index[phrase[at + 1 :]])
        for phrase in known
        for at in (mark.start() for mark in re.finditer("_", phrase))
        if phrase[:at] in index and phrase[at + 1 :] in index
    ]
    pairs = np.sort(_keys(*np.array(halves, np.uint32).reshape(-1, 2).T))
    return _joined(blocks, pairs, len(words)), words + _spelt(pairs, words)


def _keys(firsts: NDArray[np.integer], seconds: NDArray[np.integer]) -> Keys:
    return np.asarray(firsts.astype(np.uint64) << np.uint64(32) | seconds.astype(np.uint64))


def _spelt(pairs: Keys, words: list[str]) -> list[str]:
    return [f"{words[pair >> 32]}_{words[pair & 0xFFFFFFFF]}" for pair in pairs.tolist()]


def _joined(blocks: Iterable[Ids], pairs: Keys, first_phrase: int) -> Iterator[Ids]:
    """Go from left to right, so that of two pairs that overlap, the first is joined."""
    pairs = np.append(pairs, ~np.uint64(0))
    waiting = np.empty(0, np.uint32)
    for block in blocks:
        ids = np.concatenate([waiting, block])
        keys = _keys(ids[:-1], ids[1:])
        places = pairs.searchsorted(keys)
        matches = np.flatnonzero((pairs[places] == keys) & (places < len(pairs) - 1))
        run_starts = np.maximum.accumulate(np.where(np.diff(matches, prepend=-2) > 1, matches, 0))
        joins = matches[(matches - run_starts) % 2 == 0]
        ids[joins] = first_phrase + places[joins]
        is_open = not len(joins) or joins[-1] < len(ids) - 2  # the last id may pair with the next
        ids = np.delete(ids, joins + 1)
        yield ids[: len(ids) - is_open]
        waiting = ids[len(ids) - is_open :]
    yield waiting
