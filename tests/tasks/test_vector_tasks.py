import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

import wordbench
from wordbench import WordVectors
from wordbench.vectors.model import unit_rows
from wordbench.vectors.questions import Analogies, WordPairs
from wordbench_datasets.analogies import Google
from wordbench_datasets.pairs import WordSim
from wordbench_tasks import analogy_search
from wordbench_tasks.analogy import Analogy
from wordbench_tasks.similarity import Similarity, rank_correlation


@pytest.fixture(scope="module")
def model():
    return wordbench.train(
        "cbow[epochs=10,dim=40]", "wiki-sample[case=keep]", threads=1, quiet=True
    )


@pytest.fixture(scope="module")
def peer(model):
    vectors = KeyedVectors(model.dim)
    vectors.add_vectors(model.words, model.vectors)
    return vectors


@pytest.mark.parametrize("candidates", [300_000, 3000])
def test_analogy_equals_gensims_by_section(model, peer, context, candidates):
    scores = Analogy(candidates=candidates).evaluate(model, Google().read(), context)
    accuracy, sections = peer.evaluate_word_analogies(Google.sources[0], restrict_vocab=candidates)
    assert scores.values["accuracy"] == accuracy > 0
    for section in sections[:-1]:
        answered = len(section["correct"]) + len(section["incorrect"])
        expected = len(section["correct"]) / answered if answered else None
        assert scores.sections[section["section"]]["accuracy"] == expected


def test_similarity_equals_gensims(model, peer, context):
    scores = Similarity().evaluate(model, WordSim().read(), context)
    _, spearman, unknown_percent = peer.evaluate_word_pairs(WordSim.sources[0])
    assert scores.values["spearman"] == pytest.approx(spearman.statistic, abs=1e-4)
    assert scores.values["coverage"] == pytest.approx(1 - unknown_percent / 100)


@given(st.integers(5, 1200), st.integers(1, 3), st.sampled_from([6, 4096]))
def test_ranks_match_a_full_sort(monkeypatch, size, threads, words_at_once):
    monkeypatch.setattr(analogy_search, "_WORDS_AT_ONCE", words_at_once)
    random = np.random.default_rng(size)
    model = WordVectors([f"w{n}" for n in range(size)], random.normal(size=(size, 6)))
    units, questions, expected = unit_rows(model.vectors).astype(float), [], []
    for prompt in random.integers(size, size=(8, 3)):
        a, b, c = units[prompt] @ units.T
        methods = np.array([b - a + c, (b + 1) * (c + 1) / (a + 1 + 2e-6)])
        methods[:, prompt] = -np.inf
        answers = random.choice(np.argsort(-methods[0])[: min(15, size - 3)], 2)
        expected.append((methods > methods[:, answers].max(1, keepdims=True)).sum(1))
        questions.append(("", [f"w{n}" for n in prompt], [f"w{n}" for n in answers]))
    rivals, _ = analogy_search.count_rivals(model, Analogies.of(questions), size, threads)
    assert np.minimum(rivals, 10).tolist() == np.minimum(expected, 10).tolist()


WORDS = ["man", "king", "woman", "queen", "other", "zero"]
VECTORS = np.array([[1, 0, 0], [1, 1, 0], [0, 0, 1], [0, 1, 1], [1, 0.1, 0.1], [0, 0, 0]])
ROYAL = Analogies.of(
    [("", ["Man", "King", "Woman"], ["Queen"]), ("", ["man", "king", "unknown"], ["queen"])]
)


@pytest.mark.parametrize("scale", [1, 100, 1e30])
def test_shares_of_answered_and_of_all_whatever_a_rows_length(context, scale):
    model = WordVectors(WORDS, VECTORS * [[1], [1], [1], [1], [scale], [1]])
    values = Analogy(data="own").evaluate(model, ROYAL, context).values
    assert (values["accuracy"], values["accuracy_all"], values["coverage"]) == (1, 0.5, 0.5)


@pytest.mark.parametrize("value", [0, 1])
def test_a_constant_model_wins_no_tie(context, value):
    model = WordVectors(WORDS, np.full((6, 3), value))
    values = Analogy(data="own").evaluate(model, ROYAL, context).values
    assert values["accuracy"] == values["accuracy_mul"] == 0


def test_a_zero_vector_has_cosine_zero(context):
    pairs = WordPairs(["man", "man"], ["king", "zero"], [2, 1])
    scores = Similarity().evaluate(WordVectors(WORDS, VECTORS), pairs, context)
    assert scores.items["spearman"][1, 0] == 0


def test_no_item_covered_is_no_score_with_the_reason():
    frame = wordbench.evaluate(WordVectors(["zzz"], [[1.0]]), ["analogy", "similarity"])
    rows = frame[frame.metric.isin(["accuracy", "spearman"])]
    assert rows.value.isna().all()
    assert list(rows.status) == ["unscored"] * 2
    assert rows.reason.str.contains("model").all()


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=30))
def test_rank_correlation_equals_scipys(pairs):
    left, right = np.array([(0, 1), (1, 0), *pairs], float).T
    assert rank_correlation(left, right) == pytest.approx(spearmanr(left, right).statistic)
