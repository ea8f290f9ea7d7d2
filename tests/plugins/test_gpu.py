"""What runs on a GPU, against the CPU or a slow obvious version."""

import numpy as np
import pytest
import torch

import wordbench
from wordbench import Context, DivergenceError, WordVectors
from wordbench.corpus.corpus import LINE_END
from wordbench_embeddings.word2vec import Skipgram
from wordbench_neural.lstm import Lstm
from wordbench_neural.lstm_training import Learner
from wordbench_neural.study import TorchCbow

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="torch finds no GPU")


@pytest.fixture
def on_gpu(tmp_path):
    return Context(0, 1, tmp_path, tmp_path, "cuda")


@pytest.mark.parametrize(("dim", "window", "negative"), [(100, 5, 5), (7, 1, 1), (300, 12, 31)])
def test_the_kernel_takes_the_steps_of_a_plain_loop(dim, window, negative, on_gpu):
    from wordbench_embeddings.gpu import GpuNetwork

    random, rate = np.random.default_rng(0), 1e-4  # so small that the order of steps is no matter
    options = Skipgram(dim=dim, window=window, negative=negative, amplify=2, sample=0)
    network = GpuNetwork(options, np.ones(400, np.int64), on_gpu)
    for table in (network._inputs, network._outputs):
        table[:, :dim].normal_(std=dim**-0.25)
    ids = np.where(random.random(150) < 0.1, LINE_END, random.integers(420, size=150))
    positions = network.draw(torch.as_tensor(ids.astype(np.uint32).view(np.int32), device="cuda"))
    inputs, outputs = network.vectors.astype(float), network.output_vectors.astype(float)
    candidates, firsts, lasts = (each.tolist() for each in positions)
    assert [each[0] for each in candidates] == ids[ids < 400].tolist()

    lines = np.cumsum(ids == LINE_END)[ids < 400]
    of_inputs, of_outputs, loss = np.zeros_like(inputs), np.zeros_like(outputs), 0
    for at, (centre, *negatives) in enumerate(candidates):
        assert lines[firsts[at]] == lines[lasts[at]]
        assert at - window <= firsts[at] <= at <= lasts[at] <= at + window
        targets = [(centre, 1, 1), *((each, 0, 2) for each in negatives if each != centre)]
        for word in (candidates[n][0] for n in range(firsts[at], lasts[at] + 1) if n != at):
            for target, label, weight in targets:
                error = label - 1 / (1 + np.exp(-inputs[word] @ outputs[target]))
                of_inputs[word] += rate * weight * error * outputs[target]
                of_outputs[target] += rate * weight * error * inputs[word]
                loss -= weight * np.log(1 - abs(error))
    assert network.train_positions(positions, rate, 0) == pytest.approx(loss, rel=0.02)
    for change, expected in (
        (network.vectors - inputs, of_inputs),
        (network.output_vectors - outputs, of_outputs),
    ):
        assert np.linalg.norm(change - expected) < 0.02 * np.linalg.norm(expected)


def test_negatives_follow_the_noise(on_gpu):
    from wordbench_embeddings.gpu import GpuNetwork

    counts = np.array([900, 50, 30, 15, 5])
    network = GpuNetwork(Skipgram(sample=0), counts, on_gpu)
    drawn = network.draw(torch.zeros(100_000, dtype=torch.int32, device="cuda")).candidates[:, 1:]
    shares = np.bincount(drawn.cpu().ravel()) / drawn.numel()
    np.testing.assert_allclose(shares, counts**0.75 / (counts**0.75).sum(), atol=0.003)


def test_skipgram_learns_and_reports_the_gpus_memory(themed_text, themed_pairs, tmp_path):
    rows = wordbench.run(
        trainers=["skipgram", "skipgram[hs=true]"],
        data=themed_text,
        tasks=f"similarity[data='{themed_pairs}']",
        device="cuda",
        out=tmp_path,
        quiet=True,
    )
    assert (rows[rows.metric == "spearman"].value > 0.8).tolist() == [True, True]
    assert rows[rows.metric == "spearman"].device.tolist() == ["cuda", "cpu"]
    assert (rows[rows.metric == "peak_gpu_mb"].value > 0).tolist() == [True]


def test_skipgram_reports_divergence(prepared, on_gpu):
    with pytest.raises(DivergenceError):
        Skipgram(rate=1e6, sample=0).fit(prepared("a b c " * 10_000), on_gpu)


def test_replayed_lstm_steps_are_the_cpus():
    text, found = np.random.default_rng(0).integers(50, size=5000), []
    for device in ("cpu", "cuda"):
        torch.manual_seed(0)
        learner = Learner(Lstm(), text, 50, device)
        learner.begin_epoch(0.3)
        for number in range(learner.windows):
            learner.train_window(number)
        found.append(learner.network.predict(text[:200]).log_chances)
    np.testing.assert_allclose(*found, atol=1e-2)


def test_the_loss_study_gives_the_cpus_vectors(themed_text, prepared, context, on_gpu):
    trainer, corpus = TorchCbow(gradient="full", epochs=1, rate=0.005), prepared(themed_text)
    np.testing.assert_allclose(
        trainer.fit(corpus, on_gpu).vectors, trainer.fit(corpus, context).vectors, atol=1e-3
    )


def test_queries_give_the_cpus_answers():
    vectors = np.random.default_rng(0).normal(size=(5000, 50))
    model = WordVectors([f"w{n}" for n in range(5000)], vectors)
    asked = [f"w{n} - w{n + 1} + w{n + 2}" for n in range(300)]
    cosines = [
        [[value for _, value in each.neighbours] for each in model.queries(asked, device=device)]
        for device in ("cpu", "cuda")
    ]
    np.testing.assert_allclose(*cosines, atol=1e-5)
