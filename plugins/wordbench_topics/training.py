"""Train from a corpus: lay out the tokens, start or resume the chain, and sweep."""

import shutil
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from wordbench import Context, Corpus
from wordbench.corpus.bags import Bags, bags_of
from wordbench.files import read_json, write_json
from wordbench_topics import passes
from wordbench_topics.chain import Chain, groups, in_parallel
from wordbench_topics.counts import WordCounts
from wordbench_topics.drawing import SHORT_ROW
from wordbench_topics.model import CountedTopics
from wordbench_topics.tokens import Block, DiskTokens, MemoryTokens, Tokens, as_block, check_space

if TYPE_CHECKING:
    from wordbench_topics.trainers import CollapsedGibbs

CHECKPOINT_SECONDS = 5.0
_IDS_AT_ONCE = 1 << 16
_TOKENS_PER_THREAD = 1 << 19  # of a block
_TURN_IN_TOKENS = 1 << 12  # what it costs Python to hand a thread its work
_ASSESS_EVERY = 10
_BURN_IN = 10  # sweeps before the priors start to move


def train(options: "CollapsedGibbs", data: Corpus, context: Context) -> CountedTopics:
    names = options.vocabulary(data)[1]
    frequencies = data.counts[: len(names)][names >= 0]
    run = Run(options, context, frequencies, bags_of(data.blocks(_IDS_AT_ONCE), names))
    chain = run.finish(data.document_count)
    pool = chain.counts.packed()
    words = options.vocabulary(data)[0]  # only now, as they can outweigh the counts
    places = chain.counts.places
    return CountedTopics(words, data.tokenised, chain.alpha, chain.beta, chain.totals, pool, places)


class Run:
    def __init__(
        self,
        options: "CollapsedGibbs",
        context: Context,
        frequencies: NDArray[np.int64],
        bags: Iterable[Bags],
    ) -> None:
        """`bags` streams the documents. It is read once, and not at all by a run that resumes."""
        self.options, self.context = options, context
        self._frequencies, self._bags = frequencies, bags
        self._threads = _useful_threads(context.threads, int(frequencies.sum()))
        self._checkpoint = context.scratch / "checkpoint.json"

    def finish(self, documents: int) -> Chain:
        options, context = self.options, self.context
        resuming = options.on_disk and self._checkpoint.exists()
        chain, done = self._resume() if resuming else (self._start(documents), 0)
        saved = time.monotonic()
        for sweep in range(done + 1, options.iterations + 1):
            chain.sweep(self._random(sweep))
            learning = options.learn_priors and sweep > _BURN_IN
            if learning or sweep % _ASSESS_EVERY == 0 or sweep in (1, options.iterations):
                context.log("log_likelihood", sweep, chain.assess(learning))
            if (
                isinstance(chain.tokens, DiskTokens)
                and time.monotonic() > saved + CHECKPOINT_SECONDS
            ):
                self._save(chain, chain.tokens, sweep)
                saved = time.monotonic()
            context.progress(sweep, options.iterations)
        return chain

    def _random(self, *purpose: int) -> np.random.Generator:
        """Each sweep has a stream of its own, so that resuming needs no saved state."""
        return np.random.default_rng([self.context.seed, *purpose])

    def _start(self, documents: int) -> Chain:
        if self.options.on_disk:
            for leftover in ("corpus", "subset"):
                shutil.rmtree(self.context.scratch / leftover, ignore_errors=True)
            check_space(self.context.scratch, int(self._frequencies.sum()), documents)
        tokens = self._lay_out("corpus", self._bags)
        if not (self.options.subset and self._start_from_subset(tokens)):
            self._start_at_random(tokens)
        return self._chain(tokens, self._frequencies)

    def _lay_out(self, name: str, bags: Iterable[Bags]) -> Tokens:
        threads = self._threads
        blocks = _joined((as_block(each, threads) for each in bags), _TOKENS_PER_THREAD * threads)
        if self.options.on_disk:
            return DiskTokens.write(self.context.scratch / name, blocks)
        return MemoryTokens(blocks)

    def _chain(self, tokens: Tokens, frequencies: NDArray[np.int64]) -> Chain:
        options = self.options
        counts = WordCounts(frequencies, options.topics, options.sparse, self._threads)
        return Chain(
            tokens, counts, np.full(options.topics, float(options.alpha)), float(options.beta)
        )

    def _start_at_random(self, tokens: Tokens) -> None:
        random = self._random(0, 1)
        for block in tokens.blocks(write=True):
            block.topics[:] = random.integers(
                self.options.topics, size=len(block.topics), dtype=np.uint16
            )

    def _start_from_subset(self, tokens: Tokens) -> bool:
        """Returns False if chance left the subset empty."""
        options, random = self.options, self._random(0, 2)
        share = min(options.subset, options.subset_tokens / self._frequencies.sum())
        frequencies = np.zeros_like(self._frequencies)

        def chosen() -> Iterator[Bags]:
            for words, starts, _ in tokens.blocks():
                taken = np.repeat(random.random(len(starts) - 1) < share, np.diff(starts))
                np.add.at(frequencies, words[taken], 1)
                yield Bags(words, starts).only(taken)

        subset = self._lay_out("subset", chosen())
        if not frequencies.any():
            return False
        self._start_at_random(subset)
        learnt = self._chain(subset, frequencies)
        for _ in range(options.subset_iterations):
            learnt.sweep(random)
        for block in tokens.blocks(write=True):
            _assign(block, learnt, frequencies > 0, random)
        shutil.rmtree(self.context.scratch / "subset", ignore_errors=True)
        return True

    def _save(self, chain: Chain, tokens: DiskTokens, sweep: int) -> None:
        tokens.freeze(f"topics-{sweep}")
        priors = {"alpha": chain.alpha.tolist(), "beta": chain.beta}
        so_far = {"sweep": sweep, "seconds": self.context.seconds, "curves": self.context.curves}
        write_json(self._checkpoint, {"sizes": tokens.sizes, **priors, **so_far})
        for older in set(tokens.folder.glob("topics-*")) - {tokens.folder / f"topics-{sweep}"}:
            older.unlink()

    def _resume(self) -> tuple[Chain, int]:
        saved = read_json(self._checkpoint)
        tokens = DiskTokens(
            self.context.scratch / "corpus", saved["sizes"], f"topics-{saved['sweep']}"
        )
        chain = self._chain(tokens, self._frequencies)
        chain.alpha, chain.beta = np.array(saved["alpha"]), saved["beta"]
        self.context.resume(saved["seconds"], saved["curves"])
        return chain, saved["sweep"]


def _useful_threads(threads: int, tokens: int) -> int:
    """n threads take n * n turns at a block, so too many are slower than a few."""

    def cost(count: int) -> float:
        block = min(tokens, count * _TOKENS_PER_THREAD)
        return 1 / count + count**2 * _TURN_IN_TOKENS / block

    return min(range(min(threads, 2), threads + 1), key=cost)


def _assign(
    block: Block, learnt: Chain, seen: NDArray[np.bool_], random: np.random.Generator
) -> None:
    edges, rows = groups(block, learnt.threads), learnt.counts.shards[0]
    seeds = random.integers(2**64, size=learnt.threads, dtype=np.uint64)

    def assign_group(group: int) -> None:
        ones, sums = np.zeros((2, max(rows.width, SHORT_ROW)), np.float32)
        ones[: rows.topics] = 1  # so that the word's counts alone decide
        first, last = edges[group : group + 2]
        drawn = np.empty(np.diff(block.starts).max(), np.uint16)
        passes.start_from(block, first, last, rows, seen, ones, sums, seeds[group], drawn)

    in_parallel(assign_group, learnt.threads)


def _joined(blocks: Iterable[Block], size: int) -> Iterator[Block]:
    """Join small blocks into ones of at least `size` tokens, but for the last."""
    remaining = iter(blocks)
    while True:
        parts, starts = [], [np.zeros(1, np.int64)]
        for block in remaining:
            if len(block.words):
                parts.append(block.words)
                starts.append(block.starts[1:] + starts[-1][-1])
            if starts[-1][-1] >= size:
                break
        if not parts:
            return
        words = np.concatenate(parts)
        yield Block(words, np.concatenate(starts), np.zeros(len(words), np.uint16))


def warm_up(options: "CollapsedGibbs") -> None:
    """Compile the kernels, by training on two words."""
    from wordbench_topics.trainers import SparseLda

    tiny = SparseLda(topics=32, iterations=1, subset=float(options.subset > 0), subset_iterations=1)
    bags = Bags(np.arange(2, dtype=np.int32), np.array([0, 2]))
    with TemporaryDirectory() as folder:
        Run(tiny, Context(0, 1, Path(folder), Path()), np.array([1, 1]), [bags]).finish(1)
