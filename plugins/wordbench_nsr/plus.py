"""Our own ranker: language models' scores and word norms, learnt over whole lists.

Its defaults are what `selection.py` chose on SemEval's trial set.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from wordbench import Context, option
from wordbench.errors import suggest
from wordbench.ranking.data import Substitution
from wordbench_nsr import features
from wordbench_nsr.base import NeuralRanker, WeightedRanker
from wordbench_nsr.learning import Weights, minimise, ordered_pairs, uniform

Values = NDArray[np.float32]

_LANGUAGE_MODELS = ("bert", "bert:paired", "roberta", "roberta:paired", "gpt2")
"""A paired model reads the original sentence before the masked one."""

GROUPS = {
    "web": ["frequency:off:0:rarest", "frequency:max:0.5:rarest"],
    "wordfreq": ["wordfreq"],
    "subtitles": ["subtitles"],
    "simple_wiki": ["simple_ratio"],
    "lexicon": ["lexicon"],
    "age": ["age"],
    "shape": ["length", "syllables", "words"],
    "target": ["is_target"],
    "ngram": ["ngram"],
    "cosine": ["cosine"],
    **{name.replace(":", "_"): [name] for name in _LANGUAGE_MODELS},
    "rivals": ["rivals"],
}

_CHOSEN = (
    "web+wordfreq+subtitles+simple_wiki+lexicon+shape+target+cosine+bert+bert_paired+gpt2+rivals"
)
_STEPS, _RATE, _HIDDEN_UNITS = 120, 0.03, 8


class NsrPlus(NeuralRanker):
    """Our own ranker: language models' scores and word norms, compared within each list."""

    name = "nsr-plus"

    features: str = option(_CHOSEN, "Groups of features, joined by +")
    shares: bool = option(True, "Add each language model's probability as a share of the list's")
    relative: bool = option(False, "Add each feature's rank among the candidates")
    listwise: float = option(0, "Weight of the loss on the first choice, against pairs", ge=0, le=1)
    picker: bool = option(True, "A second score, learnt on first choices alone, picks the simplest")
    members: int = option(
        0, "Small networks that add to the linear score, as an ensemble", ge=0, le=100
    )
    decay: float = option(0.03, "Weight decay", ge=0)

    @classmethod
    def example(cls, folder: Path) -> Self:
        return cls(features="shape+target", members=1)

    @model_validator(mode="after")
    def _known_groups(self) -> Self:
        for group in self.features.split("+"):
            if group not in GROUPS:
                raise ValueError(f"features has no group {group!r}. {suggest(group, GROUPS)}")
        return self

    def feature_names(self) -> list[str]:
        names = [name for group in self.features.split("+") for name in GROUPS[group]]
        return [f"share:{n}" if self.shares and n in _LANGUAGE_MODELS else n for n in names]

    def learn(
        self, values: Values, terms: list[Any], ranks: Sequence[list[int]], context: Context
    ) -> "ListRanker":
        import torch

        sizes = [len(each) for each in ranks]
        compared = _within_lists(values, sizes, self.relative)
        scale = compared.std(axis=0) + 1e-6
        scale[scale < 1e-5] = 1  # a feature that never varied here must not swamp the rest later
        start = {"linear": np.zeros(compared.shape[1], np.float32)}
        if self.picker:
            start["picker"] = np.zeros_like(start["linear"])
        if self.members:
            random = np.random.default_rng(context.seed)
            start["hidden"] = uniform(random, self.members, compared.shape[1], _HIDDEN_UNITS)
            start["bias"] = uniform(random, self.members, 1, _HIDDEN_UNITS)
            start["output"] = np.zeros((self.members, _HIDDEN_UNITS, 1), np.float32)

        flat, (better, worse) = np.concatenate(ranks), ordered_pairs(sizes)
        better, worse = (each[flat[better] < flat[worse]] for each in (better, worse))
        lists = np.repeat(np.arange(len(sizes)), sizes)
        is_best = flat == np.array([min(each) for each in ranks])[lists]
        arrays = compared / scale, better, worse, lists, is_best
        inputs, ahead, behind, owner, best = (
            torch.as_tensor(a, device=context.device) for a in arrays
        )

        def of_first_choices(scores: Any) -> Any:
            odds = scores.clamp(-40, 40).exp()
            totals = odds.new_zeros(len(odds), len(sizes))
            chosen = totals.index_add(1, owner, odds * best) / totals.index_add(1, owner, odds)
            return -chosen.log().mean()

        def loss(weights: Weights) -> Any:
            scores = _scores(torch, weights, inputs)
            of_pairs = torch.nn.functional.softplus(scores[:, behind] - scores[:, ahead]).mean()
            errors = (1 - self.listwise) * of_pairs + self.listwise * of_first_choices(scores)
            size = weights["linear"].square().sum()
            if self.members:
                for name in ("hidden", "output"):
                    size = size + weights[name].square().sum() / self.members / 4
            if self.picker:
                errors = errors + of_first_choices((inputs @ weights["picker"])[None])
                size = size + weights["picker"].square().sum()
            return errors + self.decay * size

        weights = minimise(loss, start, _RATE, _STEPS, context.device)
        return ListRanker(self.feature_names(), weights, self.relative, scale)


@dataclass(eq=False, repr=False)
class ListRanker(WeightedRanker):
    relative: bool
    scale: Values

    def score(self, substitutions: Sequence[Substitution], device: str) -> NDArray[np.floating]:
        values = features.table(self.features, substitutions, device)
        return self.score_features(values, [], [len(item.candidates) for item in substitutions])

    def score_features(
        self, values: Values, terms: list[Any], sizes: Sequence[int]
    ) -> NDArray[np.floating]:
        inputs = _within_lists(values, sizes, self.relative) / self.scale
        scores = np.asarray(_scores(np, self.weights, inputs).mean(axis=0))
        if "picker" not in self.weights:
            return scores
        picks = inputs @ self.weights["picker"]
        return np.where(picks == _highest(picks, sizes), _highest(scores, sizes) + 1, scores)


def _highest(scores: Values, sizes: Sequence[int]) -> Values:
    """Return, for each candidate, the highest score in its list."""
    return np.repeat(np.maximum.reduceat(scores, np.cumsum(sizes) - sizes), sizes)


def _within_lists(values: Values, sizes: Sequence[int], relative: bool) -> Values:
    """Take each list's mean from its features, and perhaps add how many rivals each one beats."""
    means = np.add.reduceat(values, np.cumsum(sizes) - sizes) / np.array(sizes)[:, None]
    columns = [values - np.repeat(means, sizes, axis=0)]
    if relative:
        firsts, seconds = ordered_pairs(sizes)
        wins = np.zeros_like(values)
        np.add.at(wins, firsts, np.sign(values[firsts] - values[seconds]))
        columns.append(wins / np.repeat(sizes, sizes)[:, None])
    return np.hstack(columns).astype(np.float32)


def _scores(xp: Any, weights: Weights, inputs: Any) -> Any:
    """Return a row of scores for each member of the ensemble, in numpy or in torch."""
    linear = (inputs @ weights["linear"])[None]
    if "hidden" not in weights:
        return linear
    return (
        linear + (xp.tanh(inputs @ weights["hidden"] + weights["bias"]) @ weights["output"])[..., 0]
    )
