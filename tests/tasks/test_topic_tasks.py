import json

import numpy as np
import pytest

import wordbench
from wordbench import InputError
from wordbench.topics.model import DenseTopics
from wordbench_baselines.language import Unigrams
from wordbench_datasets.planted import Planted
from wordbench_tasks.classification import TopicClassification
from wordbench_tasks.coherence import Coherence
from wordbench_tasks.perplexity import Perplexity

WORDS = {"tokens": "words", "case": "lower"}


def test_uniform_topics_over_100_words_score_100(prepared, context):
    corpus = prepared(Planted(words=100, held_out=0.2))
    model = DenseTopics(corpus.words(), None, np.full(7, 0.1), np.ones((100, 7)))
    assert Perplexity().evaluate(model, corpus, context).values["perplexity"] == pytest.approx(100)


def test_the_hidden_half_does_not_inform_the_mixture(prepared, context):
    """With a topic for each word, and no word repeated, only the prior can predict a token."""
    corpus = prepared("p q r s\n" * 30)
    model = DenseTopics(list("pqrs"), WORDS, np.full(4, 0.5), np.eye(4))
    assert Perplexity().evaluate(model, corpus, context).values["perplexity"] == pytest.approx(
        4 / 0.5
    )


def test_inference_matches_the_obvious_iteration():
    random = np.random.default_rng(0)
    topics, alpha = random.dirichlet(np.full(30, 0.2), 19).T, random.random(19)
    model = DenseTopics([f"w{n}" for n in range(30)], WORDS, alpha, topics)
    documents = [random.integers(30, size=size) for size in (40, 0, 1, 7)]
    inferred = model.infer([[f"w{n}" for n in document] for document in documents], threads=2)
    for document, mixture in zip(documents, inferred, strict=True):
        expected = alpha / alpha.sum()
        for _ in range(50):
            shares = topics[document] * expected
            expected = alpha + (shares / shares.sum(1, keepdims=True)).sum(0)
            expected /= expected.sum()
        np.testing.assert_allclose(mixture, expected, atol=1e-5)


def test_npmi_in_closed_form(prepared, context):
    corpus = prepared("p q p z\np q z\np z\nr z\n")

    def score(*words):
        model = DenseTopics(list(words), WORDS, np.ones(2), np.ones((2, 2)))
        return Coherence().evaluate(model, corpus, context).values

    assert score("p", "q") == {"npmi": pytest.approx(np.log(4 / 3) / np.log(2)), "diversity": 0.5}
    assert score("p", "r")["npmi"] == score("p", "absent")["npmi"] == -1
    assert score("p", "z")["npmi"] == pytest.approx(0)


@pytest.mark.parametrize("task", [Perplexity(), Coherence()])
def test_a_model_with_phrases_is_scored_on_text_that_has_them_joined(prepared, context, task):
    words, text = ["new_york", "city", "new"], "new york city\nnew york is new\nis\n"
    model = DenseTopics(words, WORDS | {"phrases": "joined"}, np.ones(3), np.eye(3) + 0.1)
    apart, joined = (
        task.evaluate(model, prepared(each), context).values
        for each in (text, text.replace("new york", "new_york"))
    )
    assert apart == joined


def test_a_language_model_is_not_scored_on_bags_of_words(prepared, context):
    model = Unigrams(["w0"], np.log(np.full(3, 1 / 3)))
    with pytest.raises(InputError, match="bag of words"):
        Perplexity().evaluate(model, prepared(Planted(documents=5)), context)


def labelled(prepared, labels):
    records = (json.dumps({"text": label, "label": label}) for label in labels)
    return prepared("\n".join(records), label="label", held_out=0.3)


@pytest.mark.parametrize("block", [7, 1 << 16])
def test_classification_draws_from_all_of_a_sorted_corpus(prepared, context, monkeypatch, block):
    monkeypatch.setattr("wordbench.corpus.encoder._IDS_AT_ONCE", block)
    corpus = labelled(prepared, sorted("pqr" * 100))
    model = DenseTopics(list("pqr"), WORDS, np.ones(3), np.eye(3))
    scores = TopicClassification(documents=40).evaluate(model, corpus, context)
    assert (scores.values["accuracy"], len(scores.items["accuracy"])) == (1, 40)


def test_classification_refuses_one_label_before_training(prepared):
    with pytest.raises(InputError, match="two labels"):
        TopicClassification().check(labelled(prepared, "p" * 10))


@pytest.mark.parametrize("trainer", ["sdlda", "gibbslda", "tomotopy-lda", "gensim-lda"])
def test_empty_documents_keep_their_rows(cli, tmp_path, trainer):
    documents = ["a b", "", "rare", "a b"]
    (tmp_path / "four.txt").write_text("\n".join(documents) + "\n")
    cli("train", f"{trainer}[topics=3,min_count=2,iterations=5]", "-d", "four.txt", "-o", "m.wb")
    lines = cli("topics", "m.wb", "--infer", "four.txt").stdout.splitlines()
    mixtures = np.loadtxt(lines[1:], delimiter=",")[:, 1:]
    np.testing.assert_allclose(mixtures[1:3], np.full((2, 3), 1 / 3), atol=1e-5)
    np.testing.assert_allclose(
        wordbench.load(tmp_path / "m.wb").infer(documents), mixtures, atol=1e-5
    )


def test_a_whole_comparison_on_labelled_records(cli, tmp_path, themed_text):
    lines = themed_text.read_text().splitlines()[:600]
    records = [json.dumps({"text": f"The {line} of 1999", "theme": line[0]}) for line in lines]
    (tmp_path / "posts.jsonl").write_text("\n".join(records))
    tasks = ("-e", "perplexity", "-e", "coherence", "-e", "topic-classification")
    trainers = ("-t", "sdlda[topics=16,alpha=0.01]", "-t", "tomotopy-lda[topics=16,alpha=0.01]")
    rows = cli.rows("run", *trainers, "-d", "posts.jsonl[label=theme]", *tasks, "--threads", 1)

    def values(metric):
        return [row["value"] for row in rows if row["metric"] == metric]

    assert all(20 < value < 24 for value in values("perplexity"))  # a theme has 20 words
    assert min(values("accuracy")) > 0.98
    assert max(values("npmi")) > 0.3  # spare topics that stay empty score below 0
    assert "needs a label" in cli("run", *trainers, "-d", "posts.jsonl", *tasks, status=2).stderr


def test_perplexities_over_different_vocabularies_do_not_share_a_column(cli):
    sweep = "gibbslda[iterations=2,min_count=[1,50]]"
    table = cli("run", "-t", sweep, "-d", "planted", "-e", "perplexity").stdout
    assert table.count("perplexity #") == 2
    assert "(synthetic)" in table


def test_word_vectors_refuse_bags_of_words():
    with pytest.raises(InputError, match="bag of words"):
        wordbench.train("cbow", "planted")


def test_default_filters_give_readable_topics(cli):
    cli("train", "sparselda[iterations=60]", "-d", "wiki-sample", "-o", "m.wb", "--threads", 1)
    topics = [line.split()[1:] for line in cli("topics", "m.wb").stdout.splitlines()]
    assert len(topics) == 20
    assert not {"the", "of", "1"} & {word for topic in topics for word in topic}
    assert any({"apollo", "moon"} <= set(topic) for topic in topics)
