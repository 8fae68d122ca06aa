"""sparse_dot_topn's product as a variant of tfidf's similarity, on our matrix, in float32.

Like our search, it has the transposition on the clock, and the rows' lengths for the cosine. It cannot leave out a
row's product with itself, so it finds one more neighbour, which is dropped after the clock has stopped.
"""

from __future__ import annotations

from typing import Any

import numpy
from peer_matrix import read_matrix
from sklearn.preprocessing import normalize
from sparse_dot_topn import sp_matmul_topn

import breakeven_peer


def without_own_rows(best: Any, most: int) -> breakeven_peer.Tensors:
    rows = numpy.repeat(numpy.arange(best.shape[0]), numpy.diff(best.indptr))
    others = numpy.flatnonzero(best.indices != rows)
    ranks = numpy.arange(len(others)) - numpy.searchsorted(rows[others], rows[others])
    kept = others[ranks < most]
    return {
        "counts": numpy.bincount(rows[kept], minlength=best.shape[0]).astype("<u4"),
        "documents": best.indices[kept].astype("<u4"),
        "scores": best.data[kept].astype("<f4"),
    }


def main() -> None:
    request = breakeven_peer.Request()
    matrix = read_matrix(request)
    most = int(request.axes["similar"])
    result: dict[str, Any] = {}

    def step() -> None:
        rows = normalize(matrix) if request.axes["score"] == "cosine" else matrix
        result["best"] = sp_matmul_topn(rows, rows.T.tocsr(), most + 1, sort=True, n_threads=request.threads)

    seconds = request.measure(step, result.clear)
    breakeven_peer.write_tensors(request.output, without_own_rows(result["best"], most))
    request.respond(seconds)


if __name__ == "__main__":
    main()
