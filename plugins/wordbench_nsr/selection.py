"""Choose settings by cross-validation on SemEval's trial set: `python -m wordbench_nsr.selection`.

The test split is never opened. Folds keep the ten sentences of a target word together.
"""

import itertools
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

import wordbench
from wordbench.ranking.data import Rankings
from wordbench.ranking.metrics import metrics, ranks_by, tallies
from wordbench_nsr import features
from wordbench_nsr.nsr import Nsr
from wordbench_nsr.plus import GROUPS, NsrPlus

FOLDS = 6
_SHUFFLES, _RESAMPLES = 10, 1000
_SENTENCES_PER_WORD = 10
_SMALLEST_GAIN = 0.001


def groups_of(data: Rankings) -> np.ndarray:
    """The file lists each word's sentences together. Runs that share a target are one group."""
    groups = np.arange(len(data.ranks())) // _SENTENCES_PER_WORD
    first_use: dict[str, int] = {}
    for number, item in enumerate(data.substitutions()):
        groups[groups == groups[number]] = groups[first_use.setdefault(item.target.lower(), number)]
    return np.unique(groups, return_inverse=True)[1]


def folds_of(data: Rankings, shuffle: int | None = None) -> np.ndarray:
    groups = groups_of(data)
    if shuffle is not None:
        groups = np.random.default_rng(shuffle).permutation(groups.max() + 1)[groups]
    return np.asarray(groups % FOLDS)


def cross_validate(
    trainer: Nsr | NsrPlus, data: Rankings, shuffle: int | None = None
) -> dict[str, np.ndarray]:
    """Return the tallies of each instance, from the fold that held it out."""
    items, ranks, folds = data.substitutions(), data.ranks(), folds_of(data, shuffle)
    sizes = np.array([len(each) for each in ranks])
    values = features.table(trainer.feature_names(), items, "cpu")
    terms = trainer.learnt_terms(items, "cpu")

    def part(chosen: np.ndarray) -> tuple[np.ndarray, list[Any]]:
        rows = np.repeat(chosen, sizes)
        return values[rows], terms and [terms[0][rows], terms[1][rows], terms[2], terms[3][rows]]

    scores = np.empty(len(values))
    for fold in range(FOLDS):
        learning, context = folds != fold, wordbench.Context(fold, 1, Path(), Path())
        model = trainer.learn(*part(learning), list(itertools.compress(ranks, learning)), context)
        held_out = model.score_features(*part(~learning), sizes[~learning].tolist())
        scores[np.repeat(~learning, sizes)] = held_out
    return tallies(ranks_by(scores, sizes.tolist(), 0), ranks)


def _figures(found: dict[str, np.ndarray]) -> np.ndarray:
    """The three metrics and their mean, the merit: P@1 alone is too noisy on 300 instances."""
    values = np.array(list(metrics(found).values()))
    return np.append(values, values.mean())


def _print_head(title: str, *more: str) -> None:
    columns = ["p_at_1", "pearson", "kappa", "merit", *more]
    print(f"\n{title}\n\n| change | {' | '.join(columns)} |\n|:--|{'--:|' * len(columns)}")


def _print_row(name: str, figures: Iterable[float]) -> None:
    print(f"| {name} | {' | '.join(f'{value:.4f}' for value in figures)} |", flush=True)


def best_of(title: str, current: Any, changes: Iterable[dict[str, Any]], data: Rankings) -> Any:
    """Print how each change fares, and take the best if it gains."""
    _print_head(title)
    best, bar = current, -np.inf
    for change in [{}, *changes]:
        trainer = current.model_copy(update=change)
        figures = _figures(cross_validate(trainer, data))
        _print_row(_described(current, change), figures)
        if figures[-1] > bar:
            best, bar = trainer, figures[-1] + (0 if change else _SMALLEST_GAIN)
    return best


def best_combination(
    title: str, current: NsrPlus, changes: dict[str, dict[str, Any]], data: Rankings
) -> NsrPlus:
    """Try every combination on shuffled folds. A gain's error is from resampling the groups."""
    _print_head(title, "gain", "standard error")
    groups = groups_of(data)
    members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
    draws = np.random.default_rng(0).integers(len(members), size=(_RESAMPLES, len(members)))
    samples = [np.concatenate([members[group] for group in draw]) for draw in draws]
    merits, resampled = {}, {}
    for size in range(len(changes) + 1):
        for names in itertools.combinations(changes, size):
            update = {key: value for name in names for key, value in changes[name].items()}
            trainer = current.model_copy(update=update)
            runs = [cross_validate(trainer, data, shuffle) for shuffle in range(_SHUFFLES)]
            found = {name: np.mean([run[name] for run in runs], axis=0) for name in runs[0]}
            figures = _figures(found)
            merits[trainer] = figures[-1]
            resampled[trainer] = np.array(
                [_figures({name: each[s] for name, each in found.items()})[-1] for s in samples]
            )
            gain = merits[trainer] - merits[current]
            error = (resampled[trainer] - resampled[current]).std()
            _print_row(", ".join(names) or "none", [*figures, gain, error])
    return max(merits, key=merits.__getitem__)


def _described(current: Any, change: dict[str, Any]) -> str:
    if "features" in change:
        return "without " + "".join(
            set(current.features.split("+")) - set(change["features"].split("+"))
        )
    return ", ".join(f"{key}={value}" for key, value in change.items()) or "none"


def _grid(**choices: Iterable[Any]) -> list[dict[str, Any]]:
    return [dict(zip(choices, each, strict=True)) for each in itertools.product(*choices.values())]


def main() -> None:
    data = wordbench.open_data("semeval12").for_training()
    print("# Cross-validation on SemEval-2012's trial set\n\n`python -m wordbench_nsr.selection`")
    nsr = Nsr(sees="values", family_weight=0.5)
    nsr = best_of("## nsr: its input, from values", nsr, _grid(sees=["differences", "both"]), data)
    nsr = best_of("## nsr: the family's weight", nsr, _grid(family_weight=[0.25, 0.75]), data)
    print(f"\nChosen: sees={nsr.sees}, family_weight={nsr.family_weight}")

    plus = NsrPlus(
        features="+".join(group for group in GROUPS if group != "rivals"),
        shares=False,
        relative=False,
        listwise=0.5,
        picker=False,
        members=0,
        decay=0.01,
    )
    losses = _grid(listwise=[0, 0.5, 1], decay=[0.003, 0.01, 0.03, 0.1])
    plus = best_of(
        "## nsr-plus: the loss, from a linear model of all groups but rivals", plus, losses, data
    )
    for number in itertools.count(1):
        groups = plus.features.split("+")
        fewer = [{"features": "+".join(g for g in groups if g != dropped)} for dropped in groups]
        before, plus = (
            plus,
            best_of(f"## nsr-plus: dropping a group, round {number}", plus, fewer, data),
        )
        if plus == before:
            break
    shapes = _grid(
        relative=[False, True], members=[0, 8], decay=[plus.decay, round(3 * plus.decay, 6)]
    )
    plus = best_of("## nsr-plus: relative features and ensembles", plus, shapes, data)
    print(f"\nChosen for the first version: {plus}")

    changes: dict[str, dict[str, Any]] = {
        "shares": {"shares": True},
        "rivals": {"features": plus.features + "+rivals"},
        "picker": {"picker": True, "listwise": 0},
    }
    title = f"## nsr-plus: the second version, over {_SHUFFLES} shuffles of the folds"
    print(f"\nChosen: {best_combination(title, plus, changes, data)}")


if __name__ == "__main__":
    main()
