from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.fasttext import ft_ngram_hashes, load_facebook_vectors
from gensim.test.utils import datapath
from hypothesis import given
from hypothesis import strategies as st

import wordbench
from wordbench import Context, DivergenceError, Graph, NodeVectors, WordVectors
from wordbench.corpus.cooccurrence import count_pairs
from wordbench.corpus.corpus import LINE_END
from wordbench.kernels import simd
from wordbench.vectors.hashing import ngram_buckets
from wordbench.vectors.model import unit_rows
from wordbench_baselines.counting import Glove, PpmiSvd
from wordbench_baselines.glove_steps import ENTRY, train_entries
from wordbench_datasets.graphs import EdgeList
from wordbench_embeddings.doc2vec import Doc2Vec
from wordbench_embeddings.walks import Walks


@given(st.lists(st.text("ab é語😀", max_size=9), max_size=5), st.integers(1, 4), st.integers(0, 3))
def test_ngram_hashes_equal_gensims(words, min_n, more):
    starts, buckets = ngram_buckets(words, min_n, min_n + more, 2_000_000)
    for i, word in enumerate(words):
        expected = ft_ngram_hashes(word, min_n, min_n + more, 2_000_000)
        assert sorted(buckets[starts[i] : starts[i + 1]]) == sorted(expected)


def test_a_facebook_model_loads_with_its_own_vectors():
    model = wordbench.load(datapath("crime-and-punishment.bin"))
    written = KeyedVectors.load_word2vec_format(datapath("crime-and-punishment.vec"))
    np.testing.assert_allclose(model["хозяйка"], written["хозяйка"], atol=1e-4)
    theirs = load_facebook_vectors(datapath("crime-and-punishment.bin"))
    np.testing.assert_allclose(model["steamtráin"], theirs["steamtráin"], atol=1e-6)


def test_facebooks_model_outlives_its_trainer(themed_text, tmp_path):
    pytest.importorskip("fasttext")
    spec = "facebook-fasttext[dim=20,sample=0,buckets=5000]"
    wordbench.train(spec, themed_text, threads=10, quiet=True).save(tmp_path / "model.wb")
    assert {word[0] for word, _ in wordbench.load(tmp_path / "model.wb").query("c123")} == {"c"}


def test_glove_learns_themes_where_counts_differ(themed_text):
    """It sees only pairs that occur, so a fifth of the tokens are strays from other themes."""
    lines, random = np.loadtxt(themed_text, str), np.random.default_rng(0)
    strays = random.random(lines.shape) < 0.2
    lines[strays] = random.permutation(lines[strays])
    model = wordbench.train("glove[dim=20]", lines.tolist(), threads=2, quiet=True)
    assert (
        np.mean([word[0] == asked[0] for asked in model.words for word, _ in model.query(asked)])
        > 0.97
    )


def test_fasttext_places_an_unknown_word_and_keeps_that_when_saved(themed_text, tmp_path):
    wordbench.train("fasttext[dim=20,sample=0]", themed_text, quiet=True).save(
        tmp_path / "model.wb"
    )
    model = wordbench.load(tmp_path / "model.wb")
    assert "c123" not in model
    assert {word[0] for word, _ in model.query("C123")} == {"c"}
    (tmp_path / "pairs").write_text("a1 a123 9\na1 b123 1\nb1 b2 8\nb1 c1 2\n")
    scores = (
        wordbench.evaluate(model, f"similarity[data={tmp_path / 'pairs'}]")
        .set_index("metric")
        .value
    )
    assert (scores["coverage"], scores["spearman_known"]) == pytest.approx((1, 1))


@given(
    st.lists(st.lists(st.integers(0, 40), max_size=30), min_size=1, max_size=20), st.integers(1, 6)
)
def test_pair_counts_match_the_obvious_ones_when_spilled(prepared, context, lines, window):
    corpus = prepared("w0\n" + "".join(" ".join(f"w{n}" for n in line) + "\n" for line in lines))
    words, expected = len(corpus.counts) * 3 // 4 + 1, Counter()
    for line in corpus.lines():
        kept = line[line < words].tolist()
        for i, first in enumerate(kept):
            for distance, second in enumerate(kept[i + 1 : i + 1 + window], 1):
                expected[min(first, second), max(first, second)] += (
                    1 + (first == second)
                ) / distance
    parts = count_pairs(corpus, words, 1 / np.arange(1, window + 1), 0.003, context.scratch)
    found = {
        (row, column): weight for part in parts for row, column, weight in zip(*part, strict=True)
    }
    assert found == pytest.approx(dict(expected))


def test_a_glove_step_is_adagrads():
    random = np.random.default_rng(0)
    table, biases = (
        simd.aligned_zeros((2, 2, 2, 32)),
        random.uniform(1, 2, (2, 2, 2)).astype(np.float32),
    )
    table[:] = random.uniform(0.1, 0.5, table.shape)
    expected, expected_biases = table.astype(float), biases.astype(float)
    for word, other in [(0, 1), (1, 0)]:
        pair = expected[word, 0], expected[other, 1]
        bias_pair = expected_biases[word, 0], expected_biases[other, 1]
        slope = 0.7 * (pair[0][0] @ pair[1][0] + bias_pair[0][0] + bias_pair[1][0] - 1.5)
        steps = [0.05 * slope * pair[1][0], 0.05 * slope * pair[0][0], slope, slope]
        for own, step in zip([*pair, *bias_pair], steps, strict=True):
            own[0] -= step / np.sqrt(own[1])
            own[1] += step**2
    for side in (0, 1):
        train_entries(np.array([(0, 1, 1.5, 0.7)], ENTRY), side, table, biases, 0.05)
    np.testing.assert_allclose(table, expected, atol=1e-5)
    np.testing.assert_allclose(biases, expected_biases, rtol=1e-5)


def test_glove_reports_divergence(prepared, context):
    with pytest.raises(DivergenceError):
        Glove(rate=1e30).fit(prepared("a b c " * 10000), context)


def test_ppmi_svd_factors_the_obvious_matrix(prepared, context):
    corpus = prepared("a b\n" * 5 + "a c\n" * 2 + "c d\n" * 4 + "b b\n")
    model = PpmiSvd(dim=4, min_count=1, power=1).fit(corpus, context)
    counts = np.array([[0, 5, 2, 0], [5, 2, 0, 0], [2, 0, 0, 4], [0, 0, 4, 0]])
    contexts = counts.sum(0) ** 0.75 / (counts.sum(0) ** 0.75).sum()
    ppmi = np.log(np.maximum(counts / counts.sum(1, keepdims=True) / contexts, 1))
    vectors = np.array([model[word] for word in "abcd"])
    np.testing.assert_allclose(vectors @ vectors.T, ppmi @ ppmi.T, atol=1e-4)


@pytest.mark.parametrize(("p", "q"), [(1, 1), (0.25, 4), (3, 0.5)])
def test_steps_follow_weights_and_biases(p, q):
    edges = [(0, 1), (1, 2), (0, 2), (1, 3), (1, 4)]
    walks = Walks(Graph.of(list("abcde"), edges, [1, 2, 1, 3, 4], False, []), 100, p, q, 0)
    ids = walks.read(0, 1_000_000)
    assert np.array_equal(walks.read(250, 300), ids[250:550])
    after = ids[2:][(ids[:-2] == 0) & (ids[1:-1] == 1)]
    expected = np.array([1 / p, 0, 2, 3 / q, 4 / q])
    shares = np.bincount(after[after < LINE_END]) / (after < LINE_END).sum()
    np.testing.assert_allclose(shares, expected / expected.sum(), atol=0.015)


@pytest.mark.parametrize("weights", [[1, 1, 1, 1, 1, 1], [1, 1, 1, 40, 1, 1]])
def test_steps_stay_true_where_nearly_every_proposal_fails(weights):
    edges = [(0, 1), (0, 2), (1, 2), (1, 3), (2, 0), (3, 0)]
    ids = Walks(Graph.of(list("abcd"), edges, weights, True, []), 100, 0.01, 100, 0).read(0, 10**6)
    after = ids[2:][(ids[:-2] == 0) & (ids[1:-1] == 1) & (ids[2:] < LINE_END)]
    assert (after == 3).mean() == pytest.approx(weights[3] / (100 + weights[3]), rel=0.1)


def test_odd_names_lone_nodes_and_dead_ends(tmp_path):
    (tmp_path / "edges.csv").write_text("Source;Target;Weight\n007;7;0,5\n7;NA;2\nalone\n")
    dataset = EdgeList(path=tmp_path / "edges.csv", directed=True)
    ids = Walks(dataset.read(), 5, 1, 1, 0).read(0, 24).reshape(4, 6)
    assert sorted(walk[walk < LINE_END].tolist() for walk in ids) == [[0, 1, 2], [1, 2], [2], [3]]
    assert sorted(wordbench.train("node2vec", dataset, quiet=True).words) == [
        "007",
        "7",
        "NA",
        "alone",
    ]


def test_node2vec_finds_communities(cli, tmp_path):
    random = np.random.default_rng(0)
    pairs = [
        (a, b)
        for a in range(200)
        for b in range(a)
        if random.random() < (0.15 if a % 4 == b % 4 else 0.005)
    ]
    (tmp_path / "edges").write_text("".join(f"n{a} n{b}\n" for a, b in pairs))
    (tmp_path / "labels").write_text(
        "node,label\n" + "".join(f"n{n},c{n % 4}\n" for n in range(200))
    )
    rows = cli.rows(
        "run", "-t", "node2vec[dim=16]", "-d", "edges[labels=labels]", "-e", "node-classification"
    )
    assert rows[0]["metric"] == "micro_f1"
    assert rows[0]["value"] > 0.95


@pytest.mark.parametrize(
    "spec", ["doc2vec[", "doc2vec[context=true,window=1,", "doc2vec[hs=true,", "gensim-doc2vec["]
)
def test_new_documents_land_among_their_theme(themed_text, tmp_path, spec):
    """A filler stands between the words, so that only the document can tell the theme."""
    documents = [
        line.replace(" ", " and ").split() for line in themed_text.read_text().splitlines()
    ]
    wordbench.train(f"{spec}dim=16,sample=0]", documents, threads=1, quiet=True).save(
        tmp_path / "m.wb"
    )
    model = wordbench.load(tmp_path / "m.wb")
    before = model.outputs.copy()
    texts = [
        " and ".join(f"{theme}{n}" for n in range(first, first + 10))
        for first in (0, 10)
        for theme in "abcdefgh"
    ]
    vectors = unit_rows(model.infer([*texts, ""]))
    assert (vectors[:8] @ vectors[8:16].T).argmax(axis=1).tolist() == list(range(8))
    assert np.array_equal(model.outputs, before)


def test_each_training_document_gets_its_own_vector(prepared, themed_text):
    model = Doc2Vec(dim=16, sample=0).fit(prepared(themed_text), Context(0, 2, Path(), Path()))
    themes, units = (
        np.array([line[0] for line in themed_text.read_text().splitlines()]),
        unit_rows(model.document_vectors),
    )
    assert (themes[np.argsort(-units @ units.T)[:, 1]] == themes).mean() > 0.99


def test_pretrained_takes_node_vectors(cli, tmp_path):
    (tmp_path / "pairs").write_text("a b 9\na c 1\n")
    NodeVectors(["a", "b", "c"], [[1, 0], [1, 0.1], [0, 1]]).save(tmp_path / "nodes.wb")
    table = cli("run", "-t", "pretrained[path=nodes.wb]", "-e", "similarity[data=pairs]").stdout
    assert "1.000" in table


def test_outside_models_stand_in_the_same_table(cli, tmp_path):
    (tmp_path / "text").write_text("cat dog car tiger\n" * 9)
    (tmp_path / "pairs").write_text("cat dog 9\ncat car 1\n")
    WordVectors(["cat", "dog", "car"], [[1, 0], [1, 0.1], [0, 1]]).save(tmp_path / "v.vec")
    trainers = ("-t", "pretrained[path=v.vec]", "-t", "transformer-vectors")
    table = cli("run", *trainers, "-d", "text", "-e", "similarity[data=pairs]").stdout
    assert table.count("word vectors") == 1
    assert table.count("*1.000") == 2
