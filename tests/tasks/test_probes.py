import numpy as np
import pytest

import wordbench
from wordbench import WordVectors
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
        "coverage": 5 / 6,
    }
    assert Categorization().evaluate(model, KINDS, context).values["purity"] == 0.8


@pytest.mark.parametrize(("outputs", "accuracy"), [(None, 1), (VECTORS[:, ::-1], 0)])
def test_sentiment_uses_the_output_layer_when_there_is_one(tmp_path, context, outputs, accuracy):
    (tmp_path / "buckets.csv").write_text("word,bucket\ncat,Warm\ncar,cold\n")
    phrases = Labelled(["The dog, the van!", "a bus", "nothing known"], ["warm", "cold", "cold"])
    model = WordVectors(WORDS, VECTORS, output_vectors=outputs)
    values = Sentiment(buckets=tmp_path / "buckets.csv").evaluate(model, phrases, context).values
    assert values == {"accuracy": accuracy, "chance": 0.5, "coverage": 2 / 3}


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
