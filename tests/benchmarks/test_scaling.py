"""Each reader and command in a fresh process, on an input and on one ten times larger.

A hundredth of the smaller input shows the fixed cost. Linux only, for the peak memory.
"""

import os
import re
import subprocess
import sys
import time

import numpy as np
import pytest

import wordbench

from . import scaling_inputs as inputs

PEAK = "import atexit, os; atexit.register(os.system, f'grep VmHWM /proc/{os.getpid()}/status >&2')"
COMMAND = "from wordbench.cli import main; main()"
PLUGIN = """
import os, wordbench

class Own(wordbench.TextDataset):
    name = "own"
    sources = (wordbench.Download("input", None, [os.path.abspath("input")]),)

@wordbench.hookimpl
def register_datasets(register):
    register(Own)
"""


def reader(name):
    return f"wordbench.open_data('{name}[path=input]')"


def training(spec):
    call = f"wordbench.train('{spec}', 'input', threads=1).save('out')"
    return call, f"train {spec} -d input -o out --threads 1"


def scoring(model, task, data=None):
    call = f"wordbench.evaluate('{model}', '{task}', {data!r}, threads=1)"
    return call, f"eval {model} -e {task} --threads 1" + (f" -d {data}" if data else "")


def running(spec, task, data="input"):
    call = f"wordbench.run(trainers='{spec}', tasks='{task}', data='{data}', threads=1, debug=True)"
    return call, f"run -t {spec} -e {task} -d {data} --threads 1 --debug"


OFFLINE = "frequency=false,simple_wiki=false,ngram=false,lexicon=false,bert=off,word2vec=false"
OFFLINE_NSR = f"nsr[{OFFLINE},length=true]"
# The trainer and the input of each model that a job finds at `../NAME`.
MODELS = {
    "topics": ("gibbslda[topics=20,iterations=5]", inputs.text, 300_000),
    "trigram": ("trigram", inputs.text, 300_000),
    "ranker": ("length", inputs.rankings, 10),
    "nsr": (OFFLINE_NSR, inputs.rankings, 10),
}

# The input, its smaller size, a Python statement, and a command that does the job.
JOBS = {
    "text": (inputs.text, 1_000_000, reader("text"), None),
    "distinct-words": (inputs.distinct_words, 300_000, reader("text"), None),
    "jsonl": (inputs.jsonl, 1_000_000, reader("text"), None),
    "folder": (inputs.folder, 1000, reader("text"), None),
    "phrases": (inputs.text, 500_000, "wordbench.open_data('input[phrases=true]')", None),
    "bags": (inputs.bags, 300_000, reader("uci"), None),
    "edges": (inputs.edges, 100_000, reader("edges"), None),
    "rankings": (inputs.rankings, 5000, reader("rankings"), None),
    "word-values": (inputs.word_values, 30_000, reader("word-values"), None),
    "pairs": (inputs.pairs, 30_000, reader("pairs"), "eval ../few -e similarity[data=input]"),
    "analogies": (
        inputs.analogies,
        30_000,
        reader("analogies"),
        "eval ../few -e analogy[data=input]",
    ),
    "labels": (
        inputs.labels,
        30_000,
        reader("labelled"),
        "eval ../few -e categorization[data=input]",
    ),
    "text-vectors": (inputs.vectors, 10_000, "wordbench.load('input')", "query input w1"),
    "binary-vectors": (inputs.binary_vectors, 30_000, "wordbench.load('input')", "query input w1"),
    "train-cbow": (inputs.text, 500_000, *training("cbow[epochs=1]")),
    "train-sdlda": (inputs.text, 500_000, *training("sdlda[iterations=1,subset_iterations=1]")),
    "train-node2vec": (inputs.edges, 30_000, *training("node2vec[walks=1]")),
    **{
        f"train-{spec.partition('[')[0]}": (inputs.text, tokens, *training(spec))
        for spec, tokens in {
            "skipgram[epochs=1]": 500_000,
            "fasttext[epochs=1]": 500_000,
            "doc2vec[epochs=1]": 500_000,
            "glove[epochs=1]": 200_000,
            "ppmi-svd": 200_000,
            "gibbslda[iterations=1]": 500_000,
            "sparselda[iterations=1]": 500_000,
            "disklda[iterations=1]": 500_000,
            "unigram": 500_000,
            "trigram": 500_000,
            "lstm[epochs=1,negative=5]": 10_000,
            "torch-skipgram[epochs=1,tokens=5000000,min_count=1]": 20_000,
        }.items()
    },
    "train-nsr": (inputs.rankings, 500, *training(OFFLINE_NSR)),
    "perplexity": (inputs.text, 100_000, *scoring("../topics", "perplexity", "input")),
    "perplexity-of-lines": (inputs.text, 100_000, *scoring("../trigram", "perplexity", "input")),
    "coherence": (inputs.text, 500_000, *scoring("../topics", "coherence", "input")),
    "subject": (inputs.labels, 30_000, *scoring("../few", "subject[data=input]")),
    "semeval12": (inputs.rankings, 5000, *scoring("../ranker", "semeval12[data=input]")),
    "topic-classification": (
        inputs.jsonl,
        200_000,
        *running("gibbslda[iterations=1]", "topic-classification", "input[label=label]"),
    ),
    "node-classification": (
        inputs.labelled_graph,
        30_000,
        *running("node2vec[walks=1]", "node-classification", "input[labels=labels]"),
    ),
    "topics": (
        inputs.text,
        200_000,
        "wordbench.load('../topics').infer(open('input'), threads=1)",
        "topics ../topics --infer input --threads 1",
    ),
    "data": (inputs.text, 1_000_000, None, "data fetch own --plugin ../own.py"),
    "wiki": (inputs.wiki, 1_000_000, reader("text"), None),
    "token-lists": (
        inputs.text,
        500_000,
        "wordbench.open_data(map(str.split, open('input')))",
        None,
    ),
    "facebook-vectors": (inputs.facebook_vectors, 20_000, "wordbench.load('input')", None),
    "sentiment": (
        inputs.phrases,
        10_000,
        *scoring("../few", "sentiment[data=input,buckets=buckets]"),
    ),
    "distances": (inputs.text_and_its_model, 30_000, *scoring("model", "distances", "input")),
    "queries": (
        inputs.queries,
        10_000,
        "sum(1 for _ in wordbench.load('../few').queries(open('input'), threads=1))",
        "query ../few --file input --threads 1",
    ),
    "rank": (
        inputs.distinct_words,
        50,
        "wordbench.load('../nsr').rank('word', 'word', open('input'))",
        "rank ../nsr word word $WORDS",
    ),
    "report": (inputs.store, 100, "wordbench.report('input')", "report input"),
    "report-html": (inputs.store, 100, None, "report input -o report.html"),
    "compare": (inputs.two_stores, 100, "wordbench.compare('base', 'input')", "compare base input"),
    "history": (inputs.commits, 50, "wordbench.history('input')", "history input"),
    "store-info": (inputs.store, 100, None, "store info input"),
    # The command differs from `train()` by its start alone, as the trainers above show.
    **{
        f"train-{spec.partition('[')[0]}": (make, size, training(spec)[0], None)
        for spec, (make, size) in {
            "gensim-skipgram[epochs=1]": (inputs.text, 100_000),
            "gensim-cbow[epochs=1]": (inputs.text, 200_000),
            "gensim-fasttext[epochs=1,buckets=100000]": (inputs.text, 100_000),
            "facebook-fasttext[epochs=1,buckets=100000]": (inputs.text, 100_000),
            "gensim-doc2vec[epochs=1]": (inputs.text, 200_000),
            "tomotopy-lda[iterations=1]": (inputs.text, 200_000),
            "gensim-lda[iterations=1]": (inputs.text, 50_000),
            "sklearn-lda[iterations=1]": (inputs.text, 50_000),
            "torch-cbow[epochs=1,tokens=5000000,min_count=1]": (inputs.text, 20_000),
            f"nrr[{OFFLINE}]": (inputs.rankings, 500),
            "nsr-plus[features=shape+target]": (inputs.rankings, 2000),
            "frequency[source=list]": (inputs.word_list_and_rankings, 2000),
        }.items()
    },
}
CASES = [
    (name, way)
    for name, job in JOBS.items()
    for way, call in zip(("python", "command"), job[2:], strict=True)
    if call
]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A folder with the vectors and the plugin that commands need."""
    home = tmp_path_factory.mktemp("scaling")
    (home / "own.py").write_text(PLUGIN)
    inputs.vectors(home / "few", np.random.default_rng(0), 30, "wordbench")
    return home


def train_models(home, call):
    for name, (spec, make, size) in MODELS.items():
        if f"../{name}" in call and not (home / name).exists():
            make(home / f"{name}.txt", np.random.default_rng(0), size)
            wordbench.train(spec, home / f"{name}.txt", quiet=True).save(home / name)


def cost(arguments, folder):
    """Return the seconds and the peak megabytes of a process."""
    if arguments[-1] == "$WORDS":
        arguments = arguments[:-1] + (folder / "input").read_text().split()
    started = time.perf_counter()
    done = subprocess.run(arguments, cwd=folder, capture_output=True, text=True)
    seconds = time.perf_counter() - started
    assert done.returncode == 0, done.stderr
    return seconds, int(re.search(r"VmHWM:\s*(\d+)", done.stderr)[1]) / 1024


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(("name", "way"), CASES)
def test_growth(benchmark, home, name, way):
    make, size, statement, command = JOBS[name]
    code, *rest = (
        [f"import wordbench; {statement}"] if way == "python" else [COMMAND, *command.split()]
    )
    arguments = [sys.executable, "-P", "-c", f"{PEAK}; {code}", *rest]
    train_models(home, statement or command)
    folders, least = [], max(size // 100, 1)
    for count in (least, least, size, 10 * size):  # the first compiles
        folders.append(home / f"{name}-{way}-{len(folders)}")
        folders[-1].mkdir()
        # Inputs differ, so that none is found prepared in the cache.
        make(folders[-1] / "input", np.random.default_rng([*os.fsencode(folders[-1].name)]), count)
    _, fixed, small = (cost(arguments, folder) for folder in folders[:3])
    large = benchmark.pedantic(cost, (arguments, folders[3]), rounds=1)
    for at, unit in enumerate(("seconds", "peak_mb")):
        benchmark.extra_info[unit] = [round(each[at], 2) for each in (fixed, small, large)]
    print(benchmark.name, size, benchmark.extra_info)
