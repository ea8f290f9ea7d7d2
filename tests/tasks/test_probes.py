import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import wordbench
from wordbench import InputError, WordVectors
from wordbench.items import item_error
from wordbench.vectors.questions import Labelled
from wordbench_datasets.labelled import read_labelled
from wordbench_tasks.probes import Categorization, Sentiment, Subject

WORDS = ["cat", "dog", "car", "bus", "van"]
VECTORS = np.array([[1, 0], [1, 0.1], [0, 1], [0.1, 1], [1, 0.3]])
KINDS = Labelled(
    [*WORDS, "unknown"], ["animal", "animal", "vehicle", "vehicle", "vehicle", "animal"]
)


def test_subject_and_purity_by_hand(context):
    model = WordVectors(WORDS, VECTORS)
    assert Subject().evaluate(model, KINDS, context).values == {
        "accuracy": 0.8,
        "chance": 0.6,
        "balanced_accuracy": pytest.approx(5 / 6),
        "coverage": 5 / 6,
    }
    assert Categorization().evaluate(model, KINDS, context).values["purity"] == 0.8


@pytest.mark.parametrize(("outputs", "accuracy"), [(None, 1), (VECTORS[:, ::-1], 0)])
def test_sentiment_uses_the_output_layer_when_there_is_one(tmp_path, context, outputs, accuracy):
    (tmp_path / "buckets.csv").write_text("word,bucket\ncat,Warm\ncar,cold\n")
    phrases = Labelled(["The dog, the van!", "a bus", "nothing known"], ["warm", "cold", "cold"])
    model = WordVectors(WORDS, VECTORS, output_vectors=outputs)
    values = Sentiment(buckets=tmp_path / "buckets.csv").evaluate(model, phrases, context).values
    scores = dict.fromkeys(["accuracy", "balanced_accuracy", "auc"], accuracy)
    assert values == {**scores, "chance": 0.5, "coverage": 2 / 3}


def test_auc_equals_scikit_learns_and_ignores_a_favoured_bucket(context):
    """The first dimension, which all words share, makes every phrase positive."""
    random = np.random.default_rng(0)
    truth = random.random(200) < 0.4
    moods = np.round(truth + random.normal(size=200))
    words = [f"w{n}" for n in range(200)]
    vectors = np.column_stack([np.ones(202), [0, 0, *moods]])
    outputs = np.vstack([[[50, 1], [0, -1]], np.zeros((200, 2))])
    model = WordVectors(["good", "bad", *words], vectors, output_vectors=outputs)
    data = Labelled(words, ["Positive" if each else "negative" for each in truth])
    values = Sentiment().evaluate(model, data, context).values
    assert (values["accuracy"], values["balanced_accuracy"]) == (truth.mean(), 0.5)
    assert values["auc"] == pytest.approx(roc_auc_score(truth, moods))


def test_the_error_of_the_auc_is_that_of_resampling_scikit_learns(context):
    random = np.random.default_rng(0)
    truth = random.choice(3, 300, p=[0.6, 0.3, 0.1])
    fits = np.eye(3)[truth] + random.normal(size=(300, 3))
    words = [f"w{n}" for n in range(300)]
    model = WordVectors(["bad", "table", "good", *words[5:]], np.vstack([np.eye(3), fits[5:]]))
    data = Labelled(words, np.array(["negative", "neutral", "positive"])[truth].tolist())
    scores = Sentiment().evaluate(model, data, context)

    def auc(rows):
        areas = []
        for first, second in (0, 1), (0, 2), (1, 2):
            both = rows[np.isin(truth[rows], [first, second])]
            areas.append(
                roc_auc_score(truth[both] == first, fits[both, first] - fits[both, second])
            )
        return np.mean(areas)

    known = np.arange(5, 300)
    assert scores.values["auc"] == pytest.approx(auc(known))
    resampled = np.std([auc(random.choice(known, len(known))) for _ in range(200)])
    error = item_error(Sentiment.metrics[-1], scores.items["auc"], scores.values["auc"])
    assert error == pytest.approx(resampled, rel=0.15)


def test_the_error_of_balanced_accuracy_is_that_of_its_labels_accuracies():
    """Of 900 items of one label 90% are right, and of 100 of another 40%. 50 are not covered."""
    data = Labelled([""] * 1050, ["c"] * 900 + ["b"] * 100 + ["a"] * 50)
    guesses = np.repeat(list("cbbca"), [810, 90, 40, 60, 50])
    scores = Subject().scored(guesses, data, np.arange(1050) < 1000)
    (metric,) = (each for each in Subject.metrics if each.name == "balanced_accuracy")
    assert scores.values[metric.name] == pytest.approx(0.65)
    assert item_error(metric, scores.items[metric.name], 0.65) == pytest.approx(
        (0.9 * 0.1 / 900 + 0.4 * 0.6 / 100) ** 0.5 / 2, rel=0.001
    )


def test_a_label_that_names_no_bucket_is_refused():
    with pytest.raises(InputError, match=r"label 'pos'.* buckets"):
        Sentiment().check(Labelled(["fine", "dull"], ["pos", "Negative"]))


@pytest.mark.parametrize(
    "text",
    [
        "null\ta\nNA\ta\ntrue\tb\n",
        "a,null\na,NA\nb,true\n",
        "Mine\n;Category;Word\n0;a;null\n1;a;NA\n2;b;\n3;b;true",
    ],
)
def test_labels_as_people_save_them(tmp_path, text):
    (tmp_path / "own").write_text(text)
    assert read_labelled(tmp_path / "own") == Labelled(["null", "NA", "true"], ["a", "a", "b"])


@pytest.mark.parametrize(
    ("name", "size"), [("ap", 402), ("bless", 200), ("esslli2008", 45), ("sst", 2210)]
)
def test_public_sets(mirror, name, size):
    assert len(wordbench.open_data(name).texts) == size


def test_public_graphs(mirror):
    for name, nodes, labels in [("blogcatalog", 10_312, 39), ("wikipedia-pos", 4777, 40)]:
        graph = wordbench.open_data(name)
        assert (len(graph.nodes), len(set(graph.labels[:, 1]))) == (nodes, labels)
        assert not len(graph.for_training().labels)


def test_an_item_without_a_bucket_is_not_covered(tmp_path, context):
    (tmp_path / "buckets").write_text("cat animal\ndog animal\ncar vehicle\n")
    data = Labelled(["dog", "bus", "van"], ["animal", "vehicle", "other"])
    scores = Subject(buckets=tmp_path / "buckets").evaluate(
        WordVectors(WORDS, VECTORS), data, context
    )
    assert (scores.values["accuracy"], scores.values["coverage"]) == (1, 2 / 3)


@given(
    st.lists(st.tuples(st.sampled_from([*WORDS, "CAT", "x"]), st.sampled_from("ab")), min_size=1)
)
def test_subject_matches_the_obvious_search_when_words_repeat(context, rows):
    units = dict(zip(WORDS, VECTORS / np.linalg.norm(VECTORS, axis=1)[:, None], strict=True))
    buckets = {word.lower(): label for word, label in reversed(rows) if word != "x"}
    expected = []
    for word, label in rows:
        others = buckets.keys() - {word.lower()}
        if word != "x" and others:
            nearest = max(others, key=lambda other: units[other] @ units[word.lower()])
            expected.append(buckets[nearest] == label)
    data = Labelled(*map(list, zip(*rows, strict=True)))
    values = Subject().evaluate(WordVectors(WORDS, VECTORS), data, context).values
    assert values["coverage"] == len(expected) / len(rows)
    assert values["accuracy"] == (np.mean(expected) if expected else None)
