"""Intervals and tests over training seeds and test items. docs/statistics.md has the method.

sample = Sampler(results)
found = difference(sample(rows_of_one), sample(rows_of_another))
found.value, found.interval(), found.p_value()
"""

from wordbench.stats.estimates import Estimate, difference, holm, mean, ratio
from wordbench.stats.samples import Sample, Sampler, incomparable, on_common_items

__all__ = [
    "Estimate",
    "Sample",
    "Sampler",
    "difference",
    "holm",
    "incomparable",
    "mean",
    "on_common_items",
    "ratio",
]
