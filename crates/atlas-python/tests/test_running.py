"""Threads, signals, processes and the examples."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

from atlas_manifold import Atlas, make_shape

EXAMPLES = sorted((Path(__file__).parents[1] / "examples").glob("*.py"))


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_another_thread_runs_during_a_fit_and_ctrl_c_ends_it(monkeypatch):
    points, started, lines = make_shape("swiss-roll", 300_000, noise=0.5)[0], threading.Event(), []
    monkeypatch.setattr("builtins.print", lambda line: (lines.append(line), started.set()))

    def press():
        started.wait()
        os.kill(os.getpid(), signal.SIGINT)

    before = set(threading.enumerate())
    threading.Thread(target=press, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        Atlas(verbose=True).fit(points)
    for thread in set(threading.enumerate()) - before:
        thread.join()
    assert lines and not any("round" in line for line in lines)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="forks")
def test_a_forked_process_gets_threads_of_its_own(atlas, roll):
    expected = atlas.predict(roll)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.apply_async(atlas.predict, [roll]).get(timeout=120), expected)


def test_a_fit_may_outlive_the_main_thread():
    program = """
import threading
from atlas_manifold import AtlasEmbedding, make_shape
def late():
    threading.main_thread().join()
    print(AtlasEmbedding().fit_transform(make_shape("circle", 200)[0]).shape)
threading.Thread(target=late).start()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "(200, 2)\n", done.stderr


@pytest.mark.parametrize(
    "example",
    [
        pytest.param(path, id=path.stem, marks=[pytest.mark.anndata] * (path.stem == "cells"))
        for path in EXAMPLES
    ],
)
def test_example(example, tmp_path):
    subprocess.run([sys.executable, example], cwd=tmp_path, check=True)
