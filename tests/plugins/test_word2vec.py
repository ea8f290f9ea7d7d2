import heapq
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordbench
from wordbench import DivergenceError
from wordbench.corpus.corpus import LINE_END
from wordbench.kernels import kernel, simd
from wordbench.vectors.model import unit_rows
from wordbench_embeddings import network, sampling, tile
from wordbench_embeddings.huffman import huffman_tree
from wordbench_embeddings.network import Network
from wordbench_embeddings.noise import Noise
from wordbench_embeddings.word2vec import Cbow, Skipgram


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


@kernel
def one_step(inputs, rows, tiles, learner, rate):
    tile.step(inputs, rows, tiles, 0, learner, rate, True)


@given(
    st.integers(1, 130), st.integers(0, 11), st.integers(0, 63), st.integers(0, 63), st.booleans()
)
def test_a_tile_takes_the_gradient_step(dim, height, positive, used, amplified):
    random = np.random.default_rng([dim, height, positive, used])
    inputs, outputs = (simd.aligned_zeros((12, simd.padded(dim))) for _ in range(2))
    inputs[:, :dim], outputs[:, :dim] = random.normal(0, 0.4, (2, 12, dim))
    rows, targets = random.permutation(12)[:height], random.integers(12, size=6)
    tiles = np.zeros((1 + tile.TILES_AHEAD, tile.FIELDS), np.int32)
    tiles[0] = [*targets, positive, used, amplified, -1]

    labels, mask = (bits >> np.arange(6) & 1 for bits in (positive, used))
    weights = mask * np.where(labels, 1, 3 if amplified else 1)
    scores = inputs[rows].astype(float) @ outputs[targets].T
    steps = 0.1 * weights * (labels - sigmoid(scores))
    expected_inputs, expected_outputs = inputs.astype(float), outputs.astype(float)
    expected_inputs[rows] += steps @ outputs[targets]
    np.add.at(expected_outputs, targets, steps.T @ inputs[rows])

    learner = tile.Learner(outputs, False, 3.0, simd.aligned_zeros((14 * tile.SLOTS,)), np.zeros(2))
    one_step(inputs, rows * inputs.shape[1], tiles, learner, 0.1)
    np.testing.assert_allclose(inputs, expected_inputs, atol=2e-5)
    np.testing.assert_allclose(outputs, expected_outputs, atol=2e-5)
    loss = (weights * np.logaddexp(0, np.where(labels, -scores, scores))).sum()
    assert learner.loss[0] == pytest.approx(loss, rel=1e-4, abs=1e-5)


def test_the_tile_is_right_without_avx512(monkeypatch):
    monkeypatch.setenv("NUMBA_CPU_NAME", "generic")
    monkeypatch.setenv("NUMBA_CPU_FEATURES", "")
    test = f"{__file__}::test_a_tile_takes_the_gradient_step"
    done = subprocess.run([sys.executable, "-P", "-m", "pytest", "-q", test], capture_output=True)
    assert done.returncode == 0, done.stdout.decode()


JOINT = np.array([[0, 5, 1, 2], [5, 0, 3, 1], [1, 3, 0, 4], [2, 1, 4, 0]])


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    "trainer",
    [
        Skipgram(negative=2),
        Skipgram(negative=2, amplify=4),
        Skipgram(negative=8),
        Skipgram(negative=13, shared_negatives=False),
        Cbow(negative=2, amplify=4),
    ],
)
def test_training_reaches_the_closed_form(prepared, context, trainer, threads):
    """With a negative never equal to the positive, the odds are n / (amplify k p(y) (N - n))."""
    pairs = [f"w{x} w{y}\n" for (x, y), n in np.ndenumerate(JOINT) for _ in range(n * 1000)]
    corpus = prepared("".join(np.random.default_rng(0).permutation(pairs)))
    context.threads = threads
    settings = {"dim": 8, "sample": 0, "epochs": 30, "rate": 0.01}
    model = trainer.model_copy(update=settings).fit(corpus, context)
    order = [model.index[f"w{x}"] for x in range(4)]
    learnt = sigmoid(model.vectors[order] @ model.output_vectors[order].T)
    totals = JOINT.sum(1)
    noise = totals**0.75 / (totals**0.75).sum()
    against = trainer.amplify * trainer.negative * noise * (totals[:, None] - JOINT)
    np.testing.assert_allclose(learnt, JOINT / (against + JOINT), atol=0.02 * threads**2)


@pytest.mark.parametrize(
    "spec",
    [
        "skipgram[dim=20]",
        "skipgram[dim=33,hs=true]",
        "skipgram[dim=20,hs=true,negative=2,shared_negatives=false]",
        "cbow[dim=20,window=12]",
        "cbow[dim=20,hs=true]",
        "gensim-skipgram[dim=20]",
        "gensim-cbow[dim=20]",
        "fasttext[dim=20,sample=0]",
        "fasttext[dim=20,sample=0,hs=true]",
        "gensim-fasttext[dim=20,sample=0,buckets=5000]",
        "ppmi-svd[dim=8]",
    ],
)
def test_words_of_a_theme_become_neighbours(themed_text, monkeypatch, spec):
    monkeypatch.setattr(network, "_BLOCKS_TOGETHER", 1)  # so that threads also work apart
    model = wordbench.train(spec, themed_text, threads=2, quiet=True)
    cosines = unit_rows(model.vectors) @ unit_rows(model.vectors).T
    themes = np.array([word[0] for word in model.words])
    assert (themes[np.argsort(-cosines)[:, :10]] == themes[:, None]).mean() > 0.99


@pytest.mark.parametrize(("dim", "documents"), [(7, 0), (64, 0), (100, 0), (100, 1)])
def test_cbow_is_the_plain_loop_over_its_own_draws(context, dim, documents):
    options, words = Cbow(dim=dim, epochs=1, sample=0), np.arange(60, dtype=np.uint32)
    network = Network(options, np.ones(60, np.int64), context, documents=documents)
    weights = network.vectors, network.all_outputs, network.document_vectors
    for each in weights:
        each[:] = np.random.default_rng(len(each)).normal(0, 0.3, each.shape)
    inputs, outputs = np.vstack([weights[0], weights[2]]).astype(float), weights[1].astype(float)
    network.train(lambda start, count: words, len(words))

    block = network._workspaces[0].block
    for word, rate in zip(words, np.linspace(options.rate, 0, 60, endpoint=False), strict=True):
        near = [at for at in range(block.firsts[word], block.lasts[word] + 1) if at != word]
        near += [60] * documents
        targets = [word, *(each for each in block.tiles[word, 1 : tile.TARGETS] if each != word)]
        mean = inputs[near].mean(axis=0)
        steps = rate * (np.equal(targets, word) - 1 / (1 + np.exp(-outputs[targets] @ mean)))
        inputs[near] += steps @ outputs[targets]
        np.add.at(outputs, targets, np.outer(steps, mean))
    np.testing.assert_allclose(np.vstack([weights[0], weights[2]]), inputs, atol=2e-4)
    np.testing.assert_allclose(weights[1], outputs, atol=2e-4)


def test_the_loss_curve_falls(prepared, themed_text, context):
    Skipgram(dim=20, rate=0.01).fit(prepared(themed_text), context)
    epochs, losses, _ = zip(*context.curves["loss"], strict=True)
    assert epochs == (1, 2, 3, 4, 5)
    assert losses[-1] < 0.8 * losses[0] < 6 * np.log(2)


@pytest.mark.parametrize("trainer", ["skipgram", "gensim-skipgram"])
def test_the_tail_of_a_long_line_is_trained(trainer):
    line = [f"w{n % 500}" for n in range(12_000)] + ["x y", "100%"] * 500
    model = wordbench.train(f"{trainer}[dim=10,sample=0]", iter([line]), threads=1, quiet=True)
    assert np.linalg.norm(model["x y"]) > 0.5 < np.linalg.norm(model["100%"])


@pytest.mark.parametrize("trainer", [Skipgram(rate=1e6), Cbow(rate=1e6, hs=True, sample=0)])
def test_divergence_is_an_error(prepared, context, trainer):
    with pytest.raises(DivergenceError, match="rate"):
        trainer.fit(prepared("a b c " * 10000), context)


def test_windows_stay_in_their_lines_and_words_are_thinned():
    random = np.random.default_rng(0)
    ids = random.choice(np.array([0, 1, 2, LINE_END], np.uint32), 200_000, p=[0.6, 0.2, 0.1, 0.1])
    counts = np.array([6, 2]) * 2**33
    block = sampling.Block(*np.zeros((5, len(ids) + 1), np.int64), *np.zeros((3, 1, 1), np.int32))
    count = sampling.draw_windows(
        ids, sampling.keep_chances(counts, 0.01), 3, 0, np.uint64(1), block
    )
    ratios = 0.01 / np.array([0.75, 0.25])
    kept = np.bincount(block.words[:count]) / [(ids == 0).sum(), (ids == 1).sum()]
    np.testing.assert_allclose(kept, np.sqrt(ratios) + ratios, atol=0.006)

    count = sampling.draw_windows(ids, sampling.keep_chances(counts, 0), 3, 0, np.uint64(1), block)
    lines = np.cumsum(ids == LINE_END)[ids < 2]
    assert (block.words[:count] == ids[ids < 2]).all()
    assert (lines[block.firsts[:count]] == lines).all()
    assert (lines[block.lasts[:count]] == lines).all()
    assert set(block.lasts[:count] - np.arange(count)) == {0, 1, 2, 3}


@given(st.lists(st.integers(1, 2**40), min_size=2, max_size=40))
def test_the_tree_is_a_huffman_code(counts):
    counts = sorted(counts, reverse=True)
    tree = huffman_tree(np.array(counts))
    depths, heap, cost = np.diff(tree.starts), sorted(counts), 0
    while len(heap) > 1:
        cost += (joined := heapq.heappop(heap) + heapq.heappop(heap))
        heapq.heappush(heap, joined)
    assert depths @ counts == cost
    left = np.random.default_rng(0).random(len(counts))
    chances = [
        np.prod([abs((turns >> i & 1) - left[tree.nodes[start + i]]) for i in range(depth)])
        for start, depth, turns in zip(tree.starts, depths, tree.turns, strict=False)
    ]
    assert sum(chances) == pytest.approx(1)


@pytest.mark.parametrize("threads", [8, 32])
def test_many_threads_learn_as_much_as_one(context, threads):
    corpus, losses = wordbench.open_data("wiki-sample"), []
    for context.threads in 1, threads:
        Cbow(dim=32).fit(corpus, context)
        losses.append(context.curves["loss"][-1][1])
    assert losses[1] < 1.03 * losses[0]


@pytest.mark.parametrize("threads", [2, 8, 16])
def test_the_shares_of_noise_add_up_even_if_one_thread_does_all_the_work(threads):
    counts = 10**7 // np.arange(1, 20_000)
    noise, mass = Noise(counts, 0.75, threads), np.zeros(len(counts))
    assert len(noise.shares) == threads
    for _ in range(2000):
        table = noise.share_for(0)
        first = table[:, 2] / 2**32
        for column, chance in enumerate((first, 1 - first)):
            mass += np.bincount(table[:, column], chance / len(table), len(counts))
    np.testing.assert_allclose(mass / 2000, counts**0.75 / (counts**0.75).sum(), rtol=0.03)
