"""The catalogue of public data sets, and the readers of users' files."""

from wordbench import hookimpl
from wordbench.hooks import Register


@hookimpl
def register_datasets(register: Register) -> None:
    from wordbench_datasets import (
        analogies,
        bags,
        corpora,
        graphs,
        labelled,
        lexicons,
        pairs,
        planted,
        rankings,
    )

    for module in (corpora, bags, planted, analogies, pairs, labelled, graphs, rankings, lexicons):
        for dataset in module.DATASETS:
            register(dataset)
