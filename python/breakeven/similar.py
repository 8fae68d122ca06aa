"""The nearest rows of a sparse matrix."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from ._arguments import integer, one_of, real
from ._places import native, place_for

# The products from which a GPU pays for sending it the matrices.
GPU_FROM_PRODUCTS = 2e8


class Neighbours(NamedTuple):
    """A row for each query, best first. Where it has too few neighbours, the index is -1 and the score is 0."""

    indices: NDArray[np.int64]
    scores: NDArray[np.float64]


def _canonical(name: str, matrix: Any) -> Any:
    if not scipy.sparse.issparse(matrix) and not isinstance(matrix, np.ndarray):
        raise TypeError(f"{name} must be a matrix of SciPy or NumPy, not {type(matrix).__name__}")
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise ValueError(f"{name} must have two dimensions, and real numbers")
    if getattr(matrix, "format", None) != "csr":
        matrix = scipy.sparse.csr_array(matrix)
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.check_format()
        matrix.sum_duplicates()
    return matrix


def _rows(values: NDArray[Any], columns: NDArray[Any], offsets: NDArray[Any], width: int) -> native.SparseRows:
    with np.errstate(over="ignore"):
        singles = np.ascontiguousarray(values, np.float32)
    columns = np.ascontiguousarray(columns)
    columns = columns.view(np.uint32) if columns.itemsize == 4 else columns.astype(np.uint32)
    return native.SparseRows(singles, columns, offsets.astype(np.uint64), width)


def top_k(
    X: Any, Y: Any = None, k: int = 10, *, metric: str = "cosine", min_score: float = 0.0, device: str = "auto"
) -> Neighbours:
    """Returns the `k` rows of Y that score highest with each row of X, without forming the dense product.

    >>> queries, corpus = np.array([[1, 0]]), np.array([[0, 1], [3, 4], [2, 0]])
    >>> indices, scores = top_k(queries, corpus, 3)
    >>> indices.tolist(), scores.tolist()
    ([[2, 1, -1]], [[1.0, 0.6, 0.0]])

    X, Y
        Sparse matrices of SciPy, or arrays, with the same number of columns. Their values are read as float32. Without
        Y, each row of X is compared with the others, and not with itself.
    k
        The results have this many columns, or as many as Y has rows if that is fewer.
    metric
        "cosine" or "dot".
    min_score
        A neighbour's score is at least this, and always above 0. A tie goes to the earlier row.
    """
    is_cosine = one_of("metric", metric, ("cosine", "dot")) == "cosine"
    least = real("min_score", min_score, 0, math.inf)
    matrices = [_canonical("X", X)] if Y is None else [_canonical("X", X), _canonical("Y", Y)]
    (queries, width), (rows, corpus_width) = matrices[0].shape, matrices[-1].shape
    if width != corpus_width:
        raise ValueError(f"X has {width} columns and Y has {corpus_width}: transform both with one vectorizer")
    most = min(integer("k", k, 1, 2**63 - 1), rows)
    columns = [matrix.indices for matrix in matrices]
    if width > 4 * sum(map(len, columns)) + 1024:
        # The index has an entry for each column, so those that no row has are left out, as after hashing.
        used = np.unique(np.concatenate(columns))
        columns, width = [np.searchsorted(used, own) for own in columns], len(used)
    views = [_rows(matrix.data, own, matrix.indptr, width) for matrix, own in zip(matrices, columns, strict=True)]
    products = queries * max(matrices[-1].nnz, rows)
    pays = device == "auto" and products >= GPU_FROM_PRODUCTS and _products(columns, width) >= GPU_FROM_PRODUCTS
    place = place_for(device, products, gpu_pays=pays)
    indices, scores = native.top_k(views[0], views[-1], most, is_cosine, least, Y is None, place)
    return Neighbours(indices.reshape(queries, most), scores.reshape(queries, most))


def _products(columns: list[NDArray[Any]], width: int) -> float:
    frequencies = [np.bincount(own, minlength=width).astype(np.float64) for own in columns]
    return float(frequencies[0] @ frequencies[-1])
