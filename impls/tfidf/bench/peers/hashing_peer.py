"""scikit-learn's HashingVectorizer on all cores, and then its TfidfTransformer, as a variant of tfidf.

It has the tokens of sklearn_peer.py, and makes no vocabulary. The processes are started, with the documents in their
memory, before the clock is. Their rows come back on it.
"""

from __future__ import annotations

import itertools
import multiprocessing
from typing import Any

import numpy
import scipy.sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn_peer import read_prepared, rows_of

import breakeven_peer

# Each process takes several parts, so that all end at about the same time, and rows travel while others are counted.
PARTS_A_PROCESS = 4

inherited: dict[str, Any] = {}


def count(part: tuple[int, int]) -> Any:
    return inherited["hasher"].transform(inherited["documents"][slice(*part)])


def main() -> None:
    request = breakeven_peer.Request()
    documents, vectoriser = read_prepared(request)
    rules = {name: getattr(vectoriser, name) for name in ("token_pattern", "stop_words", "lowercase")}
    hasher = HashingVectorizer(alternate_sign=False, norm=None, dtype=numpy.float32, **rules)
    inherited.update(hasher=hasher, documents=documents)
    cuts = breakeven_peer.even_cuts(documents, PARTS_A_PROCESS * request.threads)
    result: dict[str, Any] = {}

    with multiprocessing.get_context("fork").Pool(request.threads) as pool:

        def step() -> None:
            counts = scipy.sparse.vstack(pool.map(count, itertools.pairwise(cuts), chunksize=1), format="csr")
            result["matrix"] = TfidfTransformer().fit(counts).transform(counts, copy=False)

        seconds = request.measure(step, result.clear)
    breakeven_peer.write_tensors(request.output, rows_of(result["matrix"]))
    request.respond(seconds)


if __name__ == "__main__":
    main()
