from xml.etree import ElementTree

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st

from wordbench import InputError, WordVectors
from wordbench.vectors import nearest, queries

MODEL = WordVectors(
    [f"w{n}" for n in range(1500)], np.random.default_rng(0).normal(size=(1500, 20))
)


def test_answers_equal_gensims_across_batches(monkeypatch):
    monkeypatch.setattr(queries, "_RESULTS_AT_ONCE", 5000)
    peer = KeyedVectors(20)
    peer.add_vectors(MODEL.words, MODEL.vectors)
    answers = MODEL.queries(f"w{n} - W{n + 1} + w{n + 2}" for n in range(700))
    for n, answer in enumerate(answers):
        words, cosines = zip(*peer.most_similar([f"w{n}", f"w{n + 2}"], [f"w{n + 1}"]), strict=True)
        assert dict(answer.neighbours) == pytest.approx(
            dict(zip(words, cosines, strict=True)), abs=1e-5
        )
    assert n == 699


@given(st.integers(1, 1500), st.integers(1, 300), st.integers(1, 20))
def test_both_engines_match_a_full_sort(size, asked, count):
    vectors, wanted, count = MODEL.vectors[:size], MODEL.vectors[-asked:], min(count, size)
    expected = -np.sort(-wanted @ vectors.T)[:, :count]
    for rows, values in (
        nearest.nearest(vectors, wanted, count, 2),
        nearest.TorchSearch(vectors, "cpu")(wanted, count),
    ):
        np.testing.assert_allclose(values, expected, atol=1e-4)
        np.testing.assert_allclose(
            np.einsum("qd,qkd->qk", wanted, vectors[rows]), values, atol=1e-4
        )


def test_an_unknown_word_is_named():
    with pytest.raises(InputError, match="'e-mail'"):
        MODEL.query("w1 + e-mail")


def test_the_command_takes_arguments_a_file_and_standard_input(cli, tmp_path):
    MODEL.save(tmp_path / "m.bin")
    (tmp_path / "asked").write_text("w1\n\nw2 - w3\n")
    given = cli("query", "m.bin", "w1", "w2 - w3", "--top", 3).stdout
    assert [line.split("\t")[1] for line in given.splitlines()[:3]] == [
        word for word, _ in MODEL.query("w1", 3)
    ]
    assert cli("query", "m.bin", "--file", "asked", "--top", 3).stdout == given
    piped = cli("query", "m.bin", "--top", 3, stdin="w1\nnothing\nw2 - w3\n", status=1)
    assert (piped.stdout, piped.stderr) == (given, "The model does not know 'nothing'.\n")


def test_the_map_keeps_words_as_text_and_near_words_near(cli, tmp_path):
    WordVectors(["<script>", "b", "c"], [[1, 0, 0], [1, 0.1, 0], [0, 0, 1]]).save(
        tmp_path / "m.vec"
    )
    cli("query", "m.vec", "<script>", "b", "c", "--plot", "map.svg")
    labels = ElementTree.parse(tmp_path / "map.svg").findall("{*}text")
    assert [label.text for label in labels] == ["<script>", "b", "c"]
    first, second, third = (float(label.get("x")) for label in labels)
    assert abs(first - second) < abs(first - third) / 5


def test_a_query_of_too_many_terms_is_refused_and_its_neighbours_are_answered():
    model = WordVectors(["a", "b"], np.eye(2))
    long, short = model.queries([" + ".join("a" * 101), "a"])
    assert (long.neighbours, long.unknown) == ([], "A query may have at most 100 terms.")
    assert short.neighbours == [("b", 0)]


def test_accents_and_apostrophes_match_however_they_were_typed():
    model = WordVectors(["café", "don't"], [[1, 0], [1, 1]])
    assert model.find(["CAFE\u0301", "don’t"]) == [[0], [1]]
    assert model.query("cafe\u0301")[0][0] == "don't"


@pytest.mark.parametrize(("asked", "message"), [("a+b", "a space on each side"), ("a - a", "zero")])
def test_a_sum_without_a_meaning_is_refused(asked, message):
    with pytest.raises(InputError, match=message):
        WordVectors(["a", "b"], [[1, 0], [1, 1]]).query(asked)
