import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordbench
from wordbench import InputError
from wordbench.corpus.bags import bags_of
from wordbench_datasets.bags import Kos, UciFiles
from wordbench_datasets.corpora import Newsgroups
from wordbench_datasets.planted import Planted


def spelt(corpus):
    words = corpus.words()
    return [[words[i] for i in document] for document in corpus.documents()]


@pytest.mark.parametrize(
    "text",
    ["5\n3\n3\n2 1 2\n2 3 1\n4 2 1\n", "\ufeff5\r\n3\r\n\r\n3\r\n2\t1\t2\r\n\r\n2,3,1\r\n4 2 1 "],
)
def test_uci_keeps_empty_documents(prepared, tmp_path, text):
    (tmp_path / "docword.x.txt.gz").write_bytes(gzip.compress(text.encode()))
    (tmp_path / "vocab.x.txt").write_text("null\nNA\nthe\n")
    corpus = prepared(UciFiles(path=tmp_path / "docword.x.txt.gz").with_companions())
    assert spelt(corpus) == [[], ["null", "null", "the"], [], ["NA"], []]
    model = wordbench.train("gibbslda[min_count=1]", tmp_path / "docword.x.txt.gz", quiet=True)
    assert sorted(model.words) == ["NA", "null", "the"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2\n3\n2\n1 1 1\n1 4 1\n", "line 5: expected"),
        ("2\n3\n2\n2 1 1\n1 1 1\n", "line 5: expected a document from 2"),
        ("2\n3\n2\n1 0 1\n", "line 4"),
        ("2\n3\n2\n1 1 1\n2 1\n", "line 5"),
        ("2\n3\n2\n1 1 1\n", "promises 2 rows, and there are 1"),
        ("2\n3\n1\n1 1 1\U0010ffff\n", "line 4"),
        ("1 1 1\n", "line 1"),
        ("1\n1000000000000\n1\n", "limits"),
    ],
)
def test_bad_uci_names_its_line(prepared, tmp_path, text, message):
    (tmp_path / "docword").write_text(text)
    with pytest.raises(InputError, match=message):
        prepared(UciFiles(path=tmp_path / "docword"))


@given(st.lists(st.lists(st.integers(0, 9), max_size=12), min_size=1), st.integers(1, 20))
def test_bags_hold_whole_documents_wherever_blocks_end(documents, size):
    ids = np.array([each for document in documents for each in [*document, 2**32 - 1]], np.uint32)
    names = np.array([3, -1, 0, 1, -1, 2], np.int32)
    blocks = (ids[start : start + size] for start in range(0, len(ids), size))
    found = [each.tolist() for bags in bags_of(blocks, names) for each in bags.each()]
    assert found == [
        [names[w] for w in document if w < 6 and names[w] >= 0] for document in documents
    ]


def test_planted_corpora_are_seeded_and_follow_their_topics(prepared):
    dataset = Planted(documents=6000, words=50, topics=5)
    corpus = prepared(dataset)
    assert spelt(prepared(dataset.model_copy(update={"max_documents": 9}))) == spelt(corpus)[:9]
    expected = dataset.joint().sum(axis=0)[[int(word[1:]) for word in corpus.words()]]
    np.testing.assert_allclose(corpus.counts / corpus.token_count, expected, rtol=0.1)


def test_kos(mirror, prepared):
    corpus = prepared(Kos())
    assert (corpus.document_count, corpus.token_count) == (3430, 467_714)


def test_20news_has_labels_and_no_headers(mirror, prepared):
    corpus = prepared(Newsgroups())
    assert (corpus.document_count, corpus.split("test").document_count) == (11_314, 7532)
    assert corpus.has_labels
    assert len(set(corpus.split("test").labels())) == 20
    assert corpus.document_counts[corpus.words().index("subject")] < 1000


def test_a_users_file_is_not_given_the_catalogues_licence():
    assert (UciFiles.credit, UciFiles.licence) == ("", "none stated")
