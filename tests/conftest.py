import compileall
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from hypothesis import HealthCheck, settings

from wordbench import Context
from wordbench.corpus.datasets import TextFiles

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")

MIRROR = os.environ.get("WORDBENCH_MIRROR", "")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep tests out of the user's cache, and off the mirror unless they ask for it."""
    os.environ["WORDBENCH_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ.pop("WORDBENCH_MIRROR", None)


@pytest.fixture(scope="session", autouse=True)
def bytecode():
    """Compile as an install does, or under PYTHONDONTWRITEBYTECODE every process would."""
    for folder in ("harness", "plugins", "baselines", "tasks", "datasets"):
        compileall.compile_dir(Path(__file__).parents[1] / folder, quiet=2)


@pytest.fixture
def mirror(monkeypatch):
    if not (MIRROR and Path(MIRROR).is_dir()):
        pytest.skip("WORDBENCH_MIRROR does not name a folder with the public data sets")
    monkeypatch.setenv("WORDBENCH_MIRROR", MIRROR)
    return Path(MIRROR)


@pytest.fixture
def context(tmp_path):
    (tmp_path / "scratch").mkdir()
    return Context(seed=0, threads=1, scratch=tmp_path / "scratch", cache=tmp_path)


@pytest.fixture(scope="session")
def prepared(tmp_path_factory):
    """Prepare a data set, or a text with the given options."""

    def prepare(source, **options):
        folder = tmp_path_factory.mktemp("prepared")
        if isinstance(source, str):
            (folder / "source").write_bytes(source.encode())
            source = folder / "source"
        dataset = TextFiles(path=source, **options) if isinstance(source, Path) else source
        dataset.prepare(folder)
        return dataset.gives.open(folder)

    return prepare


@pytest.fixture(scope="session")
def themed_text(tmp_path_factory):
    """Each line keeps to one of eight themes, whose words are a0..a19, b0..b19 and so on."""
    random = np.random.default_rng(0)
    lines = [
        " ".join(f"{theme}{number}" for number in random.integers(20, size=15))
        for theme in random.choice(list("abcdefgh"), 3000)
    ]
    path = tmp_path_factory.mktemp("text") / "themes.txt"
    path.write_text("\n".join(lines) + "\n")
    return path


@pytest.fixture(scope="session")
def themed_pairs(tmp_path_factory):
    path = tmp_path_factory.mktemp("pairs") / "pairs.csv"
    path.write_text("".join(f"a{n},a{n + 1},9\na{n},b{n},1\n" for n in range(19)))
    return path


class Cli:
    def __init__(self, folder):
        self.folder = folder

    def command(self, *arguments):
        return [sys.executable, "-P", "-m", "wordbench", *map(str, arguments)]

    def __call__(self, *arguments, status=0, stdin=None, **environment):
        done = subprocess.run(
            self.command(*arguments),
            cwd=self.folder,
            env=os.environ | environment,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert done.returncode == status, done.stderr
        assert status != 2 or "Traceback" not in done.stderr
        return done

    def rows(self, *arguments, **options):
        return json.loads(self(*arguments, "--format", "json", **options).stdout)


@pytest.fixture
def cli(tmp_path):
    return Cli(tmp_path)


@pytest.fixture
def project(tmp_path):
    """A folder with the misbehaving plugin and a corpus of 20 documents."""
    shutil.copy(Path(__file__).parent / "harness" / "toy_plugin.py", tmp_path / "toy.py")
    (tmp_path / "corpus.txt").write_text("a b\n" * 20)
    return tmp_path


@pytest.fixture(scope="session")
def wait_for():
    def wait_for(condition):
        deadline = time.monotonic() + 60
        while not (found := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return found

    return wait_for


@pytest.fixture(scope="session")
def is_gone():
    def is_gone(pid):
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return is_gone
