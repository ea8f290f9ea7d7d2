"""Word vectors seen as a model of p(word | context), and how far they are from the ideal one."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wordbench.corpus.corpus import LINE_END, Corpus
from wordbench.vectors.model import WordVectors

Loss = Literal["l1", "l2", "cross-entropy"]
Integers = NDArray[np.int64]
Shares = NDArray[np.float64]

_PAIRS_AT_ONCE = 1 << 14


def optimum(loss: Loss, share: Shares, pressure: ArrayLike) -> Shares:
    """Return the best output for a word that follows its context in `share` of the cases.

    `pressure` is the weight with which the word is a negative of any other example:
    amplify * negatives * its chance to be drawn, or 1 for the full gradient.
    """
    against = np.multiply(pressure, 1 - share)
    return (share > against).astype(float) if loss == "l1" else share / (share + against)


class Tally(NamedTuple):
    """The distinct examples, how often each occurs, and its share of its context's cases."""

    contexts: Integers
    targets: Integers
    counts: Integers
    shares: Shares


@dataclass(frozen=True)
class Examples:
    """Words and what predicts them: one neighbour, or all of a window, padded with -1."""

    words: list[str]
    contexts: Integers
    targets: Integers

    @classmethod
    def of(cls, corpus: Corpus, tokens: int, min_count: int, window: int, whole: bool) -> Self:
        """Read the first `tokens` words. Rare ones drop out before windows are formed."""
        blocks, read = [], 0
        for block in corpus.blocks():
            blocks.append(block)
            if (read := read + int(np.count_nonzero(block < LINE_END))) >= tokens:
                break
        ids = np.concatenate(blocks)
        lines, ids = np.cumsum(ids >= LINE_END)[ids < LINE_END], ids[ids < LINE_END]
        seen, places, counts = np.unique(ids[:tokens], return_inverse=True, return_counts=True)
        common = counts >= min_count
        lines, centres = lines[:tokens][common[places]], (np.cumsum(common) - 1)[places]
        centres = centres[common[places]]

        beside = np.arange(len(centres))[:, None] + np.r_[-window:0, 1 : window + 1]
        within = beside.clip(0, len(centres) - 1)
        is_near = (beside == within) & (lines[within] == lines[:, None])
        contexts = np.sort(np.where(is_near, centres[within], -1), axis=1)
        if not whole:
            contexts, centres = contexts.reshape(-1, 1), centres.repeat(2 * window)
        names, used = corpus.words(int(seen[-1]) + 1), contexts[:, -1] >= 0
        return cls([names[each] for each in seen[common]], contexts[used], centres[used])

    @cached_property
    def tally(self) -> Tally:
        contexts, kinds = np.unique(self.contexts, axis=0, return_inverse=True)
        pairs, counts = np.unique(kinds * len(self.words) + self.targets, return_counts=True)
        of_pairs, targets = np.divmod(pairs, len(self.words))
        return Tally(contexts[of_pairs], targets, counts, counts / np.bincount(kinds)[of_pairs])


@dataclass(eq=False, repr=False)
class ConditionalVectors(WordVectors):
    """Its output for a word is the sigmoid of that word's output vector times the mean context."""

    kind = "conditional vectors"

    read_as: tuple[int, int, int, bool]
    """The arguments with which `Examples.of` gives the examples that it learnt."""
    loss: Loss
    pressures: Shares
    """For each word: see `optimum`."""

    def outputs(self, contexts: Integers, targets: Integers) -> Shares:
        from scipy.special import expit

        assert self.output_vectors is not None
        scores = np.empty(len(targets))
        for start in range(0, len(targets), _PAIRS_AT_ONCE):
            part = slice(start, start + _PAIRS_AT_ONCE)
            rows, present = self.vectors[contexts[part]], contexts[part] >= 0
            each = np.einsum("ijk,ik->ij", rows, self.output_vectors[targets[part]])
            scores[part] = each.mean(axis=1, where=present)
        return np.asarray(expit(scores))

    def distances(self, examples: Examples) -> dict[str, float]:
        """Return the mean absolute distances, over the examples, from the two ideals."""
        contexts, targets, counts, shares = examples.tally
        outputs, best = self.outputs(contexts, targets), self.pressures[targets]
        ideals = {"from_empirical": shares, "from_optimum": optimum(self.loss, shares, best)}
        return {
            name: float(np.average(np.abs(outputs - ideal), weights=counts))
            for name, ideal in ideals.items()
        }
