import numpy as np
import pytest
import torch

import wordbench
from wordbench import InputError
from wordbench.vectors.conditional import Examples, optimum
from wordbench_neural.objective import Sampling, full_loss
from wordbench_neural.study import TorchCbow, TorchSkipgram
from wordbench_tasks.distances import Distances

COUNTS = np.array([[70, 20, 6, 4], [10, 10, 20, 160], [3, 60, 30, 7]])
NOISE = np.array([4, 3, 2, 1])
LOSSES = ["l1", "l2", "cross-entropy"]


def trained_table(loss, negative=None, amplify=1):
    """Minimise over a free score for each context and word. No negatives given: all of them."""
    torch.manual_seed(0)
    cells = np.repeat(np.arange(COUNTS.size), 3 * COUNTS.ravel())
    contexts, targets = torch.as_tensor(np.array(np.divmod(cells, 4)))
    scores = torch.zeros(3, 4, requires_grad=True)
    sampling = Sampling(NOISE, 1, negative or 0, amplify, "cpu")
    optimiser = torch.optim.Adam([scores], betas=(0.8, 0.9))
    for rate in np.linspace(0.15, 0, 250):
        optimiser.param_groups[0]["lr"] = rate
        optimiser.zero_grad()
        if negative is None:
            full_loss(loss, scores[contexts], targets, amplify).backward()
        else:
            candidates = sampling.candidates(targets)
            sampling.loss(loss, scores[contexts].gather(1, candidates), candidates).backward()
        optimiser.step()
    return scores.detach().sigmoid().numpy()


def closed_form(loss, c):
    totals = COUNTS.sum(axis=1, keepdims=True)
    if loss == "l1":
        return (COUNTS / totals > c / (c + 1)).astype(float)
    return COUNTS / (c * (totals - COUNTS) + COUNTS)


@pytest.mark.parametrize("loss", LOSSES)
def test_the_full_gradient_reaches_the_empirical_conditional_or_its_rounding(loss):
    np.testing.assert_allclose(trained_table(loss), closed_form(loss, 1), atol=0.01)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(("negative", "amplify"), [(1, 1), (3, 1), (1, 3)])
def test_amplified_negatives_reach_the_optimum_of_as_many_more(loss, negative, amplify):
    pressures = negative * amplify * NOISE / NOISE.sum()
    expected = closed_form(loss, pressures)
    np.testing.assert_allclose(trained_table(loss, negative, amplify), expected, atol=0.025)
    shares = COUNTS / COUNTS.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(optimum(loss, shares, pressures), expected)


@pytest.mark.parametrize("loss", LOSSES)
def test_no_negatives_collapse_the_model(loss):
    assert trained_table(loss, negative=0).min() > 0.99


@pytest.mark.parametrize("whole", [False, True])
def test_examples_are_those_of_a_plain_loop(whole, prepared):
    random = np.random.default_rng(0)
    lines = [[f"w{n}" for n in random.zipf(1.6, random.integers(8))] for _ in range(60)]
    examples = Examples.of(prepared("\n".join(map(" ".join, lines))), 150, 3, 2, whole)
    first = [(number, word) for number, line in enumerate(lines) for word in line][:150]
    kept = [each for each in first if sum(word == each[1] for _, word in first) >= 3]
    expected = []
    for at, (line, word) in enumerate(kept):
        near = [w for n, w in kept[max(at - 2, 0) : at] + kept[at + 1 : at + 3] if n == line]
        expected += [(sorted(near), word)] if whole and near else [([w], word) for w in near]
    found = [
        (sorted(examples.words[n] for n in context if n >= 0), examples.words[target])
        for context, target in zip(examples.contexts, examples.targets, strict=True)
    ]
    assert sorted(found) == sorted(expected)


@pytest.mark.parametrize(
    "trainer",
    [
        TorchSkipgram(gradient="full", rate=0.02),
        TorchSkipgram(negative=2, amplify=3, loss="cross-entropy", rate=0.004),
        TorchSkipgram(gradient="full", optimiser="sparse-adam"),
        TorchCbow(negative=1, noise_power=1, optimiser="sparse-adam"),
    ],
    ids=lambda each: str(each.model_dump(exclude_defaults=True)),
)
def test_trainers_reach_their_optimum(trainer, prepared, context, tmp_path):
    corpus = prepared("a b\na b\na b\na c\nc d\nb d\n" * 200)
    trainer.model_copy(update={"epochs": 30, "batch": 200}).fit(corpus, context).save(
        tmp_path / "model.wb"
    )
    model = wordbench.load(tmp_path / "model.wb")
    found = Distances().evaluate(model, corpus, context).values
    assert found["from_optimum"] < 0.02
    assert (found["from_empirical"] < 0.02) == (trainer.gradient == "full")
    assert context.curves["from_optimum"][-1][1] == found["from_optimum"]
    other = Distances().evaluate(model, prepared("x y\n" * 9), context)
    assert other.values["from_optimum"] is None


def test_text_without_pairs_is_refused(prepared):
    with pytest.raises(InputError, match="share a line"):
        TorchSkipgram().check(prepared("a\nb\n" * 9))
