"""The peer's end of the protocol for outside processes. The harness puts this module on a peer's path."""

from __future__ import annotations

import bisect
import ctypes
import itertools
import json
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

PROTOCOL_VERSION = 1

Step = Callable[[], object]
Clock = Callable[[Step], float]
Tensors = dict[str, Any]  # NumPy arrays by their names

# The safetensors types that the harness reads and writes, with NumPy's names for them.
TENSOR_TYPES = {"U8": "|u1", "U32": "<u4", "U64": "<u8", "F32": "<f4"}


def map_tensors(path: Path) -> Tensors:
    """Returns read-only views of a safetensors file. Copy what a timed step needs, to keep the file off the clock."""
    import numpy  # a peer that exchanges no tensors runs without NumPy

    file = numpy.asarray(numpy.memmap(path, mode="r"))
    data_start = 8 + int.from_bytes(file[:8].tobytes(), "little")
    header = json.loads(file[8:data_start].tobytes())
    header.pop("__metadata__", None)
    data = file[data_start:]
    return {
        name: data[slice(*entry["data_offsets"])].view(TENSOR_TYPES[entry["dtype"]]).reshape(entry["shape"])
        for name, entry in header.items()
    }


def write_tensors(path: Path, tensors: Tensors) -> None:
    """Writes NumPy arrays as a safetensors file."""
    types = {kind: name for name, kind in TENSOR_TYPES.items()}
    # The format allows no gaps. Wider types go first, after a header of a multiple of 8 bytes, so that all are aligned.
    ordered = sorted(tensors.items(), key=lambda entry: -entry[1].itemsize)
    header, end = {}, 0
    for name, array in ordered:
        start, end = end, end + array.nbytes
        header[name] = {"dtype": types[array.dtype.str], "shape": array.shape, "data_offsets": [start, end]}
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    with path.open("wb") as file:
        file.write(len(text).to_bytes(8, "little") + text)
        for _, array in ordered:
            array.tofile(file)


def even_cuts(texts: list[str], parts: int) -> list[int]:
    """Returns where to cut the list into at most so many parts of about one size, with its start and its end."""
    starts = list(itertools.accumulate(map(len, texts), initial=0))
    return sorted({0, len(texts), *(bisect.bisect_left(starts, starts[-1] * part / parts) for part in range(parts))})


def host_clock(step: Step) -> float:
    start = time.perf_counter()
    step()
    return time.perf_counter() - start


class Gpu:
    """Flushes L2 and times work as the harness does for its own resident cases.

    It calls the CUDA driver itself, so it serves any library that works on the default stream, as CuPy and PyTorch do.
    """

    _L2_CACHE_SIZE = 38  # CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE in cuda.h

    def __init__(self, number: int) -> None:
        self._driver = ctypes.CDLL("libcuda.so.1")
        device, context, l2_bytes = ctypes.c_int(), ctypes.c_void_p(), ctypes.c_int()
        self._call("cuInit", 0)
        self._call("cuDeviceGet", ctypes.byref(device), number)
        self._call("cuDevicePrimaryCtxRetain", ctypes.byref(context), device)
        self._call("cuCtxSetCurrent", context)
        self._call("cuDeviceGetAttribute", ctypes.byref(l2_bytes), self._L2_CACHE_SIZE, device)
        self._buffer, self._buffer_bytes = ctypes.c_uint64(), ctypes.c_size_t(2 * l2_bytes.value)
        self._call("cuMemAlloc_v2", ctypes.byref(self._buffer), self._buffer_bytes)
        self._start, self._stop = ctypes.c_void_p(), ctypes.c_void_p()
        for event in (self._start, self._stop):
            self._call("cuEventCreate", ctypes.byref(event), 0)

    def flush_l2(self) -> None:
        """Enqueues a write of twice the cache's size."""
        self._call("cuMemsetD8Async", self._buffer, 0, self._buffer_bytes, None)

    def synchronize(self) -> None:
        """Waits for the work of every stream."""
        self._call("cuCtxSynchronize")

    def pinned_memory(self, size: int) -> Any:
        """Returns a buffer of so many bytes, which lasts as long as the process."""
        address = ctypes.c_void_p()
        self._call("cuMemAllocHost_v2", ctypes.byref(address), ctypes.c_size_t(size))
        return (ctypes.c_char * size).from_address(address.value or 0)

    def clock(self, step: Step) -> float:
        """A Clock for Request.measure. It flushes L2, and times what `step` enqueues with two events."""
        self.flush_l2()
        self._call("cuEventRecord", self._start, None)
        step()
        self._call("cuEventRecord", self._stop, None)
        self._call("cuEventSynchronize", self._stop)
        milliseconds = ctypes.c_float()
        self._call("cuEventElapsedTime", ctypes.byref(milliseconds), self._start, self._stop)
        return milliseconds.value / 1000

    def _call(self, function: str, *arguments: object) -> None:
        if error := getattr(self._driver, function)(*arguments):
            raise RuntimeError(f"{function} failed with CUDA error {error}")


@dataclass
class Training:
    """One run toward a target of quality."""

    seconds: float = 0
    steps: int = 0
    # After each step, this gains the seconds so far and the quality.
    quality: list[tuple[float, float]] = field(default_factory=list)
    gave_up: str = ""

    def give_up(self, why: str) -> Training:
        self.gave_up = why
        return self


class Request:
    """What the harness asks of this process."""

    def __init__(self) -> None:
        self._fields: dict[str, Any] = json.loads(Path(sys.argv[-1]).read_text(encoding="utf-8"))
        if self._fields["version"] != PROTOCOL_VERSION:
            sys.exit(f"this peer speaks protocol {PROTOCOL_VERSION}, the harness {self._fields['version']}")
        self.case: str = self._fields["case"]
        self.backend: str = self.case.split(":")[1]
        self.variant: str = self._fields["variant"]
        self.scope: str = self._fields["scope"]
        self.axes: dict[str, Any] = self._fields["axes"]
        self.threads: int = self._fields["threads"]
        self.seed: int = self._fields["seed"]
        self.training_budget: float = self._fields["training_budget"]
        self.device: int = self._fields["device"]
        self.folder = Path(self._fields["folder"])
        self.output = Path(self._fields["output"])
        self.response = Path(self._fields["response"])
        self.recorder: int | None = self._fields.get("recorder")
        self.capture_module: str = self._fields.get("capture_module", "")

    def measure(self, step: Step, poison: Step, clock: Clock = host_clock, warm_up: Step | None = None) -> list[float]:
        """Warms up, then repeats. The output is poisoned before the last repetition, which the harness checks."""
        clock(step)
        if warm_up:
            warm_up()
        seconds: list[float] = []
        deadline = time.monotonic() + self._fields["budget"]
        while self._wants_more(len(seconds) + 1, deadline):
            seconds.append(clock(step))
        poison()
        return [*seconds, clock(step)]

    def measure_training(self, train: Callable[[], Training]) -> tuple[list[float], Training]:
        """Repeats whole runs until one gives up, and returns their times and the last. The caller warms up."""
        deadline = time.monotonic() + self._fields["budget"]
        runs = [train()]
        while not runs[-1].gave_up and self._wants_more(len(runs), deadline):
            runs.append(train())
        return [run.seconds for run in runs], runs[-1]

    def _wants_more(self, repetitions: int, deadline: float) -> bool:
        least: int = self._fields["min_repetitions"]
        return repetitions < least or (repetitions < self._fields["max_repetitions"] and time.monotonic() < deadline)

    def respond(
        self, seconds: list[float], counters: dict[str, float] | None = None, training: Training | None = None
    ) -> None:
        response = {"seconds": seconds, "counters": counters or {}} | (
            {"training": asdict(training)} if training else {}
        )
        self.response.write_text(json.dumps(response), encoding="utf-8")
