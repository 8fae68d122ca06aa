"""Runs one variant again and again, on the clock of its scope."""

from __future__ import annotations

import contextlib
import ctypes
import inspect
import itertools
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import numpy

import breakeven_peer

from .arrays import LIBRARIES, leaves, map_arrays, map_leaves, memory_order
from .checks import is_unchanged
from .declaration import MistakeError, Variant

MOST_WARM_UPS = 200
WARM_ENOUGH_SECONDS = 0.02

Marker = Callable[[str], contextlib.AbstractContextManager[None]]


def require_fit(function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
    """Python would report this without the function's line."""
    if not inspect.isfunction(function):
        return
    try:
        inspect.signature(function, follow_wrapped=False).bind(*arguments)
    except TypeError as error:
        raise MistakeError(f"{error}; the input has {len(arguments)}", function) from None


class Repetitions:
    """Every phase ends with a wait for the whole GPU, so the clock covers work on any stream."""

    def __init__(self, variant: Variant, request: breakeven_peer.Request, load_input: Callable[[], Any]) -> None:
        self.variant, self.load_input = variant, load_input
        # The entry script has hidden all GPUs but the chosen one.
        self.gpu = breakeven_peer.Gpu(0) if variant.backend == "cuda" else None
        self.library = LIBRARIES[variant.library](on_gpu=self.gpu is not None)
        self.is_resident = request.scope == "resident"
        self.is_pinned = request.axes.get("host_memory") == "pinned"
        self.transfers = self.gpu is not None and not self.is_resident and variant.library != "numpy"
        self.host_buffers: dict[tuple[object, ...], Any] = {}
        self.changes_input: bool | None = None
        self.output: Any = None
        self.phase_seconds: dict[str, list[float]] = defaultdict(list)
        self.arguments: tuple[Any, ...] = ()
        self.place_input()
        require_fit(variant.function, self.arguments)

    def host_buffer(self, role: object, shape: tuple[int, ...], dtype: Any, order: Any = "C") -> Any:
        """Made in the warm-up and then kept, as the built-in workloads keep theirs."""
        key = (role, shape, dtype)
        if key not in self.host_buffers:
            size = int(numpy.prod(shape)) * dtype.itemsize
            memory = self.gpu.pinned_memory(size) if self.gpu and self.is_pinned and size > 0 else None
            self.host_buffers[key] = numpy.ndarray(shape, dtype, memory, order=order)
        return self.host_buffers[key]

    def place_input(self) -> None:
        numbers = itertools.count()

        def pin(array: Any) -> Any:
            pinned = self.host_buffer(("input", next(numbers)), array.shape, array.dtype, memory_order(array))
            pinned[...] = array
            return pinned

        self.arguments = ()  # the old copy goes first, so that memory never holds two
        self.arguments = self.load_input()
        if self.is_pinned:
            self.arguments = map_arrays(lambda array: array if array.dtype.hasobject else pin(array), self.arguments)
        if not self.transfers:
            self.arguments = map_arrays(self.library.adopt, self.arguments)

    def prepare(self) -> None:
        """Does all that comes before a repetition and is not timed."""
        if self.changes_input is None and self.phase_seconds:
            self.changes_input = not is_unchanged(map_leaves(self.library.fetch, self.arguments), self.load_input())
        self.output = None
        if self.changes_input:
            self.place_input()
        if self.gpu:
            if self.is_resident:
                self.gpu.flush_l2()
            self.gpu.synchronize()

    def run(self, mark: Marker = lambda _: contextlib.nullcontext()) -> float:
        """Returns the seconds of one repetition."""
        phases: list[tuple[str, Callable[[Any], Any]]] = [("compute", lambda given: self.variant.function(*given))]
        if self.transfers:
            phases = [("upload", self.upload), *phases, ("download", self.download)]
        data = self.arguments
        for name, work in phases:
            with mark(name):
                start = time.perf_counter()
                result = work(data)
                if self.gpu:
                    self.gpu.synchronize()
                self.phase_seconds[name].append(time.perf_counter() - start)
            data = result
        self.output = data
        return sum(seconds[-1] for seconds in self.phase_seconds.values())

    def upload(self, arguments: Any) -> Any:
        return map_arrays(self.library.adopt, arguments)

    def download(self, output: Any) -> Any:
        numbers = itertools.count()

        def allocate(shape: tuple[int, ...], dtype: Any) -> Any:
            return self.host_buffer(("output", next(numbers)), shape, dtype)

        return map_leaves(lambda leaf: self.library.fetch(leaf, allocate), output)

    def clock(self, _: breakeven_peer.Step) -> float:
        self.prepare()
        return self.run()

    def warm_up(self) -> None:
        """A short function takes many calls to reach its steady speed, as caches and branch predictors learn."""
        seconds = 0.0
        for _ in range(MOST_WARM_UPS):
            self.prepare()
            seconds += self.run()
            if seconds >= WARM_ENOUGH_SECONDS:
                break

    def spoil_output(self) -> None:
        """A function that hands out its last result again then fails the check. That may be part of the input."""
        for leaf in leaves(self.output):
            self.library.spoil(leaf)
        if isinstance(self.output, list | dict):
            self.output.clear()
        self.place_input()

    def host_output(self) -> Any:
        return map_leaves(self.library.fetch, self.output)

    def phases(self, count: int) -> list[dict[str, object]]:
        """Of the last repetitions, which were the timed ones."""
        return [
            {"phase": name, "clock": "host", "seconds": statistics.median(seconds[-count:]), "calls": 1}
            for name, seconds in self.phase_seconds.items()
        ]


class Capture:
    """The harness's own recorder, from harness/trace/capture_module.cpp. It is made before the warm-up."""

    def __init__(self, module: str, workload: str, uses_gpu: bool, recorder: int) -> None:
        self.module = ctypes.CDLL(module)
        self.call("open", workload.encode(), int(uses_gpu), recorder)

    def call(self, name: str, *arguments: object) -> None:
        function = getattr(self.module, f"breakeven_capture_{name}")
        function.restype = ctypes.c_char_p
        if error := function(*arguments):
            raise RuntimeError(error.decode())

    @contextlib.contextmanager
    def mark(self, phase: str) -> Iterator[None]:
        self.call("enter", phase.encode())
        yield
        self.call("leave")

    def record(self, repetitions: Repetitions, file: bytes) -> float:
        for _ in range(2):  # the first may be spent on compiling
            repetitions.warm_up()
        repetitions.prepare()
        self.call("start")
        seconds = repetitions.run(self.mark)
        self.call("stop", file)
        return seconds
