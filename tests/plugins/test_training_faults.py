"""Faults that any trainer could have, tried on all of ours and on the adapters to gensim."""

import subprocess
import sys

import numpy as np
import pytest

import wordbench
from wordbench import Corpus, DivergenceError, Graph, InputError
from wordbench.corpus import cooccurrence
from wordbench.corpus.corpus import DOCUMENT_END
from wordbench_embeddings.huffman import huffman_tree
from wordbench_embeddings.sampling import keep_chances

PREDICTING = ["skipgram", "cbow", "fasttext", "doc2vec"]
OF_GENSIM = [f"gensim-{name}" for name in PREDICTING]
OF_TOPICS = ["gibbslda", "sparselda", "disklda", "sdlda"]
OF_TEXT = [*PREDICTING, "glove", "ppmi-svd", *OF_TOPICS]


def train(name, data, **options):
    if "fasttext" in name:
        options["buckets"] = 1000
    spec = f"{name}[{','.join(f'{key}={value}' for key, value in options.items())}]"
    return wordbench.train(spec if options else name, data, threads=1, quiet=True)


@pytest.mark.parametrize("name", [*PREDICTING[:3], *OF_GENSIM[:3], "ppmi-svd"])
def test_the_tail_of_one_long_line_from_a_generator_is_trained(name):
    """x and y share their contexts, which come only after 12,000 other tokens."""
    tail = [word for n in range(1000) for word in ("p", "xy"[n % 2], "q", f"w{n % 7}")]
    line = [f"w{n % 50}" for n in range(12_000)] + tail
    options = {} if name == "ppmi-svd" else {"sample": 0}  # it shares its counter with glove
    model = train(name, (each for each in [line]), dim=16, window=1, **options)
    assert model.query("x", 1)[0][0] == "y"


@pytest.mark.parametrize("name", OF_TEXT)
def test_a_generator_gives_the_model_that_a_list_does(tmp_path, name):
    documents = np.random.default_rng(0).choice(list("bcefghjk"), (40, 9)).tolist()
    train(name, iter(documents)).save(tmp_path / "once")
    train(name, documents).save(tmp_path / "listed")
    assert (tmp_path / "once").read_bytes() == (tmp_path / "listed").read_bytes()


@pytest.mark.parametrize("name", [*OF_TEXT, *OF_GENSIM, "gensim-lda", "sklearn-lda"])
def test_nothing_to_train_on_is_refused(name):
    with pytest.raises(InputError, match="no words"):
        train(name, [[], []])
    with pytest.raises(InputError, match="min_count is 9"):
        train(name, [["cat", "dog"] * 8], min_count=9)


@pytest.mark.parametrize("name", [*PREDICTING, *OF_GENSIM, "node2vec"])
def test_no_objective_is_refused(name):
    with pytest.raises(InputError, match="negative is 0 and hs is false"):
        train(name, "blogcatalog" if name == "node2vec" else "wiki-sample", negative=0)


@pytest.mark.parametrize("name", [*PREDICTING, *OF_GENSIM, "glove", "node2vec"])
def test_a_huge_rate_is_a_divergence_error(tmp_path, name):
    (tmp_path / "data").write_text("a b\nb c\nc a\n" if name == "node2vec" else "a b c " * 10_000)
    with pytest.raises(DivergenceError, match="rate"):
        train(name, tmp_path / "data", rate=1e6)


def test_glove_may_not_diverge_in_its_last_steps():
    with pytest.raises(DivergenceError, match="rate"):
        train("glove", [["a", "b"]] * 9, rate=1e6, epochs=1)


@pytest.mark.parametrize("name", ["skipgram", "fasttext", "glove", "gensim-cbow"])
def test_a_word_a_line_is_refused(name):
    with pytest.raises(InputError, match="no line holds two words"):
        train(name, [["a"], ["b"]] * 9)


EVERY_MODEL = """
import sys, wordbench
for name in sys.argv[2:]:
    # The limit differs, so that each process prepares the text for itself.
    data = "edges" if name == "node2vec" else f"text[phrases=true,max_vocabulary={sys.argv[1]}000]"
    wordbench.train(name, data, threads=1, quiet=True).save(f"{sys.argv[1]}/{name}")
"""


def test_one_seed_gives_the_same_bytes_under_any_hash_seed(tmp_path, themed_text, monkeypatch):
    (tmp_path / "text").write_text(themed_text.read_text()[:9000])
    (tmp_path / "edges").write_text("".join(f"n{n} n{n * n % 17}\n" for n in range(30)))
    for seed in "12":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        command = [sys.executable, "-P", "-c", EVERY_MODEL, seed, *OF_TEXT, "node2vec"]
        subprocess.run(command, cwd=tmp_path, check=True)
    for name in [*OF_TEXT, "node2vec"]:
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "2" / name).read_bytes(), name


@pytest.mark.parametrize("name", [*OF_TOPICS, "gensim-lda", "sklearn-lda"])
def test_documents_without_known_words_keep_their_rows(tmp_path, name):
    documents = ["a b", "", "rare", "a b"]
    (tmp_path / "text").write_text("\n".join(documents))
    model = train(name, tmp_path / "text", topics=3, min_count=2, stop_words="none")
    rows = model.infer(documents)
    assert rows.shape == (4, 3)
    np.testing.assert_allclose(rows[1:3], [model.alpha / model.alpha.sum()] * 2, rtol=1e-6)


def test_ids_are_read_past_an_offset_of_2_to_the_32(tmp_path):
    with (tmp_path / "train.ids").open("wb") as file:  # a sparse file takes no room
        file.seek(4 << 32)
        file.write(np.array([7, DOCUMENT_END], np.uint32).tobytes())
    corpus = Corpus(tmp_path, {}, None)
    assert corpus.read(1 << 32, 9).tolist() == [7, DOCUMENT_END]
    (tmp_path / "train.ids").unlink()


def test_counts_past_32_bits_act_as_their_ratios_do():
    counts = np.array([900, 70, 20, 9, 1])
    np.testing.assert_array_equal(keep_chances(counts << 32, 0.01), keep_chances(counts, 0.01))
    for large, small in zip(huffman_tree(counts << 32), huffman_tree(counts), strict=True):
        np.testing.assert_array_equal(large, small)


def test_pairs_of_the_last_ids_and_counts_past_2_to_the_24_are_exact(tmp_path):
    last, length = cooccurrence.MAX_WORDS - 1, (1 << 24) + 2
    np.resize(np.array([last, last - 1], np.uint32), length).tofile(tmp_path / "train.ids")
    parts = cooccurrence.count_pairs(Corpus(tmp_path, {}, None), last + 1, np.ones(1), 64, tmp_path)
    found = [entry for part in parts for entry in zip(*part, strict=True)]
    assert found == [(last - 1, last, length - 1)]
    (tmp_path / "train.ids").unlink()


def test_edges_whose_keys_pass_32_bits_stay_apart():
    nodes = [""] * 70_000
    graph = Graph.of(nodes, [(69_999, 1), (69_999, 69_998), (4463, 1)], [1, 2, 3], True, [])
    assert graph.targets[graph.starts[69_999] :].tolist() == [1, 69_998]
