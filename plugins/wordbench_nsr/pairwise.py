"""NSR's network, which says how much simpler one candidate is than another.

It is written once for numpy and torch: `xp` is either.
"""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from wordbench_nsr.features import weighted_cosines
from wordbench_nsr.learning import Weights, uniform

Sees = Literal["differences", "values", "both"]

COPIES = {"differences": 1, "values": 2, "both": 3}
"""How many times each feature enters the network."""
BINS, UNITS, LAYERS = 10, 8, 4
_SIGMA = 0.2  # of a bin's width


def start_weights(inputs: int, highway: bool, random: np.random.Generator) -> Weights:
    """A highway layer keeps its width, so there a linear layer comes first."""
    layers = LAYERS if highway else LAYERS - 1
    weights = {
        "input": uniform(random, inputs, UNITS),
        "layers": uniform(random, layers, UNITS, UNITS),
        "biases": np.zeros((layers + 1, UNITS), np.float32),
        "output": uniform(random, UNITS, 1),
    }
    if highway:
        weights["gates"] = uniform(random, layers, UNITS, UNITS)
        weights["gate_biases"] = np.full((layers, UNITS), -1, np.float32)
    return weights


class Network:
    """The network over given pairs. It sees the candidates' features, their differences or both.

    With `terms`, the last feature is BERT's weighted cosine, which changes as the weights learn.
    """

    def __init__(
        self,
        xp: Any,
        values: Any,
        terms: list[Any],
        ranges: Any,
        pairs: tuple[Any, Any],
        sees: Sees,
        binning: bool,
    ) -> None:
        self._xp, self._terms, self._pairs, self._sees, self._binning = (
            xp,
            terms,
            pairs,
            sees,
            binning,
        )
        fixed = values.shape[1] - bool(terms)
        self._fixed = self._encoded(values[:, :fixed], ranges[:, :fixed])
        self._cosine_ranges = ranges[:, fixed:]

    def preferences(self, weights: Weights, drop: Callable[[Any], Any]) -> Any:
        fixed = self._fixed.shape[1]
        inputs = self._fixed @ weights["input"][:fixed]
        if self._terms:
            cosines = weighted_cosines(self._terms, weights["bert"])[:, None]
            inputs = inputs + self._encoded(cosines, self._cosine_ranges) @ weights["input"][fixed:]
        return _layers(self._xp, weights, inputs, drop)

    def _encoded(self, values: Any, ranges: Any) -> Any:
        xp, (firsts, seconds), parts = self._xp, self._pairs, []
        if self._sees != "differences":
            each = _encode(xp, values, ranges[0], ranges[1], self._binning)
            parts += [each[firsts], each[seconds]]
        if self._sees != "values":
            differences = values[firsts] - values[seconds]
            parts.append(_encode(xp, differences, ranges[2], ranges[3], self._binning))
        return xp.hstack(parts)


def _encode(xp: Any, values: Any, low: Any, high: Any, binning: bool) -> Any:
    """Spread each feature over Gaussian bins: ten across its range, and one past each end."""
    position = (values - low) / (high - low + 1e-6)
    if not binning:
        return 2 * position - 1
    centres = xp.arange(-1, BINS + 1, dtype=values.dtype, device=values.device) + 0.5
    distances = (xp.clip(BINS * position, -1, BINS + 1)[:, :, None] - centres) / _SIGMA
    heights = xp.exp(-xp.clip(distances * distances, None, 60) / 2)
    return (heights / heights.sum(2)[:, :, None]).reshape(len(values), values.shape[1] * (BINS + 2))


def _layers(xp: Any, weights: Weights, inputs: Any, drop: Callable[[Any], Any]) -> Any:
    """`inputs` has been through the input weights. `drop` is dropout, before every later layer."""
    hidden = inputs + weights["biases"][0]
    if "gates" not in weights:
        hidden = xp.tanh(hidden)
    for layer in range(len(weights["layers"])):
        seen = drop(hidden)
        changed = xp.tanh(seen @ weights["layers"][layer] + weights["biases"][layer + 1])
        if "gates" in weights:
            gate = seen @ weights["gates"][layer] + weights["gate_biases"][layer]
            changed = hidden + (changed - hidden) * (1 + xp.tanh(gate / 2)) / 2
        hidden = changed
    return (hidden @ weights["output"])[:, 0]
