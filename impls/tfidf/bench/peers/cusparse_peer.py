"""cuSPARSE's product of two sparse matrices, through CuPy, as a variant of tfidf's similarity, in float32.

The whole product does not fit, so the rows go in batches. CuPy has no way to the best entries of sparse rows but
sorting them all, so a small kernel picks them. The copies, the transposition and the rows' lengths are on the clock.
"""

from __future__ import annotations

import itertools
from typing import Any

import cupy
import cupyx.cusparse
import cupyx.scipy.sparse
import numpy
from peer_matrix import read_matrix

import breakeven_peer

# cuSPARSE needs some dozens of bytes for each product of two entries.
PRODUCTS_A_BATCH = 1 << 27
PICKING_THREADS = 256

# A block takes a row. A score is positive, so its bits sort as it does, and they stand above the entry's place.
pick_best = cupy.RawKernel(
    r"""
    extern "C" __global__ void pick_best(const int* offsets, const int* columns, const float* values, int first_row,
                                         int most, int* documents, float* scores) {
      __shared__ unsigned long long best;
      const int row = first_row + blockIdx.x;
      auto best_below = [&](unsigned long long limit) {
        unsigned long long own = 0;
        for (int i = offsets[blockIdx.x] + threadIdx.x; i < offsets[blockIdx.x + 1]; i += blockDim.x) {
          const unsigned long long key = (unsigned long long)__float_as_uint(values[i]) << 32 | i;
          if (key > own && key < limit && values[i] > 0 && columns[i] != row) own = key;
        }
        return own;
      };
      unsigned long long own = best_below(~0ULL);
      for (int rank = 0; rank < most; ++rank) {
        if (threadIdx.x == 0) best = 0;
        __syncthreads();
        if (own > best) atomicMax(&best, own);
        __syncthreads();
        if (own != 0 && own == best) {
          documents[(long long)row * most + rank] = columns[(unsigned)own];
          scores[(long long)row * most + rank] = values[(unsigned)own];
          own = best_below(own);
        }
        __syncthreads();
      }
    }
    """,
    "pick_best",
)


def nearest(matrix: Any, most: int, is_cosine: bool) -> tuple[Any, Any]:
    rows = cupyx.scipy.sparse.csr_matrix(matrix)
    if is_cosine:
        lengths = cupy.sqrt(rows.power(2).sum(axis=1)).ravel()
        rows.data /= lengths[cupy.searchsorted(rows.indptr, cupy.arange(rows.nnz), side="right") - 1]
    columns = rows.T.tocsr()
    products = cupy.cumsum(cupy.diff(columns.indptr)[rows.indices], dtype=cupy.int64)
    batches = (products[cupy.maximum(rows.indptr[1:] - 1, 0)] // PRODUCTS_A_BATCH).get()
    cuts = [0, *(numpy.flatnonzero(numpy.diff(batches)) + 1).tolist(), rows.shape[0]]
    documents, scores = (cupy.zeros((rows.shape[0], most), kind) for kind in (cupy.int32, cupy.float32))
    for first, end in itertools.pairwise(cuts):
        batch = rows[first:end]
        if batch.nnz == 0:
            continue
        batch.has_canonical_format = columns.has_canonical_format = True
        product = cupyx.cusparse.spgemm(batch, columns)
        arguments = product.indptr, product.indices, product.data, numpy.int32(first), numpy.int32(most)
        pick_best((end - first,), (PICKING_THREADS,), (*arguments, documents, scores))
    return documents.get(), scores.get()


def main() -> None:
    request = breakeven_peer.Request()
    cupy.cuda.Device(request.device).use()
    matrix = read_matrix(request)
    result: dict[str, Any] = {}

    def step() -> None:
        result["best"] = nearest(matrix, int(request.axes["similar"]), request.axes["score"] == "cosine")

    seconds = request.measure(step, result.clear)
    documents, scores = result["best"]
    is_found = scores > 0
    tensors = {"counts": is_found.sum(axis=1).astype("<u4"), "documents": documents[is_found].astype("<u4")}
    breakeven_peer.write_tensors(request.output, tensors | {"scores": scores[is_found]})
    request.respond(seconds)


if __name__ == "__main__":
    main()
