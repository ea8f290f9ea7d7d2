import math

import numpy as np
import pytest
import torch

import wordbench
from wordbench import Context, DivergenceError
from wordbench.corpus.datasets import TextFiles
from wordbench.engine.cells import Settings
from wordbench.engine.resolve import label
from wordbench.engine.steps import step_context
from wordbench.language import symbol_blocks
from wordbench_baselines.language import Trigram, Unigram
from wordbench_neural.lstm import Lstm, LstmModel
from wordbench_neural.lstm_network import Network
from wordbench_neural.lstm_training import Learner
from wordbench_tasks.perplexity import Perplexity

TRAINERS = [Unigram(), Trigram(), Lstm(epochs=1), Lstm(epochs=1, negative=5, amplify=3)]


@pytest.fixture(scope="module")
def chain(prepared, tmp_path_factory):
    """Each of 12 words is followed by one of two, and the last word ends a line."""
    random, lines = np.random.default_rng(0), []
    for _ in range(1500):
        steps = np.cumsum(random.integers(1, 3, 12))
        lines.append(" ".join(f"w{step}" for step in [0, *steps[steps < 11], 11]))
    path = tmp_path_factory.mktemp("chain") / "chain.txt"
    path.write_text("\n".join(lines))
    return prepared(TextFiles(path=path, held_out=0.1))


def true_perplexity(corpus):
    """Every step is a coin's toss, but for the first word, the end, and the one after w10."""
    words, lines = corpus.words(), list(corpus.split("test").lines())
    tosses = sum(words[each] not in ("w10", "w11") for line in lines for each in line)
    return 2 ** (tosses / sum(len(line) + 1 for line in lines))


@pytest.mark.parametrize(
    ("trainer", "margin"),
    [(Trigram(), 0.02), (Lstm(epochs=10), 0.05), (Lstm(epochs=10, negative=5, amplify=3), 0.08)],
    ids=["trigram", "softmax", "sampled"],
)
def test_perplexity_nears_that_of_the_source(trainer, margin, chain, context):
    model = trainer.fit(chain.for_training(), context)
    found = Perplexity().evaluate(model, chain, context).values["perplexity"]
    assert found == pytest.approx(true_perplexity(chain), rel=margin)


@pytest.mark.parametrize("trainer", TRAINERS, ids=label)
def test_chances_sum_to_one_and_survive_saving(trainer, prepared, context, tmp_path):
    trainer.fit(prepared("a b c a\nb a\n" * 9), context).save(tmp_path / "model.wb")
    model = wordbench.load(tmp_path / "model.wb")
    every = [model.predict(np.array([1, 0, last])) for last in range(model.line_end + 1)]
    for reading in zip(*every, strict=True):
        if reading[0] is not None:
            assert sum(math.exp(logs[-1]) for logs in reading) == pytest.approx(1, abs=1e-5)


@pytest.mark.filterwarnings("ignore::wordbench.InputWarning")
def test_unigram_by_hand_on_text_with_other_ids_blank_lines_and_new_words(prepared, context):
    model = Unigram().fit(prepared("a a a b\n"), context)  # a: 4, b: 2, unknown: 1, end: 2, of 9
    scores = Perplexity().evaluate(model, prepared("\n\nb b new a\n\n\nb\n"), context)
    assert scores.values["perplexity"] == pytest.approx((2**5 * 4 / 9**6) ** (-1 / 6))
    assert scores.values["coverage"] == 0.8
    assert scores.items["perplexity"][:, 1].tolist() == [4, 2]
    assert Perplexity().evaluate(model, prepared("x y\n"), context).values["perplexity"] is None


def test_long_text_is_scored_in_pieces_as_if_whole(monkeypatch):
    network = Network(7, 8, sampled=False)
    torch.nn.init.normal_(network.inputs)
    text = np.random.default_rng(0).integers(7, size=50)
    whole = network.predict(text).log_chances
    monkeypatch.setattr("wordbench_neural.lstm_network._SCORES_AT_ONCE", 20)
    np.testing.assert_allclose(network.predict(text).log_chances, whole, atol=1e-5)


def test_the_correction_recovers_the_chances_from_the_optimum():
    chances, pressures = np.array([0.7, 0.2, 0.1]), np.array([6.0, 3.0, 0.5])
    best = chances / (pressures * (1 - chances) + chances)
    network = Network(3, 2, sampled=True)
    weights = {name: np.zeros_like(each) for name, each in network.weights().items()}
    weights |= {"head.bias": np.log(best / (1 - best)), "log_pressures": np.log(pressures)}
    predicted = LstmModel(["a"], weights).predict(np.arange(3))
    np.testing.assert_allclose(np.exp(predicted.log_chances), chances, rtol=1e-5)
    np.testing.assert_allclose(np.exp(predicted.of_sigmoids), best / best.sum(), rtol=1e-5)


def test_a_step_is_that_of_torchs_own_sgd(monkeypatch):
    monkeypatch.setattr("wordbench_neural.lstm_training.fast_float", lambda device: torch.float32)
    text = np.random.default_rng(0).permutation(440)  # no row twice, so that the norms are alike
    learner = Learner(Lstm(), text, 440, "cpu")
    plain = Network.holding(learner.network.weights())
    window = torch.as_tensor(text).view(20, -1).T[:21]
    hidden, _ = plain.read(plain.inputs[window[:-1]], plain.blank_state(20))
    (20 * torch.nn.functional.cross_entropy(plain.head(hidden), window[1:].flatten())).backward()
    torch.nn.utils.clip_grad_norm_(plain.parameters(), 5)
    torch.optim.SGD(plain.parameters(), 0.7).step()
    learner.begin_epoch(0.7)
    learner.train_window(0)
    for name, weights in learner.network.weights().items():
        np.testing.assert_allclose(weights, plain.weights()[name], atol=1e-6)


def test_the_sampled_head_moves_only_its_candidates():
    learner = Learner(Lstm(negative=2, noise_power=0), np.arange(40), 5000, "cpu")
    before = learner.network.head.weight.detach().clone()
    learner.begin_epoch(1)
    learner.train_window(0)
    assert 20 < (learner.network.head.weight != before).any(dim=1).sum() <= 20 * 3


def test_an_interrupted_run_resumes_to_the_same_weights(prepared, context, tmp_path):
    corpus, trainer = prepared("a b c a\nb a\n" * 9), Lstm(preset="medium", epochs=3, negative=2)
    whole, seen = trainer.fit(corpus, context), []

    def stop_in_the_last_epoch(share):
        if share > 0.6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trainer.fit(corpus, Context(0, 1, tmp_path, tmp_path, on_progress=stop_in_the_last_epoch))
    again = Context(0, 1, tmp_path, tmp_path, on_progress=seen.append)
    resumed = trainer.fit(corpus, again)
    assert min(seen) > 0.6
    assert [point[1] for point in again.curves["loss"]] == [p[1] for p in context.curves["loss"]]
    for name, weights in whole.weights.items():
        np.testing.assert_array_equal(resumed.weights[name], weights)


def test_divergence_gives_no_model(chain, context):
    with pytest.raises(DivergenceError, match="Lower rate"):
        Lstm(epochs=1, rate=1e6).fit(chain, context)


def test_the_schedules_are_the_published_ones():
    assert Lstm().rates() == [1, 1, 1, 1, *(0.5**n for n in range(1, 10))]
    assert Lstm(preset="medium").rates()[5:7] == pytest.approx([1, 1 / 1.2])


def test_the_treebank_has_its_published_size(mirror):
    corpus = wordbench.open_data("ptb")
    words = Lstm().vocabulary(corpus)
    sizes = [sum(map(len, symbol_blocks(corpus.split(name), len(words)))) for name in corpus.splits]
    assert (len(words) + 1, sorted(sizes)) == (10_000, [73_760, 82_430, 929_589])


def test_on_a_users_text_from_the_command_line(cli, themed_text):
    trainers = ["-t", "unigram", "-t", "trigram", "-t", "lstm[epochs=2,negative=5]"]
    rows = cli.rows("run", *trainers, "-d", themed_text, "-e", "perplexity", "--threads", 1)
    found = {row["trainer"]: row["value"] for row in rows if row["metric"] == "perplexity"}
    assert max(found["trigram"], found["lstm"]) < found["unigram"] / 2
    assert [row["trainer"] for row in rows if row["metric"] == "sigmoid_perplexity"] == ["lstm"]


@pytest.mark.parametrize(("error", "kept"), [(OSError(28, "Full"), True), (ValueError(), False)])
def test_a_checkpoint_outlasts_a_full_disk(error, kept):
    with pytest.raises(type(error)), step_context(str(kept), Settings(0, 1), print) as context:
        (context.scratch / "checkpoint.wb").touch()
        raise error
    assert (context.scratch / "checkpoint.wb").exists() == kept
