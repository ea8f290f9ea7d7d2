"""What runs on a GPU, against the CPU."""

import numpy as np
import pytest
import torch

import wordbench
from wordbench import Context, WordVectors
from wordbench_neural.lstm import Lstm
from wordbench_neural.lstm_training import Learner
from wordbench_neural.study import TorchCbow

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="torch finds no GPU")


@pytest.fixture
def on_gpu(tmp_path):
    return Context(0, 1, tmp_path, tmp_path, "cuda")


def test_a_run_reports_the_gpus_memory(themed_text, tmp_path):
    trainers = ["lstm[epochs=1,negative=5]", "unigram"]
    rows = wordbench.run(
        trainers=trainers, data=themed_text, tasks="perplexity", device="cuda", out=tmp_path
    )
    assert rows[rows.metric == "perplexity"].device.tolist() == ["cuda", "cpu"]
    assert (rows[rows.metric == "peak_gpu_mb"].value > 0).tolist() == [True]


def test_lstm_steps_are_the_cpus():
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
