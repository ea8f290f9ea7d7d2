"""The layers of the LSTM language model."""

from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import dropout, logsigmoid

from wordbench.language import Predictions, Symbols
from wordbench_neural.lstm import Weights

LAYERS = 2
_SCORES_AT_ONCE = 1 << 21


class Network(nn.Module):  # type: ignore[misc]
    """`log_pressures` is kept by a head that negative sampling trains: see `Sampling`."""

    def __init__(self, symbols: int, units: int, sampled: bool) -> None:
        super().__init__()
        self.inputs = nn.Parameter(torch.empty(symbols, units))
        self.layers = nn.ModuleList(nn.LSTM(units, units) for _ in range(LAYERS))
        self.head = nn.Linear(units, symbols)
        self.register_buffer("log_pressures", torch.empty(symbols) if sampled else None)

    @classmethod
    def holding(cls, weights: Weights, device: str = "cpu") -> Self:
        symbols, units = weights["inputs"].shape
        network = cls(symbols, units, "log_pressures" in weights)
        network.load(weights)
        network.to(device)
        return network

    def load(self, weights: Weights) -> None:
        self.load_state_dict({name: torch.as_tensor(each) for name, each in weights.items()})

    def weights(self) -> Weights:
        return {name: each.cpu().numpy() for name, each in self.state_dict().items()}

    def blank_state(self, columns: int) -> Tensor:
        """Return each layer's output and cell, before any text."""
        return self.inputs.new_zeros(LAYERS, 2, 1, columns, self.inputs.shape[1])

    def read(self, embedded: Tensor, state: Tensor, drop: float = 0) -> tuple[Tensor, Tensor]:
        """Return a row for each step of each column, and the state after the last step."""
        hidden, after = embedded, []
        for layer, (output, cell) in zip(self.layers, state, strict=True):
            hidden, last = layer(dropout(hidden, drop), (output, cell))
            after += last
        return dropout(hidden, drop).flatten(0, 1), torch.stack(after).detach().view_as(state)

    def predict(self, symbols: Symbols) -> Predictions:
        line_end, state = len(self.inputs) - 1, self.blank_state(1)
        text = torch.as_tensor(np.append(line_end, symbols), device=self.inputs.device)
        found = np.empty((1 if self.log_pressures is None else 2, len(symbols)))
        step = _SCORES_AT_ONCE // len(self.inputs) + 1
        with torch.no_grad():
            for start in range(0, len(symbols), step):
                piece = text[start : start + step + 1, None]
                hidden, state = self.read(self.inputs[piece[:-1]], state)
                found[:, start : start + step] = self._log_chances(self.head(hidden), piece[1:])
        return Predictions(*found)

    def _log_chances(self, scores: Tensor, targets: Tensor) -> list[NDArray[np.float32]]:
        if self.log_pressures is None:
            return [scores.log_softmax(1).gather(1, targets)[:, 0].cpu().numpy()]
        own = scores.gather(1, targets)[:, 0]
        # At the optimum, pressure * exp(score) is the odds of the word.
        odds = own + self.log_pressures[targets[:, 0]], scores + self.log_pressures
        return [
            (logsigmoid(one) - every.sigmoid_().sum(1).log()).cpu().numpy()
            for one, every in (odds, (own, scores))
        ]
