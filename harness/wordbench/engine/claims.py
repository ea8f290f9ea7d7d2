"""Find the two cells that each claim of a suite compares, so that a report can judge it."""

from typing import Any

from wordbench.engine.cells import Cell, merged
from wordbench.engine.suites import Claim, Group, Suite
from wordbench.errors import InputError, suggest
from wordbench.resources import Resources


def planned_claims(suite: Suite, groups: list[list[Cell]]) -> list[dict[str, Any]]:
    """Return what a run's record keeps of each claim: its own fields, and its two sides.

    `groups` are the planner's, of which the last are the claims'.
    """
    records = []
    for claim, group in zip(suite.claims, groups[len(groups) - len(suite.claims) :], strict=True):
        seed = group[0].training.settings.seed
        cells = merged(cell for cell in group if cell.training.settings.seed == seed)
        if len(cells) == 2 and len(cells[0].evaluations) == len(cells[1].evaluations) <= 1:
            fields = claim.model_dump(mode="json", exclude=set(Group.model_fields))
            records.append(fields | {"sides": [_side(claim, cell) for cell in cells]})
        elif not suite.narrowed:
            raise InputError(
                f"The claim {claim.says!r} should compare two trainers on one data set, or one "
                "trainer on two, by one task."
            )
    return records


def _side(claim: Claim, cell: Cell) -> dict[str, str]:
    """Return the fields that this side's rows have."""
    tasks = [*(step.task for step in cell.evaluations.values()), Resources()]
    owners = {
        metric.name: labels
        for task, labels in zip(tasks, cell.labels(), strict=True)
        for metric in task.metrics
    }
    if (name := claim.metric.partition(":")[0]) not in owners:
        raise InputError(
            f"The claim {claim.says!r} has no metric {name!r}. {suggest(name, owners)}"
        )
    return {field: owners[name][field] for field in ("recipe", "task_recipe")}
