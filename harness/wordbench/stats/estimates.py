"""Means, differences and ratios of samples, with Student's intervals and tests."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from wordbench.stats.samples import Sample, are_paired

ALPHA = 0.05
"""The share of comparisons without any real difference that may show one."""

Part = tuple[float, float]
"""A source of variance: its size, and its degrees of freedom."""


class Estimate(NamedTuple):
    value: float
    error: float
    """The standard error: of the logarithm, for a ratio. Infinite if nothing tells it."""
    freedom: float
    over_seeds: bool
    """False for one seed a side. The error is then that of the items alone, and too small."""
    is_ratio: bool = False

    def margin(self, confidence: float = 1 - ALPHA) -> float:
        if self.error in (0, math.inf):
            return self.error
        return float(stdtrit(self.freedom, (1 + confidence) / 2)) * self.error

    def interval(self, confidence: float = 1 - ALPHA) -> tuple[float, float]:
        margin = self.margin(confidence)
        if self.is_ratio:
            factor = math.exp(margin) if margin < 700 else math.inf
            return self.value / factor, self.value * factor
        return self.value - margin, self.value + margin

    def p_value(self) -> float:
        """Two-sided, against no difference."""
        distance = abs(math.log(self.value) if self.is_ratio else self.value)
        if not distance or self.error == math.inf:
            return 1.0
        return 2 * float(stdtr(self.freedom, -distance / self.error)) if self.error else 0.0


def mean(sample: Sample) -> Estimate:
    parts = [(sample.variance / sample.size, sample.size - 1.0), _item_part(sample, 1)]
    return _combined(sample.mean, parts, sample.size > 1)


def difference(one: Sample, other: Sample) -> Estimate:
    """Estimate `one` - `other`. Seeds are independent, and items are paired where they can be."""
    parts = _parts(one, other, 1, 1)
    return _combined(one.mean - other.mean, parts, one.size + other.size > 2)


def ratio(one: Sample, other: Sample) -> Estimate:
    """Estimate `one` / `other`, which must both be positive."""
    parts = _parts(one, other, one.mean, other.mean)
    return _combined(one.mean / other.mean, parts, one.size + other.size > 2, is_ratio=True)


def holm(p_values: Sequence[float]) -> list[float]:
    """Correct p-values for their number, by Holm's method."""
    order, corrected = np.argsort(p_values), np.empty(len(p_values))
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    corrected[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return list(corrected.tolist())


def _parts(one: Sample, other: Sample, scale: float, other_scale: float) -> list[Part]:
    ours, theirs = one.variance / scale**2, other.variance / other_scale**2
    if one.size > 1 and other.size > 1:
        parts = [(ours / one.size, one.size - 1.0), (theirs / other.size, other.size - 1.0)]
    else:  # a lone seed is taken to vary as the other side's seeds do
        parts = [((ours + theirs) * (1 / one.size + 1 / other.size), one.size + other.size - 2.0)]
    if one.items and other.items and are_paired(one.items, other.items):
        pulls = one.items.pulls / scale - other.items.pulls / other_scale
        return [*parts, (float(pulls @ pulls), min(one.items.count, other.items.count) - 1.0)]
    return [*parts, _item_part(one, scale), _item_part(other, other_scale)]


def _item_part(sample: Sample, scale: float) -> Part:
    return (sample.item_error / scale) ** 2, sample.items.count - 1 if sample.items else 1e6


def _combined(
    value: float, parts: list[Part], over_seeds: bool, is_ratio: bool = False
) -> Estimate:
    """Add the variances, with Satterthwaite's degrees of freedom."""
    variance = doubt = 0.0
    for size, freedom in parts:
        if size:
            variance += size
            doubt += size * size / freedom
    if not doubt:
        return Estimate(value, 0.0 if over_seeds else math.inf, math.inf, over_seeds, is_ratio)
    return Estimate(value, math.sqrt(variance), variance**2 / doubt, over_seeds, is_ratio)
