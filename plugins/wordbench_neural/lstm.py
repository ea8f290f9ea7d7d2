"""The trainer `lstm` (Zaremba, Sutskever and Vinyals, 2014), and its model."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from wordbench import Context, Corpus, option
from wordbench.errors import require
from wordbench.language import LanguageModel, LanguageTrainer, Predictions, Symbols
from wordbench.soundness import has_negatives_to_amplify

Weights = dict[str, NDArray[np.float32]]


class Preset(NamedTuple):
    units: int
    steps: int
    """How far back the gradient reaches."""
    dropout: float
    spread: float
    """Weights start within this distance of 0."""
    epochs: int
    steady_epochs: int
    decay: float
    """After the steady epochs, each has this share of the learning rate of the one before."""


PRESETS = {
    "small": Preset(200, 20, 0.0, 0.1, 13, 4, 1 / 2),
    "medium": Preset(650, 35, 0.5, 0.05, 39, 6, 1 / 1.2),
}


class Lstm(LanguageTrainer):
    """A two-layer LSTM language model, with a full softmax or amplified negative sampling."""

    name = "lstm"
    uses_device = True

    preset: Literal["small", "medium"] = option(
        "small", "small has 200 units; medium 650, with dropout"
    )
    epochs: int | None = option(None, "By default 13 for small and 39 for medium", ge=1)
    rate: float = option(1, "First learning rate", gt=0)
    negative: int = option(0, "Negatives for each word; 0 trains the full softmax", ge=0, le=1000)
    amplify: float = option(1, "Weight of the negative terms", gt=0, le=1e4)
    noise_power: float = option(0.75, "Negatives follow count to this power", ge=-4, le=4)
    _has_negatives = model_validator(mode="after")(has_negatives_to_amplify)

    @classmethod
    def example(cls, folder: Path) -> Self:
        return cls(epochs=1)

    def rates(self) -> list[float]:
        """Return each epoch's learning rate. The preset's schedule is stretched to `epochs`."""
        preset = PRESETS[self.preset]
        stages = np.linspace(1, preset.epochs, self.epochs or preset.epochs)
        return list(self.rate * preset.decay ** np.maximum(stages - preset.steady_epochs, 0))

    def check(self, data: Corpus) -> None:
        require("torch", extra="neural")
        super().check(data)

    def warm_up(self, data: Corpus, context: Context) -> None:
        from wordbench_neural.lstm_training import warm_up

        warm_up(context)

    def fit(self, data: Corpus, context: Context) -> "LstmModel":
        from wordbench_neural.lstm_training import train

        words = self.vocabulary(data)
        return LstmModel(words, train(self, data, len(words), context))


@dataclass(eq=False, repr=False)
class LstmModel(LanguageModel):
    weights: Weights

    def state(self) -> dict[str, Any]:
        return {"words": self.words, **self.weights}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(state.pop("words"), state)

    def predict(self, symbols: Symbols, device: str = "cpu") -> Predictions:
        from wordbench_neural.lstm_network import Network

        return Network.holding(self.weights, device).predict(symbols)
