"""What the trainers here share, and what their models do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Self

from wordbench import Context, Input, InputError, Ranker, Trainer
from wordbench.ranking.data import Rankings, Substitution
from wordbench_nsr import features
from wordbench_nsr.learning import Weights

_PREFIX = "weights."


class NeuralRanker(Trainer):
    takes = Rankings
    makes = Ranker
    uses_device = True

    def feature_names(self) -> list[str]:
        raise NotImplementedError

    def learnt_terms(self, items: Sequence[Substitution], device: str) -> list[Any]:
        """Return the parts of a feature that is itself learnt, if there is one."""
        return []

    def learn(
        self, values: Any, terms: list[Any], ranks: Sequence[list[int]], context: Context
    ) -> "WeightedRanker":
        raise NotImplementedError

    def fit(self, data: Rankings, context: Context) -> "WeightedRanker":
        items = data.substitutions()
        values = features.table(self.feature_names(), items, context.device)
        model = self.learn(values, self.learnt_terms(items, context.device), data.ranks(), context)
        model.seen = [item.sentence_digest for item in items]
        return model

    def inputs(self) -> Mapping[str, Input]:
        features.require_libraries()
        return features.inputs_of(self.feature_names())

    def check(self, data: Rankings) -> None:
        if not any(len(set(ranks)) > 1 for ranks in data.ranks()):
            raise InputError("no row has candidates of different ranks.")

    def warm_up(self, data: Rankings, context: Context) -> None:
        """Features are shared by seeds and variants, so they are not one cell's training time."""
        import_module("torch")
        features.table(self.feature_names(), data.substitutions(), context.device)


@dataclass(eq=False, repr=False)
class WeightedRanker(Ranker):
    """It names its features, whose word lists and language models are fetched when first used."""

    features: list[str]
    weights: Weights

    def state(self) -> dict[str, Any]:
        state = super().state()
        return {_PREFIX + name: each for name, each in state.pop("weights").items()} | state

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        names = [name for name in state if name.startswith(_PREFIX)]
        weights = {name.removeprefix(_PREFIX): state.pop(name) for name in names}
        return cls(weights=weights, **state)
