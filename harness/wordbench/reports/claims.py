"""Judge the claims of a suite on its rows."""

import math
from typing import Any, Literal, NamedTuple

from wordbench.results import Results, Row
from wordbench.stats import Sampler, difference, incomparable, on_common_items, ratio

HEADINGS = ["Claim", "Published", "Measured [95% interval]", "Needs", "Verdict", "Note"]


class Finding(NamedTuple):
    says: str
    published: str
    measured: str
    needs: str
    verdict: Literal["reproduced", "not reproduced", "inconclusive"]
    note: str


def findings(results: Results) -> list[Finding]:
    """A claim is reproduced if its interval lies inside its bounds, and not if wholly outside."""
    sample = Sampler(results)
    return [_judged(claim, results.rows, sample) for claim in results.suite.get("claims", [])]


def _judged(claim: dict[str, Any], rows: list[Row], sample: Sampler) -> Finding:
    sides = [[row for row in rows if side.items() <= row.items()] for side in claim["sides"]]
    failed = any(row["status"] == "failed" for side in sides for row in side)
    ones, others = ([row for row in side if row["metric"] == claim["metric"]] for side in sides)
    is_ratio, scale = claim["measure"] == "ratio", 100 if ones and ones[0]["unit"] == "share" else 1
    low = -math.inf if claim["at_least"] is None else claim["at_least"]
    high = math.inf if claim["at_most"] is None else claim["at_most"]

    def shown(value: float) -> str:
        return f"{_rounded(value)}x" if is_ratio else f"{_rounded(value * scale):+}"

    def finding(verdict: Any, measured: str = "", why: str = "") -> Finding:
        bounds = [("≥", low), ("≤", high)]
        needs = ", ".join(
            f"{sign} {shown(bound)}" for sign, bound in bounds if math.isfinite(bound)
        )
        note = " ".join(filter(None, [why, claim["differs"]]))
        return Finding(claim["says"], claim["published"], measured, needs, verdict, note)

    if failed or not (ones and others) or any(row["value"] is None for row in ones + others):
        return finding("inconclusive", why="A cell failed or gave no score.")
    if why := incomparable(ones + others, same_data=False):
        return finding("inconclusive", why=f"Not comparable: {why}.")
    samples = [sample(ones), sample(others)]
    one, other = on_common_items(samples) or samples
    if is_ratio and min(one.mean, other.mean) <= 0:
        return finding("inconclusive", why="A ratio needs two positive figures.")
    estimate = (ratio if is_ratio else difference)(one, other)
    means = f"{_rounded(one.mean * scale)} against {_rounded(other.mean * scale)}"
    if not estimate.over_seeds:
        return finding("inconclusive", f"{means}: {shown(estimate.value)}", "One seed is too few.")
    start, end = estimate.interval()
    measured = f"{means}: {shown(estimate.value)} [{shown(start)}, {shown(end)}]"
    if low <= start and end <= high:
        return finding("reproduced", measured)
    return finding("not reproduced" if end < low or start > high else "inconclusive", measured)


def _rounded(value: float) -> float:
    """Keep three figures, and every figure before the point."""
    return round(value) if 100 <= abs(value) < math.inf else float(f"{value:.3g}")
