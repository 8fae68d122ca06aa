"""Arrow's take as a variant of recode, with its check of the references. It works on one thread, so a pool shares out
the column's chunks, as Arrow's own query engine does. Each chunk's output comes from Arrow's memory pool."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor

import numpy
import pyarrow

import breakeven_peer

# Each thread takes several chunks, so that all end at about the same time.
CHUNKS_A_THREAD = 4


def main() -> None:
    request = breakeven_peer.Request()
    entries, column = (numpy.fromfile(request.folder / name, "<u4") for name in ("map.u32", "column.u32"))
    values = pyarrow.array(entries)
    chunks = list(map(pyarrow.array, numpy.array_split(column, CHUNKS_A_THREAD * request.threads)))
    taken: list[pyarrow.Array] = []

    with ThreadPoolExecutor(request.threads) as pool:

        def step() -> None:
            taken.clear()  # the pool then hands the same pages out again
            taken.extend(pool.map(values.take, chunks))

        seconds = request.measure(step, taken.clear)
    breakeven_peer.write_tensors(request.output, {"column": pyarrow.chunked_array(taken).to_numpy()})
    request.respond(seconds)


if __name__ == "__main__":
    main()
