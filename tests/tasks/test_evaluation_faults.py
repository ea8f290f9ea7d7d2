"""Faults that any task on vectors could have."""

import numpy as np
import pytest

import wordbench
from wordbench import WordVectors

FILES = {
    "analogy": "null NA nan true\ngood bad NA nan\nnan true null NA\n",
    "similarity": "null,NA,1\nnan,true,2\ngood,bad,3\nnull,true,4\n",
    "categorization": "null,x\nNA,x\nnan,y\ntrue,y\n",
    "subject": "null,x\nNA,x\nnan,y\ntrue,y\n",
    "sentiment": "null,positive\nNA,positive\nnan,negative\ntrue,negative\n",
}
WORDS = ["unrelated", "null", "NA", "nan", "true", "good", "bad"]


@pytest.fixture
def scores(tmp_path):
    def scores(task, words, vectors):
        (tmp_path / "items").write_text(FILES[task])
        frame = wordbench.evaluate(
            WordVectors(words, vectors), f"{task}[data={tmp_path / 'items'}]"
        )
        return frame.set_index("metric")

    return scores


@pytest.mark.parametrize("task", FILES)
def test_words_like_null_count_and_an_unrelated_rows_length_does_not(scores, task):
    vectors = np.random.default_rng(0).normal(size=(len(WORDS), 3))
    plain = scores(task, WORDS, vectors).value
    vectors[0] *= 100
    assert plain["coverage"] == 1
    assert scores(task, WORDS, vectors).value.to_dict() == plain.to_dict()


@pytest.mark.parametrize("task", FILES)
def test_no_item_covered_is_no_score_with_the_reason(scores, task):
    rows = scores(task, ["good", "other"], np.eye(2))
    assert rows.value["coverage"] == 0
    rows = rows.drop("coverage")
    assert rows.value.isna().all()
    assert rows.reason.str.len().min() > 10


def test_a_graph_whose_nodes_are_unknown_has_no_score(tmp_path):
    (tmp_path / "edges").write_text("a b\nb c\n")
    (tmp_path / "labels").write_text("a x\nb y\nc x\n")
    data = f"{tmp_path / 'edges'}[labels={tmp_path / 'labels'}]"
    rows = wordbench.evaluate(WordVectors(["z"], [[1.0]]), "node-classification", data)
    assert list(rows[rows.metric != "coverage"].status) == ["unscored"] * 2
