import csv
import subprocess
import sys

import numpy as np

from wordbench import DenseTopics, NodeVectors


def test_inferred_rows_name_the_files_of_a_folder(cli, tmp_path):
    tokenised = {"tokens": "words", "case": "lower"}
    DenseTopics(["cat", "car"], tokenised, np.full(2, 1e-6), np.eye(2)).save(tmp_path / "model")
    (tmp_path / "new" / "more").mkdir(parents=True)
    files = {"=1,1": "car\ncar", "empty": "", "more/two": '{"text": "cat"}\n{"text": "car"}'}
    for name, text in files.items():
        (tmp_path / "new" / name).write_text(text)
    _, *rows = csv.reader(cli("topics", "model", "--infer", "new").stdout.splitlines())
    found = [(name, round(float(cat), 1)) for name, cat, _ in rows]
    assert found == [("'=1,1", 0), ("empty", 0.5), ("more/two:1", 1), ("more/two:2", 0)]


def test_a_second_data_set_is_refused(cli, tmp_path, themed_text):
    done = cli("train", "cbow", "-d", themed_text, "-d", "wiki-sample", "-o", "model", status=2)
    assert "-d is given 2 times" in done.stderr
    assert not (tmp_path / "model").exists()


def test_eval_passes_over_no_data_in_silence(cli, tmp_path):
    (tmp_path / "vectors.txt").write_text("cat 1 0\ndog 1 1\n")
    command = "eval", "vectors.txt", "-e", "similarity", "-d", "pairs.csv"
    assert "Warning: no task here uses -d" in cli(*command).stderr
    assert "-d is given 2 times" in cli(*command, "-d", "more.csv", status=2).stderr


def test_a_process_without_plugins_loads_our_other_kinds_of_vectors(tmp_path):
    NodeVectors(["a", "b"], np.eye(2)).save(tmp_path / "nodes.wb")
    code = "from wordbench import WordVectors, model_files as m; "
    code += "print(m.load_model('nodes.wb', WordVectors))"
    shown = subprocess.check_output([sys.executable, "-P", "-c", code], cwd=tmp_path, text=True)
    assert shown == "NodeVectors(2 x 2)\n"
