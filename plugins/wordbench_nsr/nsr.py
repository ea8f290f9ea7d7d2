"""NSR (Xue, 2020) with its variants as options, and the two rankers that it improves on."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from wordbench import Context, option
from wordbench.ranking.data import Substitution
from wordbench_nsr import features, pairwise
from wordbench_nsr.base import NeuralRanker, WeightedRanker
from wordbench_nsr.learning import Weights, minimise, ordered_pairs
from wordbench_nsr.pairwise import Network, Sees


class Nsr(NeuralRanker):
    """The neural simplicity ranker: six features, Gaussian bins and a pairwise highway network."""

    name = "nsr"

    frequency: bool = option(True, "Web frequency")
    family: Literal["average", "max", "sum", "off"] = option(
        "average", "How the frequencies of a stem's family are joined"
    )
    family_weight: float = option(0.5, "The family's share in a word's frequency", ge=0, le=1)
    phrase: bool = option(True, "A phrase is as frequent as its rarest word")
    simple_wiki: bool = option(True, "Ratio of frequencies in Simple and ordinary Wikipedia")
    ngram: bool = option(True, "Trigram scores in the context")
    bert: Literal["weighted", "plain", "off"] = option(
        "weighted", "Cosine with the target in BERT, with or without a learnt weight a dimension"
    )
    lexicon: bool = option(True, "The Word Complexity Lexicon")
    length: bool = option(False, "Number of characters")
    syllables: bool = option(False, "Number of syllables")
    word2vec: bool = option(False, "Cosine with the target in skip-gram vectors")
    sees: Sees = option("differences", "Of a pair's features: differences, values or both")
    binning: bool = option(True, "Gaussian bins; without them, features are scaled")
    highway: bool = option(True, "Highway layers; without them, plain ones")
    loss: Literal["hinge", "squared"] = option("hinge", "The loss on a pair")
    labels: Literal["order", "difference"] = option("order", "1 and -1, or the difference in rank")
    epochs: int = option(100, "Full-batch steps of Adam", ge=1)
    rate: float = option(0.0025, "Learning rate", gt=0, le=1)
    dropout: float = option(0.2, "Dropout before the layers", ge=0, lt=1)

    @classmethod
    def example(cls, folder: Path) -> Self:
        fetched = dict.fromkeys(("frequency", "simple_wiki", "ngram", "lexicon", "word2vec"), False)
        return cls.model_validate(fetched | {"bert": "off", "length": True, "epochs": 5})

    @model_validator(mode="after")
    def _has_a_feature(self) -> Self:
        if not self.feature_names():
            raise ValueError("every feature is off.")
        return self

    def feature_names(self) -> list[str]:
        phrases = "rarest" if self.phrase else "independent"
        weight = 0 if self.family == "off" else self.family_weight
        chosen = {
            f"frequency:{self.family}:{weight}:{phrases}": self.frequency,
            "simple_ratio": self.simple_wiki,
            **{
                name: getattr(self, name)
                for name in ("ngram", "lexicon", "length", "syllables", "word2vec")
            },
            "cosine": self.bert != "off",  # last, as the weighted cosine takes its place
        }
        return [name for name, wanted in chosen.items() if wanted]

    def learnt_terms(self, items: Sequence[Substitution], device: str) -> list[Any]:
        return features.cosine_terms(items, device) if self.bert == "weighted" else []

    def learn(
        self,
        values: NDArray[np.float32],
        terms: list[Any],
        ranks: Sequence[list[int]],
        context: Context,
    ) -> "PairwiseRanker":
        import torch

        firsts, seconds = ordered_pairs([len(each) for each in ranks])
        flat = np.concatenate(ranks).astype(np.float32)
        gaps = flat[seconds] - flat[firsts]
        if self.loss == "hinge" or self.labels == "order":  # a tie has no order to learn
            firsts, seconds, gaps = firsts[gaps != 0], seconds[gaps != 0], gaps[gaps != 0]
        widest = (values[firsts] - values[seconds]).max(axis=0)
        ranges = np.stack([values.min(axis=0), values.max(axis=0), -widest, widest])
        inputs = (
            pairwise.COPIES[self.sees]
            * values.shape[1]
            * (pairwise.BINS + 2 if self.binning else 1)
        )
        start = pairwise.start_weights(inputs, self.highway, np.random.default_rng(context.seed))
        if terms:
            start["bert"] = np.ones(terms[0].shape[1], np.float32)

        def tensor(array: Any) -> torch.Tensor:
            return torch.as_tensor(array, device=context.device)

        network = Network(
            torch,
            tensor(values),
            [*map(tensor, terms)],
            tensor(ranges),
            (tensor(firsts), tensor(seconds)),
            self.sees,
            self.binning,
        )
        wanted = tensor(np.sign(gaps) if self.labels == "order" else gaps)
        torch.manual_seed(context.seed)

        def drop(hidden: torch.Tensor) -> torch.Tensor:
            return hidden * ((torch.rand_like(hidden) >= self.dropout) / (1 - self.dropout))

        def loss(weights: Weights) -> Any:
            said = network.preferences(weights, drop)
            if self.loss == "squared":
                return (said - wanted).square().mean()
            return (wanted.abs() - wanted.sign() * said).relu().mean()

        def on_step(step: int, value: float) -> None:
            context.log("loss", step, value)
            context.progress(step, self.epochs)

        weights = minimise(loss, start, self.rate, self.epochs, context.device, on_step)
        return PairwiseRanker(self.feature_names(), weights, self.sees, self.binning, ranges)


def _preset(name: str, default: Any) -> Any:
    """Give one of nsr's options another default, and keep its description."""
    return option(default, Nsr.model_fields[name].description or "")


class Nrr(Nsr):
    """The neural readability ranker (Maddela and Xu, 2018), as options of nsr, without PPDB."""

    name = "nrr"

    family: Literal["average", "max", "sum", "off"] = _preset("family", "off")
    phrase: bool = _preset("phrase", False)
    bert: Literal["weighted", "plain", "off"] = _preset("bert", "off")
    length: bool = _preset("length", True)
    syllables: bool = _preset("syllables", True)
    word2vec: bool = _preset("word2vec", True)
    highway: bool = _preset("highway", False)
    loss: Literal["hinge", "squared"] = _preset("loss", "squared")
    labels: Literal["order", "difference"] = _preset("labels", "difference")


class NeuralRanking(Nrr):
    """Neural Ranking (Paetzold and Specia, 2017): nrr without bins or the lexicon."""

    name = "neural-ranking"

    binning: bool = _preset("binning", False)
    lexicon: bool = _preset("lexicon", False)


@dataclass(eq=False, repr=False)
class PairwiseRanker(WeightedRanker):
    """A candidate's score is the sum of its preferences over the others."""

    sees: Sees
    binning: bool
    ranges: NDArray[np.float32]

    def score(self, substitutions: Sequence[Substitution], device: str) -> NDArray[np.floating]:
        values = features.table(self.features, substitutions, device)
        terms = features.cosine_terms(substitutions, device) if "bert" in self.weights else []
        return self.score_features(values, terms, [len(item.candidates) for item in substitutions])

    def score_features(
        self, values: NDArray[np.float32], terms: list[Any], sizes: Sequence[int]
    ) -> NDArray[np.floating]:
        pairs = ordered_pairs(sizes)
        network = Network(np, values, terms, self.ranges, pairs, self.sees, self.binning)
        said = network.preferences(self.weights, lambda hidden: hidden)
        return np.bincount(pairs[0], said, len(values)).astype(float)
