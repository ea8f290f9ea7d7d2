import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordbench.kernels import kernel, random, run_threads, simd


@kernel
def exponentials(values):
    for at in range(0, len(values), simd.LANES):
        simd.store(values, 0, at, simd.exp2(simd.load(values, 0, at)))


@kernel
def lane_sums(values, sums):
    simd.store_sums(sums, 0, simd.load(values, (0, 16, 32), 0), simd.load(values, (48, 64), 0))


@kernel
def draws(table, counts, number):
    state = np.uint64(1)
    for _ in range(number):
        state, bits = random.advance(state)
        counts[random.draw(table, bits)] += 1


def test_exp2_is_within_its_stated_error():
    powers = np.linspace(-60, 60, 4096, dtype=np.float32)
    values = powers.copy()
    exponentials(values)
    np.testing.assert_allclose(values, 2.0 ** powers.astype(float), rtol=6e-5)


def test_sums_over_lanes():
    values, sums = np.arange(80, dtype=np.float32) ** 2, np.zeros(16, np.float32)
    lane_sums(values, sums)
    assert sums[[0, 1, 2, 8, 9]].tolist() == values.reshape(5, 16)[:, : simd.LANES].sum(1).tolist()


@given(st.lists(st.floats(1e-6, 1e6), min_size=1, max_size=50))
def test_alias_table_holds_the_distribution(weights):
    weights = np.array(weights)
    table = random.alias_table(np.arange(len(weights)), weights)
    first = table[:, 2] / 2**32
    mass = np.bincount(table[:, 0], first) + np.bincount(table[:, 1], 1 - first, len(weights))
    np.testing.assert_allclose(mass / len(weights), weights / weights.sum(), atol=1e-8)


def test_draws_follow_the_weights():
    counts = np.zeros(10, np.int64)
    draws(random.alias_table(np.array([2, 5, 9]), np.array([0.1, 0.6, 0.3])), counts, 400_000)
    np.testing.assert_allclose(counts[[2, 5, 9]] / 400_000, [0.1, 0.6, 0.3], atol=0.003)


def test_an_error_stops_every_thread():
    def work(thread, job):
        if job == 50:
            raise KeyError(job)

    with pytest.raises(KeyError):
        run_threads(work, range(10**12), 3)


def run_python(code, folder, **environment):
    command = [sys.executable, "-B", "-c", code]
    done = subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode().strip()


def write_kernel(folder, value):
    header = "from wordbench.kernels import inline, kernel\n"
    (folder / "helper.py").write_text(f"{header}@inline\ndef value():\n    return {value}\n")
    if not (folder / "user.py").exists():
        body = "from helper import value\n@kernel\ndef answer():\n    return value()\n"
        (folder / "user.py").write_text(header + body)


REPORT = "import user, wordbench.kernels.jit as j; print(user.answer(), len(j.newly_cached))"


def test_cache_is_used_until_a_helper_in_another_file_changes(tmp_path):
    write_kernel(tmp_path, 1)
    assert [run_python(REPORT, tmp_path) for _ in range(2)] == ["1 1", "1 0"]
    write_kernel(tmp_path, 2)
    assert run_python(REPORT, tmp_path) == "2 1"


def test_kernels_run_with_nowhere_to_cache_them(tmp_path):
    write_kernel(tmp_path, 7)
    (tmp_path / "__pycache__").touch()
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "WORDBENCH_CACHE"], "/dev/null/home")
    assert run_python(REPORT, tmp_path, **nowhere, NUMBA_CACHE_DIR="") == "7 0"
