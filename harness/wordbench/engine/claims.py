"""Find the two cells that each claim of a suite compares, so that a report can judge it."""

from typing import Any

from wordbench.engine.plan import Cell, Planner
from wordbench.engine.suites import Claim, Group, Suite
from wordbench.errors import InputError, suggest
from wordbench.executors.contract import Executor
from wordbench.resources import Resources


def planned_claims(suite: Suite, planner: Planner, executor: Executor) -> list[dict[str, Any]]:
    """Return what a run's record keeps of each claim: its own fields, and its two sides."""
    records = []
    for claim in suite.claims:
        alone = suite.model_copy(update={"groups": [claim], "claims": []})
        (group,) = alone.complete_groups()
        one_seed = group.model_copy(update={"seeds": 1})
        cells = planner.cells(alone.model_copy(update={"groups": [one_seed]}), executor)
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
