"""Does b - a + c lead to the answer?"""

import numpy as np

from wordbench import Context, Metric, Scores, Task, WordVectors, option
from wordbench.vectors.questions import Analogies


class Analogy(Task):
    """Word analogies by 3CosAdd and 3CosMul, in all and by section.

    Shares are of the questions whose words the model knows, but for those that end in _all.
    """

    name = "analogy"
    scores = WordVectors
    takes = Analogies
    metrics = (
        Metric("accuracy", unit="share"),
        Metric("top10", unit="share"),
        Metric("coverage", None, "share"),
        *(
            Metric(name, unit="share", headline=False)
            for name in ("accuracy_all", "top10_all", "accuracy_known", "accuracy_mul", "top10_mul")
        ),
    )

    data: str = option("google-analogy", "google-analogy, msr-analogy, bats, a file or a folder")
    candidates: int = option(300_000, "Only this many of the commonest words are used", ge=1)

    def evaluate(self, model: WordVectors, data: Analogies, context: Context) -> Scores:
        from wordbench_tasks.analogy_search import TOP, count_rivals

        rivals, covered = count_rivals(model, data, self.candidates, context.threads)
        listed = np.array([bool(rows) for rows in model.find(data.words, self.candidates)])
        known = covered & listed[data.prompts].all(axis=1)
        right = {
            "accuracy": rivals[:, 0] == 0,
            "top10": rivals[:, 0] < TOP,
            "accuracy_mul": rivals[:, 1] == 0,
            "top10_mul": rivals[:, 1] < TOP,
        }

        def shares(asked: np.ndarray) -> dict[str, float | None]:
            answered = asked & covered
            total = np.count_nonzero(answered)
            coverage = total / np.count_nonzero(asked)
            values: dict[str, float | None] = dict.fromkeys(metric.name for metric in self.metrics)
            if total:
                values |= {
                    key: np.count_nonzero(each & answered) / total for key, each in right.items()
                }
                values |= {
                    f"{key}_all": (values[key] or 0) * coverage for key in ("accuracy", "top10")
                }
            if (asked & known).any():
                values["accuracy_known"] = right["accuracy"][asked & known].mean()
            return values | {"coverage": coverage}

        names = data.section_names
        sections = {name: data.sections == number for number, name in enumerate(names)}
        syntactic = np.array([name.startswith("gram") for name in names])[data.sections]
        if self.data == "google-analogy":
            sections = {"semantic": ~syntactic, "syntactic": syntactic, **sections}
        sections = sections if len(sections) > 1 else {}
        items = {name: np.where(covered, each, np.nan) for name, each in right.items()}
        items |= {f"{key}_all": right[key] & covered for key in ("accuracy", "top10")}
        items |= {f"accuracy:{name}": items["accuracy"][asked] for name, asked in sections.items()}
        return Scores(
            shares(np.ones_like(covered)),
            {name: shares(asked) for name, asked in sections.items()},
            items,
            "no question has all of its words in the model",
        )
