"""Give each metric of two sets of results a verdict."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from wordbench.gate.limits import Allowance, Limits, direction
from wordbench.gate.matching import Rows, matched_tasks, matched_variants
from wordbench.reports.columns import COST_UNITS
from wordbench.reports.selection import grouped, selected
from wordbench.results import Results, Row, are_trained, had_no_model
from wordbench.stats import Sample, difference, holm, incomparable
from wordbench.stats.estimates import ALPHA

Verdict = Literal["worse", "inconclusive", "not comparable", "better", "same"]

MOST_SEEDS = 1000
_FIRST_SEEDS = 3  # what to ask for while nothing is known of the spread


@dataclass(frozen=True)
class Finding:
    """The verdict on one metric, or on a whole task or variant that has none to compare."""

    variant: str
    data: str
    task: str
    metric: str
    verdict: Verdict
    reason: str = ""
    unit: str = ""
    base: float | None = None
    new: float | None = None
    margin: float | None = None
    """Half of the 95% interval of new - base."""
    tolerance: float | None = None
    seeds_needed: int | None = None
    """How many a side would decide it, if the means and spreads held."""


@dataclass(frozen=True)
class _Trial:
    """A metric whose verdict depends on how many others are tested."""

    finding: Finding
    base: Sample
    new: Sample
    tolerance: float
    better: str | None


def findings(base: Results, new: Results, limits: Limits, patterns: Sequence[str]) -> list[Finding]:
    rows = base.rows + new.rows
    wanted = selected(rows, patterns)
    if not patterns:
        wanted += [row for row in rows if not row["headline"] and limits.of(row).named]
    chosen = {(row["task_label"], row["metric"]) for row in wanted if _is_judged(row)}
    found = [
        each
        for pair in matched_variants(base.rows, new.rows)
        for each in _of_variant(*pair, limits, chosen)
    ]
    trials = [each for each in found if isinstance(each, _Trial)]
    decided = iter(_decide(trials))
    return [*_unfinished(new), *(next(decided) if isinstance(f, _Trial) else f for f in found)]


def _is_judged(row: Row) -> bool:
    """A cost without a direction, such as the time to prepare data, is not the trainer's."""
    return bool(row["metric"] and (row["better"] or row["unit"] not in COST_UNITS))


def _about(row: Row, verdict: Verdict, reason: str, task: str = "", metric: str = "") -> Finding:
    return Finding(row["variant"], row["data"], task, metric, verdict, reason)


def _unfinished(new: Results) -> Iterator[Finding]:
    """A run that was cut short must not pass on the seeds that it got through."""
    asked = new.runs[-1].get("steps", ()) if new.runs else ()
    begun = {(row["variant"], row["data"]) for row in new.rows}
    left = [step for step in asked if step["key"] not in new.outcomes]
    for name, steps in grouped(left, itemgetter("variant", "data")).items():
        if name in begun:  # the others are plainly missing
            yield _about(steps[0], "worse", f"missing: seed {steps[0]['seed']} did not finish")


def _of_variant(
    base: Rows, new: Rows, limits: Limits, chosen: set[tuple[str, str]]
) -> Iterator[Finding | _Trial]:
    if not new:
        yield _about(base[0], "worse", "missing")
        return
    old, fresh = ([row for row in rows if row["task"] == "resources"] for rows in (base, new))
    if failure := _of_failures(old, fresh, "training"):
        yield failure
        if failure.verdict == "worse" or not any(row["metric"] for row in new):
            return
    for before, after in matched_tasks(base, new):
        if not after:
            if any((row["task_label"], row["metric"]) in chosen for row in before):
                yield _about(new[0], "worse", "missing", before[0]["task_label"])
            continue
        old, fresh = ([row for row in rows if _was_tried(row)] for rows in (before, after))
        if own := _of_failures(old, fresh, after[0]["task_label"]):
            yield own
            if own.verdict == "worse":
                continue
        yield from _of_task(before, after, limits, chosen, are_trained(base + new))


def _of_task(
    base: Rows, new: Rows, limits: Limits, chosen: set[tuple[str, str]], trained: bool
) -> Iterator[Finding | _Trial]:
    before, after = (grouped(rows, itemgetter("metric")) for rows in (base, new))

    def judged(metric: str, other_items: bool) -> Finding | _Trial | None:
        sides = before.get(metric, []), after.get(metric, [])
        found = _of_metric(*sides, limits.of((sides[1] or sides[0])[0]))
        if not isinstance(found, _Trial):
            return found
        if other_items:
            return replace(found.finding, reason="the coverage differs")
        # A model file has no seeds, and coverage owes nothing to them.
        steady = metric == "coverage" and not found.base.variance + found.new.variance
        return _exactly(found) if steady or not trained else found

    coverage = judged("coverage", False) if "coverage" in before.keys() & after.keys() else None
    moved = isinstance(coverage, Finding) and coverage.verdict in ("better", "worse")
    for metric in filter(None, before | after):
        row = (after.get(metric) or before[metric])[0]
        if metric == "coverage" and moved and coverage:
            yield coverage
        elif (row["task_label"], metric) in chosen or limits.of(row).bounded:
            yield from filter(None, [judged(metric, moved)])


def _exactly(trial: _Trial) -> Finding:
    change = trial.new.mean - trial.base.mean
    if abs(change) <= trial.tolerance:
        return replace(trial.finding, verdict="same")
    if trial.better is None:
        return replace(trial.finding, reason="it changed, and has no direction")
    improved = (change > 0) == (trial.better == "higher")
    return replace(trial.finding, verdict="better" if improved else "worse")


def _was_tried(row: Row) -> bool:
    return row["task"] != "resources" and not had_no_model(row)


def _of_failures(base: Rows, new: Rows, task: str) -> Finding | None:
    before, after = (
        {row["seed"]: row for row in rows if row["status"] == "failed"} for rows in (base, new)
    )
    always_failed = bool(base) and all(row["status"] == "failed" for row in base)
    for seed, row in after.items():
        if seed not in before and not always_failed:
            return _about(row, "worse", f"failed with seed {seed}: {row['reason']}", task)
    for row in after.values():
        return _about(row, "not comparable", f"fails on both sides: {row['reason']}", task)
    if mended := [row for row in new if row["seed"] in before]:
        return _about(mended[0], "better", "no longer fails", task)
    return None


def _of_metric(base: Rows, new: Rows, allowance: Allowance) -> Finding | _Trial | None:
    row = (new or base)[0]
    before, after = (
        {each["seed"]: each["value"] for each in rows if each["value"] is not None}
        for rows in (base, new)
    )
    old, fresh = (Sample(list(values.values())) if values else None for values in (before, after))
    finding = replace(
        _about(row, "not comparable", "", row["task_label"], row["metric"]),
        unit=row["unit"],
        base=old.mean if old else None,
        new=fresh.mean if fresh else None,
    )
    if not new:
        elsewhere = row["task"] == "resources"  # such as the GPU's memory, on a machine without
        return replace(
            finding, verdict="not comparable" if elsewhere else "worse", reason="missing"
        )
    for each in new:
        if each["value"] is None and (
            each["seed"] in before or (not fresh and (old or allowance.bounded))
        ):
            return replace(finding, verdict="worse", reason=f"no score: {each['reason']}")
    if not fresh:
        return None
    if breach := allowance.breach(fresh.mean, row["unit"]):
        return replace(finding, verdict="worse", reason=breach)
    if not old:
        return replace(finding, reason="the base has no score")
    if reason := incomparable([each for each in base + new if each["value"] is not None]):
        return replace(finding, reason=reason)
    tolerance = allowance.tolerance(old.mean)
    finding = replace(finding, tolerance=tolerance)
    repeated = all(math.isclose(after[s], before.get(s, math.nan), rel_tol=1e-6) for s in after)
    if repeated:
        reason = "identical" if len(after) == len(before) else "identical on the shared seeds"
        return replace(finding, verdict="same", reason=reason)
    return _Trial(finding, old, fresh, tolerance, direction(row))


def _decide(trials: list[_Trial]) -> Iterator[Finding]:
    """A change must be significant among all the trials, and larger than its tolerance."""
    changes = [difference(trial.new, trial.base) for trial in trials]
    one_sided = holm([change.p_value() / 2 for change in changes])
    for trial, change, chance in zip(trials, changes, one_sided, strict=True):
        size, margin = abs(change.value), change.margin()
        finding = replace(trial.finding, margin=margin if change.over_seeds else None)
        if size + change.margin(1 - 2 * ALPHA) <= trial.tolerance:  # two one-sided tests
            yield replace(finding, verdict="same")
        elif size > trial.tolerance and chance < ALPHA:
            yield _exactly(replace(trial, finding=finding))
        elif trial.better is None and not change.over_seeds and size <= trial.tolerance:
            yield replace(finding, verdict="same")
        else:
            needed = _seeds_needed(trial, len(trials))
            reason = f"needs {needed or f'over {MOST_SEEDS:,}'} seeds"
            reason += "" if change.over_seeds else " or more"
            yield replace(finding, verdict="inconclusive", reason=reason, seeds_needed=needed)


def _seeds_needed(trial: _Trial, tests: int) -> int | None:
    variances = [side.variance for side in (trial.base, trial.new) if side.size > 1]
    if not variances:
        return _FIRST_SEEDS
    size = abs(trial.new.mean - trial.base.mean)
    seeds = np.arange(min(trial.base.size, trial.new.size) + 1, MOST_SEEDS + 1)
    errors = np.sqrt(2 * np.mean(variances) / seeds)
    # Welch's degrees of freedom, for sides of one size.
    freedom = (seeds - 1) * 2 * np.mean(variances) ** 2 / np.mean(np.square(variances))
    if size > trial.tolerance:
        decisive = stdtrit(freedom, 1 - ALPHA / tests) * errors < size
    else:
        decisive = size + stdtrit(freedom, 1 - ALPHA) * errors <= trial.tolerance
    return int(seeds[decisive.argmax()]) if decisive.any() else None
