"""A Markov chain over the topics of a corpus's tokens, run by any number of threads.

Each thread owns a shard of the words. A block's documents are cut into as many groups, and in each
round a thread samples its words in a group that no other has. So no row or document is shared, and
counts stay exact without locks. Only the topics' totals lag, by one round at most.
"""

import functools
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma, gammaln

from wordbench.kernels import run_threads
from wordbench_topics import passes
from wordbench_topics.counts import WordCounts
from wordbench_topics.sampler import Doubles, new_sampler, resample
from wordbench_topics.tokens import Block, Tokens

_SMALLEST_PRIOR = 1e-8


def groups(block: Block, count: int) -> list[int]:
    """Return the edges that cut a block's documents into groups of about as many tokens."""
    edges = block.starts.searchsorted(np.linspace(0, len(block.words), count + 1))
    return [int(edge) for edge in edges]


def in_parallel(work: Callable[[int], object], threads: int) -> None:
    run_threads(lambda thread, part: work(part), range(threads), threads)


class Chain:
    def __init__(self, tokens: Tokens, counts: WordCounts, alpha: Doubles, beta: float) -> None:
        """Count the topics that `tokens` have now into the empty `counts`."""
        self.tokens, self.counts, self.alpha, self.beta = tokens, counts, alpha, beta
        self.threads, self.words = len(counts.shards), len(counts.places)
        self.totals = np.zeros(len(alpha), np.int64)
        for block in tokens.blocks():
            self.totals += np.bincount(block.topics, minlength=len(alpha))
            in_parallel(functools.partial(self._count, block), self.threads)
            counts.tidy(only_if_wasteful=True)
        counts.tidy()

    def sweep(self, random: np.random.Generator) -> None:
        smoothing = self.words * self.beta
        for block in self.tokens.blocks(write=True):
            edges = groups(block, self.threads)
            for round in range(self.threads):
                before = self.totals.astype(np.float64) + smoothing
                seeds = random.integers(2**64, size=self.threads, dtype=np.uint64)
                after = np.empty((self.threads, len(before)))
                work = functools.partial(self._resample, block, edges, round, seeds, before, after)
                in_parallel(work, self.threads)
                self.totals += np.rint(after - before).sum(axis=0).astype(np.int64)
            self.counts.tidy(only_if_wasteful=True)
        self.counts.tidy()

    def assess(self, learn_priors: bool = False) -> float:
        """Return log p(words, topics) for each token. Priors take a step of Minka's fixed point."""
        work = np.array([[self.alpha, np.zeros_like(self.alpha)]] * self.threads)
        terms = np.zeros((self.threads, 2))
        for block in self.tokens.blocks():
            in_parallel(functools.partial(self._document_terms, block, work, terms), self.threads)
        of_topics, lower = terms.sum(axis=0)
        beta, smoothing, tokens = self.beta, self.words * self.beta, int(self.totals.sum())
        counts, cells = self.counts.histogram(tokens)
        of_words = cells @ (gammaln(counts + beta) - gammaln(beta))
        of_words -= (gammaln(self.totals + smoothing) - gammaln(smoothing)).sum()
        if learn_priors:
            self.alpha = np.maximum(self.alpha * work[:, 1].sum(axis=0) / lower, _SMALLEST_PRIOR)
            upper = cells @ (digamma(counts + beta) - digamma(beta))
            lower = self.words * (digamma(self.totals + smoothing) - digamma(smoothing)).sum()
            self.beta = max(float(beta * upper / lower), _SMALLEST_PRIOR)
        return float(of_topics + of_words) / tokens

    def _count(self, block: Block, shard: int) -> None:
        passes.count(block, shard, self.threads, self.counts.shards[shard])

    def _resample(
        self,
        block: Block,
        edges: list[int],
        round: int,
        seeds: NDArray[np.uint64],
        before: Doubles,
        after: Doubles,
        shard: int,
    ) -> None:
        group, rows = (shard + round) % self.threads, self.counts.shards[shard]
        first, last = edges[group : group + 2]
        sampler = new_sampler(rows, self.alpha, self.beta, before)
        resample(block, first, last, shard, self.threads, rows, sampler, seeds[shard])
        after[shard] = sampler.denominators

    def _document_terms(self, block: Block, work: Doubles, terms: Doubles, group: int) -> None:
        first, last = groups(block, self.threads)[group : group + 2]
        terms[group] += passes.document_terms(block, first, last, self.alpha, work[group])
