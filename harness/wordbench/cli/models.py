"""The commands that make and use one model."""

import csv
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from wordbench.cli import common
from wordbench.reports.rows import csv_field
from wordbench.reports.text import plain

app = Typer()


@app.command()
def train(
    trainer: Annotated[str, Argument(help="A trainer: 'skipgram[dim=200]'.")],
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="For word vectors, .bin is word2vec binary, .vec and .txt are word2vec text, and "
            ".glove is GloVe text. All else is in wordbench's own format.",
        ),
    ],
    data: Annotated[
        list[str] | None, Option("--data", "-d", metavar="SPEC", help="A data set or a path.")
    ] = None,
    seed: Annotated[int, Option(min=0, metavar="N", help="The random seed.")] = 0,
    threads: common.Threads = None,
    device: common.Device = None,
    plugins: common.Plugins = None,
    quiet: common.Quiet = False,
) -> None:
    """Train one model on all of the data, and save it."""
    common.check_output(output)
    model, outcome = common.open_session(plugins, quiet).train(
        trainer, common.one_dataset(data, "-d"), seed, output, threads=threads, device=device
    )
    model.save(output)
    if not quiet:
        used = {figure["metric"]: figure["value"] for figure in outcome.figures}
        cost = f"{used['train_seconds']:.1f} s and {used['train_rss_mb']:.0f} MB"
        print(f"Saved {output}. Training took {cost}.", file=sys.stderr)


@app.command()
def topics(
    model_file: Annotated[Path, Argument(metavar="MODEL", help="A topic model.")],
    top: Annotated[int, Option(min=1, metavar="N", help="Words to show for each topic.")] = 10,
    infer: Annotated[
        list[str] | None,
        Option(metavar="DATA", help="Print each of these documents' mixture of topics, as CSV."),
    ] = None,
    threads: common.Threads = None,
    plugins: common.Plugins = None,
    quiet: common.Quiet = False,
) -> None:
    """Show a model's topics, or find them in new documents."""
    from wordbench.model_files import load_model
    from wordbench.topics.model import TopicModel

    session = common.open_session(plugins, quiet)
    model = load_model(model_file, TopicModel)
    if (documents := common.one_dataset(infer, "--infer")) is None:
        for topic, words in enumerate(model.top_words(top)):
            print(f"{topic:>{len(str(model.topics - 1))}}  {plain(' '.join(words))}")
        return
    mixtures = session.encode(model, documents, threads)
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["document", *(f"topic_{topic}" for topic in range(model.topics))])
    template = " %.6g" * model.topics
    for mixture, name in mixtures:
        writer.writerow([csv_field(plain(name)), *(template % tuple(mixture)).split()])


@app.command()
def rank(
    model_file: Annotated[Path, Argument(metavar="MODEL", help="A ranker.")],
    sentence: Annotated[str, Argument(help="A sentence, of any length.")],
    word: Annotated[str, Argument(help="The word or phrase in it to replace.")],
    candidates: Annotated[
        list[str] | None, Argument(help="Substitutes. Without any, BERT proposes some.")
    ] = None,
    occurrence: Annotated[int, Option(min=1, metavar="N", help="Which use of the word.")] = 1,
    proposals: Annotated[int, Option(min=1, metavar="N", help="Propose at most so many.")] = 10,
    device: common.Device = None,
    plugins: common.Plugins = None,
) -> None:
    """Order substitutes for a word in a sentence, simplest first."""
    from wordbench.model_files import load_model
    from wordbench.ranking.model import Ranker

    common.open_session(plugins)  # imports the classes that a file may name
    model = load_model(model_file, Ranker)
    options = {"occurrence": occurrence, "proposals": proposals}
    for candidate, score in model.rank(
        sentence, word, candidates or (), device=device or "auto", **options
    ):
        print(f"{plain(candidate)}\t{score:.3f}")
