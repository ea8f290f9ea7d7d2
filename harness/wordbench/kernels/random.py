"""Random numbers for kernels, from a state that is passed in and handed back."""

import numpy as np
from numpy.typing import NDArray

from wordbench.kernels.jit import inline, kernel


@inline
def advance(state: np.uint64) -> tuple[np.uint64, np.uint64]:
    """Return the next state and 64 random bits (SplitMix64). Any state is a good seed."""
    state += np.uint64(0x9E3779B97F4A7C15)
    bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state, bits ^ (bits >> np.uint64(31))


@inline
def below(bits: np.uint64, limit: int) -> int:
    """Turn the high half of `bits` into an integer in [0, limit), for a limit under 2**32."""
    return np.int64(((bits >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32))  # type: ignore[return-value]


@inline
def unit(bits: np.uint64) -> np.float32:
    """Turn the low 24 bits into a float in [0, 1)."""
    return np.float32(np.int32(bits & np.uint64(0xFFFFFF))) * np.float32(2.0**-24)


@inline
def draw(table: NDArray[np.uint32], bits: np.uint64) -> int:
    """Draw from an `alias_table`."""
    column = table[np.uint32(below(bits, len(table)))]
    return np.int64(column[np.uint8(np.uint32(bits) >= column[2])])  # type: ignore[return-value]


def alias_table(values: NDArray[np.integer], weights: NDArray[np.float64]) -> NDArray[np.uint32]:
    """Build Walker's table, from which `draw` takes `values` in proportion to `weights`.

    A row holds a value, another, and the chance of the first in 32 bits.
    """
    heights = weights * (len(weights) / weights.sum())
    table = np.column_stack([values, values, np.zeros_like(values)]).astype(np.uint32)
    _level(heights, np.argsort(heights, kind="stable"), table)
    return table


@kernel
def _level(
    heights: NDArray[np.float64], order: NDArray[np.intp], table: NDArray[np.uint32]
) -> None:
    """Top up each short column from the tallest, which may then be short itself."""
    low, high = 0, len(order) - 1
    while low < high:
        if heights[order[high]] < 1:
            short = order[high]
            high -= 1
        else:
            short = order[low]
            low += 1
        table[short, 2] = min(max(heights[short], 0.0) * 2.0**32, 2.0**32 - 1)
        table[short, 1] = table[order[high], 0]
        heights[order[high]] -= 1 - heights[short]
