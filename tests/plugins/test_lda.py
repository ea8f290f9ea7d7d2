import itertools
import subprocess
import time
from collections import Counter
from pathlib import Path

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.special import gammaln
from scipy.stats import chisquare

import wordbench
from wordbench import Context, TrainingError
from wordbench.corpus.bags import Bags
from wordbench_datasets.planted import Planted
from wordbench_topics import tokens, training
from wordbench_topics.chain import Chain
from wordbench_topics.counts import WordCounts
from wordbench_topics.drawing import SHORT_ROW, draw
from wordbench_topics.rows import DENSE, WIDE, Rows, unpack, whole_slots
from wordbench_topics.trainers import DiskLda, GibbsLda, SdLda, SparseLda

TRAINERS = [GibbsLda, SparseLda, DiskLda, SdLda]
compiled_draw = numba.njit(draw.py_func)


def as_bags(documents):
    words = np.concatenate(documents).astype(np.int32)
    return Bags(words, np.cumsum([0, *map(len, documents)]))


def run(trainer, documents, context):
    bags = as_bags(documents)
    return training.Run(trainer, context, np.bincount(bags.words), [bags]).finish(len(documents))


def assignments(chain):
    blocks = list(chain.tokens.blocks())
    lengths = np.concatenate([np.diff(block.starts) for block in blocks])
    words, topics = (np.concatenate([block[i] for block in blocks]) for i in (0, 2))
    return np.repeat(np.arange(len(lengths)), lengths), words, topics


def table(rows, columns, width):
    counts = np.zeros((rows.max() + 1, width))
    np.add.at(counts, (rows, columns), 1)
    return counts


def log_joint(documents, words, topics, alpha, beta):
    def dirichlet_multinomial(counts, prior):
        prior = np.broadcast_to(prior, counts.shape[1])
        cells = (gammaln(counts + prior) - gammaln(prior)).sum()
        return cells - (gammaln(counts.sum(1) + prior.sum()) - gammaln(prior.sum())).sum()

    of_topics = dirichlet_multinomial(table(documents, topics, len(alpha)), alpha)
    return of_topics + dirichlet_multinomial(table(words, topics, len(alpha)).T, beta)


def assert_counts_match(chain):
    _, words, topics = assignments(chain)
    counts = np.zeros((chain.words, len(chain.alpha)))
    unpack(chain.counts.shards[0], np.arange(chain.words, dtype=np.int32), counts)
    assert np.array_equal(counts, table(words, topics, len(chain.alpha)))
    assert np.array_equal(chain.totals, counts.sum(0))


@pytest.mark.parametrize("trainer", TRAINERS)
def test_long_run_frequencies_match_the_exact_posterior(context, trainer):
    """Three topics, spread over registers, have nearly all of the prior. Rows are sparse at 40."""
    live, sweeps = [1, 17, 38], 12_000
    chain = run(trainer(topics=40, iterations=1, beta=0.4), [[0, 0, 1], [1, 2]], context)
    assert chain.counts.sparse == trainer.sparse
    chain.alpha = np.full(40, 1e-9)
    chain.alpha[live] = 0.3, 0.8, 1.5
    random, seen = np.random.default_rng(0), Counter()
    for _ in range(sweeps):
        chain.sweep(random)
        seen[tuple(next(chain.tokens.blocks()).topics.tolist())] += 1
    documents, words, _ = assignments(chain)
    states = list(itertools.product(live, repeat=5))
    exact = np.exp([log_joint(documents, words, np.array(s), chain.alpha, 0.4) for s in states])
    expected = sweeps * exact / exact.sum()
    chi_square = ((np.array([seen[state] for state in states]) - expected) ** 2 / expected).sum()
    assert chi_square < 1.4 * len(states)


@pytest.mark.parametrize("form", [DENSE, WIDE])
@pytest.mark.parametrize("topics", [3, 64, 100, 128, 140, 1000])
def test_a_draw_follows_the_weights_in_a_row_of_any_length(topics, form):
    random, width, draws = np.random.default_rng(topics), whole_slots(topics), 40_000
    counts = random.integers(0, 4, topics) * (50_000 if form == WIDE else 1)
    beta = 0.4 * counts.max()
    pool = np.full(2 * width + SHORT_ROW, 9, np.uint16)  # what lies past a row must not count
    pool[:topics] = counts & 0xFFFF
    pool[width : width + topics] = counts >> 16 if form == WIDE else 9
    rows = Rows.over(pool, np.array([[0, form]]), topics)
    factors, sums = np.zeros((2, max(width, SHORT_ROW)), np.float32)
    factors[:topics] = random.uniform(0.3, 1, topics)
    drawn = [
        compiled_draw(rows, 0, factors, 0.0, beta, sums, bits)[0]
        for bits in random.integers(2**64, size=draws, dtype=np.uint64)
    ]
    weights = (counts + beta) * factors[:topics]
    seen = np.bincount(drawn, minlength=topics)
    assert chisquare(seen, draws * weights / weights.sum()).pvalue > 0.001


@given(
    st.sampled_from(TRAINERS),
    st.sampled_from([1, 2, 17, 40, 300, 2000]),
    st.integers(1, 4),
    st.integers(0, 99),
)
def test_counts_equal_a_recount(tmp_path_factory, monkeypatch, trainer, topics, threads, seed):
    monkeypatch.setattr(training, "_TOKENS_PER_THREAD", 200)
    monkeypatch.setattr(training, "_TURN_IN_TOKENS", 0)  # so that every thread is used
    random = np.random.default_rng(seed)
    documents = [random.zipf(1.3, size) % 50 for size in random.geometric(0.02, 30) - 1]
    context = Context(seed, threads, tmp_path_factory.mktemp("scratch"), Path())
    options = {"subset": 0.3, "subset_iterations": 2} if trainer is SdLda else {}
    chain = run(trainer(topics=topics, iterations=3, **options), documents, context)
    assert_counts_match(chain)
    expected = log_joint(*assignments(chain), chain.alpha, chain.beta) / chain.totals.sum()
    assert context.curves["log_likelihood"][-1][1] == pytest.approx(expected)


@pytest.mark.parametrize("trainer", [GibbsLda(topics=2), SparseLda(topics=65_535)])
def test_large_counts_and_many_topics(context, trainer):
    repeats = 400_000 // trainer.topics + 30
    documents = [[0] * repeats, [1, 2, 0] * 20]
    assert_counts_match(run(trainer.model_copy(update={"iterations": 2}), documents, context))


@pytest.mark.parametrize(("tokens", "used"), [(1000, 2), (1_000_000, 5)])
def test_threads_that_would_only_wait_are_not_started(context, tokens, used):
    context.threads = 64
    documents = np.arange(tokens).reshape(-1, 100) % 500
    assert run(GibbsLda(topics=2, iterations=1), documents, context).threads == used


def test_a_count_past_16_bits_weighs_what_it_should():
    block = tokens.as_block(as_bags([[0] * 70_000, [1] * 70_000, *[[0]] * 2000]), 1)
    block.topics[70_000:] = 1
    counts = WordCounts(np.bincount(block.words), 2, sparse=True, threads=1)
    chain = Chain(tokens.MemoryTokens([block]), counts, np.array([1.0, 1.0]), 0.01)
    chain.sweep(np.random.default_rng(0))
    assert (block.topics[-200:] == 0).mean() > 0.98


@pytest.mark.parametrize(
    ("spec", "planted"),
    [
        *((f"{trainer.name}[topics=45", 30) for trainer in TRAINERS),
        ("tomotopy-lda[topics=45", 30),
        ("sklearn-lda[topics=8", 4),
        ("gensim-lda[topics=8", 4),
    ],
)
def test_planted_topics_are_recovered(spec, planted):
    data = Planted(documents=150 * planted, words=600, topics=planted, concentration=0.5)
    model = wordbench.train(f"{spec},alpha=0.02]", data, threads=2, quiet=True)
    truth = data.joint().toarray()[:, [int(word[1:]) for word in model.words]]
    learnt = model.probabilities(np.arange(len(model.words)))
    overlap = np.sqrt(truth / truth.sum(1, keepdims=True)) @ np.sqrt(learnt)
    assert overlap[linear_sum_assignment(-overlap)].mean() > 0.9


def test_priors_move_towards_the_truth():
    data = Planted(documents=1500, words=600, topics=6, concentration=3)
    model = wordbench.train(
        "gibbslda[topics=6,alpha=0.05,learn_priors=true]", data, threads=1, quiet=True
    )
    assert model.alpha.sum() == pytest.approx(3, rel=0.2)
    assert model.beta != 0.01


@pytest.mark.parametrize("trainer", [DiskLda, SdLda])
def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, context, monkeypatch, trainer):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(training, "_TOKENS_PER_THREAD", 500)
    documents = list(np.random.default_rng(0).zipf(1.2, (60, 50)) % 80)
    options = trainer(topics=200, iterations=16, learn_priors=True)
    context.threads = 2
    whole = assignments(run(options, documents, context))

    sweep, sweeps = Chain.sweep, itertools.count(-options.subset_iterations * (trainer is SdLda))

    def dying(chain, random):
        sweep(chain, random)
        if next(sweeps) == 12:
            raise KeyboardInterrupt

    monkeypatch.setattr(Chain, "sweep", dying)
    with pytest.raises(KeyboardInterrupt):
        run(options, documents, Context(0, 2, tmp_path, tmp_path))
    again = Context(0, 2, tmp_path, tmp_path)
    resumed = run(options, documents, again)
    assert next(sweeps) == 17
    assert_counts_match(resumed)
    assert np.array_equal(assignments(resumed), whole)
    assert again.curves["log_likelihood"][0][1] == context.curves["log_likelihood"][0][1]


def test_a_killed_command_resumes_and_clears_its_scratch(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("WORDBENCH_CACHE", str(tmp_path / "cache"))
    (tmp_path / "eager.py").write_text(
        "import os, time, wordbench_topics.training as t\n"
        "t.CHECKPOINT_SECONDS = 0\n"
        "save = t.Run._save\n"
        "def noting(self, chain, tokens, sweep):\n"
        "    save(self, chain, tokens, sweep)\n"
        "    print(sweep, file=open('sweeps', 'a'), flush=True)\n"
        "    time.sleep(600 * (sweep == 3))\n"
        "t.Run._save = noting\n"
    )
    arguments = (
        "train",
        "sdlda[iterations=5]",
        "-d",
        "planted",
        "-o",
        "m.wb",
        "--plugin",
        "eager.py",
    )
    with subprocess.Popen(cli.command(*arguments), cwd=tmp_path) as process:
        while not (tmp_path / "sweeps").exists() or "3" not in (tmp_path / "sweeps").read_text():
            assert process.poll() is None
            time.sleep(0.05)
        process.kill()
    cli(*arguments)
    assert (tmp_path / "sweeps").read_text().split() == ["1", "2", "3", "4", "5"]
    assert not [path for path in (tmp_path / "cache" / "scratch").iterdir() if path.is_dir()]


def test_free_space_is_checked_first(tmp_path):
    with pytest.raises(TrainingError, match="MB is free"):
        tokens.check_space(tmp_path, 10**15, 1)


def test_the_subset_start_is_sparser_than_a_random_one(prepared, context):
    corpus = prepared(Planted(documents=3000))
    cells = [
        np.count_nonzero(
            SdLda(topics=200, iterations=1, subset=share)
            .fit(corpus, context)
            .counts(np.arange(500))
        )
        for share in (0, 0.1)
    ]
    assert cells[1] < cells[0] / 2


@pytest.mark.parametrize("text", ["café\nDon't\n", '\ufeff"CAFE\u0301";"don’t"\r\n', "café, don't"])
def test_a_list_of_stop_words_as_people_save_it(text, prepared, tmp_path):
    (tmp_path / "stop").write_bytes(text.encode())
    trainer = GibbsLda(stop_words=tmp_path / "stop", min_count=1)
    assert trainer.vocabulary(prepared("café don't stay\n"))[0] == ["stay"]
