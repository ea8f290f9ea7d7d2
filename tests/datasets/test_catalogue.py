import json

import pytest

from wordbench.engine.registry import Registry
from wordbench_datasets.sources import downloads


def dataset(name):
    return Registry().find("dataset", name)()


def test_checksums_agree_with_the_mirror(mirror):
    listed = {
        each["file"]: each["sha256"] for each in json.loads((mirror / "manifest.json").read_text())
    }
    ours = {
        each.name: each.sha256
        for each in downloads("")
        if each.name in listed and not each.by_members
    }
    assert len(ours) > 40
    assert ours.items() <= listed.items()


@pytest.mark.parametrize(
    ("name", "size", "first"),
    [
        ("rw", 2034, 5.88),
        ("wordsim353", 353, 6.77),
        ("simlex999", 999, 1.58),
        ("men", 3000, 50),
        ("simverb3500", 3500, 6.81),
    ],
)
def test_pairs(mirror, name, size, first):
    ratings = dataset(name).read().ratings
    assert (len(ratings), ratings[0]) == (size, first)


@pytest.mark.parametrize(
    ("name", "size", "sections"),
    [("google-analogy", 19_544, 14), ("msr-analogy", 8000, 16), ("bats", 98_000, 40)],
)
def test_analogies(mirror, name, size, sections):
    questions = dataset(name).read()
    assert (len(questions.prompts), len(questions.section_names)) == (size, sections)


def test_enwiki_has_the_published_vocabulary(mirror, prepared):
    corpus = prepared(dataset("enwiki-16m"))
    assert (corpus.document_count, len(corpus.vocabulary(5))) == (6213, 69_253)


def test_ptb_has_the_published_sizes(mirror, prepared):
    corpus = prepared(dataset("ptb"))
    sizes = {name: split["tokens"] + split["documents"] for name, split in corpus.splits.items()}
    assert sizes == {"train": 929_589, "validation": 73_760, "test": 82_430}
