import json

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wordbench.corpus import phrases
from wordbench.topics.model import DenseTopics


@given(st.lists(st.integers(0, 2), min_size=1, max_size=40), st.integers(1, 9))
def test_pairs_join_from_the_left_wherever_blocks_end(ids, size):
    known, expected, at = {(0, 0): 3, (0, 1): 4, (1, 2): 5}, [], 0
    while at < len(ids):
        expected.append(known.get(tuple(ids[at : at + 2]), ids[at]))
        at += 1 + (expected[-1] > 2)
    blocks = (np.array(ids[at : at + size], np.uint32) for at in range(0, len(ids), size))
    pairs = np.array([first << 32 | second for first, second in known], np.uint64)
    assert np.concatenate(list(phrases._joined(blocks, pairs, 3))).tolist() == expected


def test_a_name_becomes_one_word_in_training_and_in_new_text(prepared):
    random = np.random.default_rng(0)
    texts = [" ".join(f"w{n}" for n in random.integers(40, size=200)) for _ in range(30)]
    records = [json.dumps({"text": f"Alan Turing {text}", "kind": "x"}) for text in texts]
    corpus = prepared("\n".join(records), phrases=True, label="kind", held_out=0.2)
    words = corpus.vocabulary().words
    assert [word for word in words if not word.startswith("w") or "_" in word] == ["alan_turing"]
    assert corpus.split("test").has_labels
    assert words[next(corpus.split("test").documents())[0]] == "alan_turing"
    model = DenseTopics(["alan_turing", "w1"], corpus.tokenised, np.full(2, 0.1), np.eye(2))
    assert model.infer(["Alan Turing"])[0, 0] > 0.9
    assert next(model.encode_corpus(prepared("Alan Turing")))[0, 0] > 0.9


def test_new_text_is_joined_as_the_training_text_was(prepared):
    """Only pairs are joined, from the left and within a line. A half may hold an underscore."""
    words = ["a_b", "a_b_c", "b_c", "a", "b", "c"]
    tokenised = {"tokens": "words", "case": "lower", "phrases": "joined"}
    model = DenseTopics(words, tokenised, np.full(6, 1e-6), np.eye(6))
    expected = {"a b c": ["a_b", "c"], "a\nb": ["a", "b"], "a_b c": ["a_b_c"], "": []}
    corpus = prepared("\n".join(json.dumps({"text": text}) for text in expected))
    for rows in (model.infer(expected), np.vstack([*model.encode_corpus(corpus)])):
        found = [[words[i] for i in np.flatnonzero(row > 0.3)] for row in rows]
        assert found == list(expected.values())
