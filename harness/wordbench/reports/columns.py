"""A column of a comparison table: its entries, and what the tests say of them."""

import math
from dataclasses import dataclass
from functools import cached_property

from wordbench.stats import Estimate, Sample, difference, holm, mean, ratio
from wordbench.stats.estimates import ALPHA

COST_UNITS = ("s", "MB")


@dataclass(slots=True)
class Entry:
    """One metric of one variant, over its seeds."""

    sample: Sample | None
    seeds: int
    """How many seeds were run, with a score or without."""
    absence: str = ""
    """What to show if there is no score."""
    best: bool = False
    tied: bool = False
    """Whether it cannot be told from the best."""
    versus: Estimate | None = None
    """Its difference from the baseline, or for a cost its ratio."""
    differs: bool = False
    """Whether that is significant."""

    @property
    def whole(self) -> Sample | None:
        """Only a mean over all of its seeds is tested, or can be best."""
        return self.sample if self.sample and self.sample.size == self.seeds else None

    @property
    def margin(self) -> float:
        """Half of the 95% interval, or 0 where nothing tells it."""
        if not self.sample or not (self.sample.variance or self.sample.item_error):
            return 0
        return mean(self.sample).margin()


@dataclass(frozen=True)
class Column:
    task: str
    metric: str
    unit: str
    better: str | None
    entries: list[Entry]
    remark: str = ""
    """Sets it apart from another column of the same metric."""

    @cached_property
    def decimals(self) -> int:
        size = max((abs(each.sample.mean) for each in self.entries if each.sample), default=0)
        return decimals(size, self.unit)

    @property
    def scale(self) -> int:
        return 100 if self.unit == "share" else 1

    def number(self, value: float, sign: str = "-") -> str:
        return f"{self.scale * value:{sign}z.{self.decimals}f}"

    def relative(self, entry: Entry) -> str:
        if entry.versus is None:
            return ""
        value = entry.versus.value
        if not entry.versus.is_ratio:
            return self.number(value, "+")
        return f"{value:.{3 if value < 0.1 else 2 if value < 10 else 1}f}x"

    @property
    def heading(self) -> str:
        name = f"{self.metric} %" if self.unit == "share" else self.metric
        return f"{name} ({self.remark})" if self.remark else name

    def mark_best(self, with_ties: bool) -> None:
        """Equals as printed share the mark. The others are tested against the leader."""
        whole = [(entry, sample) for entry in self.entries if (sample := entry.whole)]
        if not (self.better and whole and sum(bool(each.sample) for each in self.entries) > 1):
            return
        choose = max if self.better == "higher" else min
        leader = choose((sample for _, sample in whole), key=lambda sample: sample.mean)
        best, tested = self.number(leader.mean), []
        for entry, sample in whole:
            entry.best = self.number(sample.mean) == best
            testable = with_ties and (sample.size + leader.size > 2 or sample.item_error)
            if testable and sample is not leader:
                tested.append((entry, self._p_value(sample, leader)))
        for (entry, _), chance in zip(tested, holm([p for _, p in tested]), strict=True):
            entry.tied = chance >= ALPHA and not entry.best

    def mark_against(self, baseline: int, trained: bool) -> None:
        """Of trained models, one seed a side proves nothing. Model files have no seeds to vary."""
        base = self.entries[baseline].whole
        if not (self.better and base):
            return
        tested = []
        for entry in self.entries:
            if (sample := entry.whole) and sample is not base:
                versus = ratio if self._in_proportion(sample, base) else difference
                entry.versus = versus(sample, base)
                if entry.versus.over_seeds or not trained:
                    tested.append((entry, self._p_value(sample, base)))
        for (entry, _), chance in zip(tested, holm([p for _, p in tested]), strict=True):
            entry.differs = chance < ALPHA

    def _in_proportion(self, one: Sample, other: Sample) -> bool:
        return self.unit in COST_UNITS and min(*one.values, *other.values) > 0

    def _p_value(self, one: Sample, other: Sample) -> float:
        """Costs are tested on a log scale, where one slow seed hides less."""
        if self._in_proportion(one, other):
            one, other = (Sample(list(map(math.log, each.values))) for each in (one, other))
        return difference(one, other).p_value()


def decimals(size: float, unit: str) -> int:
    """How many to print of figures up to `size`. Shares are printed as percentages."""
    if unit == "MB" or size >= 1000:
        return 0
    return 1 if unit == "share" or size >= 100 else 2 if size >= 10 or unit == "s" else 3
