"""python speed.py FOLDER: times the installed package beside scikit-learn and the engines alone, in one run.

FOLDER holds a file for each document, as Wikispeedia's plaintext_articles does. Outputs are checked first.
"""

from __future__ import annotations

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import threadpoolctl
from sklearn.feature_extraction.text import TfidfVectorizer as SklearnVectorizer

import breakeven

Row = tuple[str, float, float, str]


def timed(work: Callable[[], Any], repetitions: int = 5) -> tuple[Any, float]:
    """Returns the last result and the median time. Freeing a result is on the clock of the next."""
    result, times = None, []
    for _ in range(repetitions):
        start = time.perf_counter()
        result = None
        result = work()
        times.append(time.perf_counter() - start)
    return result, statistics.median(times)


def ours(texts: Any, expected: Any, device: str, **settings: Any) -> float:
    work = partial(breakeven.TfidfVectorizer(dtype=np.float32, device=device, **settings).fit_transform, texts)
    matrix = work()
    if not np.array_equal(matrix.indices, expected.indices) or not np.allclose(matrix.data, expected.data, 0, 1e-6):
        sys.exit(f"the matrix on {device} is not scikit-learn's")
    del matrix
    return timed(work)[1]


def theirs(texts: list[str], **settings: Any) -> tuple[Any, float]:
    """It runs once, as it takes from seconds to minutes."""
    matrix, seconds = timed(partial(SklearnVectorizer(dtype=np.float32, **settings).fit_transform, texts), 1)
    matrix.sort_indices()
    return matrix, seconds


def engine_seconds(workload: str, *options: str | Path, **settings: object) -> float:
    options += tuple(f"--set={name}={value}" for name, value in {"variant": "tuned", **settings}.items())
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "breakeven", "run", workload, "--no-report", "--out", folder]
        subprocess.run([*command, *options], check=True, stdout=subprocess.DEVNULL)
        return float(breakeven.load(folder)["median_s"].item())


def one_thread(texts: list[str]) -> list[Row]:
    rows = []
    with threadpoolctl.threadpool_limits(1):
        for name, ngrams in (("words", (1, 1)), ("words and bigrams", (1, 2))):
            matrix, seconds = theirs(texts, ngram_range=ngrams)
            rows.append(
                (f"{name}, a list, one thread", ours(texts, matrix, "cpu", ngram_range=ngrams), seconds, "scikit-learn")
            )
    return rows


def all_threads(texts: list[str], devices: dict[str, str]) -> list[Row]:
    matrix, seconds = theirs(texts)
    rows = [
        (f"a list, {backend}", ours(texts, matrix, device), seconds, "scikit-learn")
        for device, backend in devices.items()
    ]
    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(texts):
            Path(folder, f"{number}.txt").write_text(text, encoding="utf-8")
        for device, backend in devices.items():
            engine = engine_seconds("tfidf", "--input", folder, backend=backend, scope="end-to-end")
            # A text that ends in a word must be copied, to put a separator after it.
            for name, column in (("Arrow", texts), ("Arrow, gathered", [text.rstrip(" \n.") for text in texts])):
                array = pa.array(column, pa.large_string())
                rows.append((f"{name}, {backend}", ours(array, matrix, device), engine, "the engine, end to end"))
    return rows


def cupy_recode(map_bytes: int) -> Row:
    import cupy

    column_bytes = 1 << 30
    mapping = cupy.random.permutation(map_bytes // 4).astype(np.int32)
    column = cupy.random.randint(0, len(mapping), column_bytes // 4, np.int32)
    if not cupy.array_equal(breakeven.recode(column, mapping), mapping[column]):
        sys.exit("the recoded column is not CuPy's")
    seconds = timed(partial(breakeven.recode, column, mapping), 50)[1]
    engine = engine_seconds("recode", backend="cuda", scope="resident", column=column_bytes, map=map_bytes)
    return f"recode of a CuPy array, map {map_bytes >> 10} KiB", seconds, engine, "the engine, resident"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--bytes", type=float, default=1e9, help="beyond one thread, repeat the documents to this size")
    arguments = parser.parse_args()
    files = [path.read_bytes() for path in sorted(arguments.folder.iterdir())]
    copies = int(np.ceil(arguments.bytes / sum(map(len, files))))
    has_gpu = breakeven.gpu_obstacle() is None

    rows = one_thread([file.decode() for file in files])
    devices = {"cpu": "omp", "cuda": "cuda"} if has_gpu else {"cpu": "omp"}
    rows += all_threads([file.decode() for _ in range(copies) for file in files], devices)
    rows += [cupy_recode(size) for size in (128 << 10, 8 << 20) if has_gpu]
    print("| call | ours, s | beside | its time, s | our speed over its |\n|---|---|---|---|---|")
    for name, seconds, other_seconds, other in rows:
        print(f"| {name} | {seconds:.3g} | {other} | {other_seconds:.3g} | {other_seconds / seconds:.3g}x |")


if __name__ == "__main__":
    main()
