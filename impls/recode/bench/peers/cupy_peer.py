"""CuPy's take as a variant of recode. It wraps a reference that is out of range, where ours reports it."""

from __future__ import annotations

import cupy
import cupyx
import numpy
from numpy.typing import NDArray

import breakeven_peer

Words = NDArray[numpy.uint32]

POISON = 0xFFFFFFFF


def resident(request: breakeven_peer.Request, entries: Words, column: Words) -> tuple[list[float], Words]:
    device_map, source = cupy.asarray(entries), cupy.asarray(column)
    output = cupy.empty_like(source)
    gpu = breakeven_peer.Gpu(request.device)
    seconds = request.measure(lambda: cupy.take(device_map, source, out=output), lambda: output.fill(POISON), gpu.clock)
    return seconds, output.get()


def end_to_end(request: breakeven_peer.Request, entries: Words, column: Words) -> tuple[list[float], Words]:
    empty_like = cupyx.empty_like_pinned if request.axes["host_memory"] == "pinned" else numpy.empty_like
    host_map, host_source, host_output = empty_like(entries), empty_like(column), empty_like(column)
    host_map[:], host_source[:] = entries, column
    device_map, source, output = (cupy.empty(array.shape, cupy.uint32) for array in (entries, column, column))

    def step() -> None:
        device_map.set(host_map)
        source.set(host_source)
        cupy.take(device_map, source, out=output).get(out=host_output)

    return request.measure(step, lambda: host_output.fill(POISON)), host_output


def main() -> None:
    request = breakeven_peer.Request()
    cupy.cuda.Device(request.device).use()
    entries, column = (numpy.fromfile(request.folder / name, "<u4") for name in ("map.u32", "column.u32"))
    seconds, output = (resident if request.scope == "resident" else end_to_end)(request, entries, column)
    breakeven_peer.write_tensors(request.output, {"column": output})
    request.respond(seconds)


if __name__ == "__main__":
    main()
