import re
import subprocess
import sys
from importlib import metadata

import pytest
from gensim.models import KeyedVectors


def test_train_then_eval_agrees_with_run(cli, tmp_path, themed_text, themed_pairs):
    training = ("skipgram[dim=16]", "-d", themed_text, "--threads", 1)
    task = ("-e", f"similarity[data={themed_pairs}]")
    for name, hash_seed in [("one.bin", "1"), ("two.bin", "2")]:
        cli("train", *training, "-o", name, PYTHONHASHSEED=hash_seed)
    assert (tmp_path / "one.bin").read_bytes() == (tmp_path / "two.bin").read_bytes()
    opened = KeyedVectors.load_word2vec_format(tmp_path / "one.bin", binary=True)
    assert opened.vectors.shape == (160, 16)
    alone, ran = cli.rows("eval", "one.bin", *task)[0], cli.rows("run", "-t", *training, *task)[0]
    assert alone["value"] == ran["value"] > 0.8
    assert (ran["trainer"], ran["params"]["dim"], ran["metric"]) == ("skipgram", 16, "spearman")


def test_divergence_leaves_no_model(cli, tmp_path):
    (tmp_path / "abc").write_text("a b c " * 10000)
    done = cli("train", "skipgram[rate=1e6]", "-d", "abc", "-o", "model.bin", status=1)
    assert "diverged" in done.stderr
    assert not (tmp_path / "model.bin").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run", "nothing to run"),
        ("run quik", "Did you mean 'quick'"),
        ("run quick -f yaml", "no format 'yaml'"),
        ("run -t cbow -d missing.txt", "neither a path nor a data set"),
        ("train cbow -d corpus.txt -o corpus.txt", "would change the input"),
        ("train cbow -d . -o inside.bin", "would change the input"),
        ("train sdlda[stop_words=corpus.txt] -d planted -o corpus.txt", "would change the input"),
        ("run -t cbow -d corpus.txt -d simlex999", "No trainer here takes"),
        ("report -o table.docx", "No format has the suffix"),
        ("train cbow[dim=[1,2]] -d corpus.txt -o x.bin", "one model"),
        ("eval corpus.txt -e analogy", "not a file of word vectors"),
        ("report .", "not a wordbench store"),
        ("show cbo", "Did you mean 'cbow'"),
    ],
)
def test_wrong_calls_exit_with_2(cli, tmp_path, arguments, message):
    (tmp_path / "corpus.txt").write_text("some words")
    done = cli(*arguments.split(), status=2)
    assert message in done.stderr
    assert not done.stdout


def test_list_show_and_data(cli):
    assert "gensim-cbow" in cli("list", "trainers").stdout
    assert re.search(r"\ndim .*\[>= 1", cli("show", "skipgram").stdout)
    assert re.search(r"\[[^]]*\bkeep\b", cli("show", "text").stdout)
    assert "Luong" in cli("show", "rw").stdout
    assert cli("data", "path", "google-analogy").stdout.strip().endswith("questions-words.txt")


def test_discovery_imports_no_heavy_library():
    code = "import sys, wordbench.engine.registry as r; r.Registry(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-P", "-c", code], text=True).split()
    assert not {"numba", "pandas", "torch", "gensim", "scipy", "sklearn"} & set(loaded)


def test_help_needs_no_numpy():
    code = "import sys, wordbench.cli; print(*sys.modules)"
    assert (
        "numpy"
        not in subprocess.check_output([sys.executable, "-P", "-c", code], text=True).split()
    )


@pytest.mark.parametrize(
    ("typed", "expected"),
    [("run -t gensim-sk", "gensim-skipgram"), ("run qu", "quick"), ("store pr", "prune")],
)
def test_the_shell_completes_names(cli, typed, expected):
    words = {"COMP_WORDS": f"wordbench {typed}", "COMP_CWORD": str(len(typed.split()))}
    assert cli(_WORDBENCH_COMPLETE="complete_bash", **words).stdout.split() == [expected]


def test_version(cli):
    assert cli("--version").stdout == f"wordbench {metadata.version('wordbench')}\n"
