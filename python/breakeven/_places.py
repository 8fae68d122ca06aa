"""Where a call runs, and the engines that are kept from one call to the next."""

from __future__ import annotations

import contextlib
import os
import re
import threading
import weakref
from collections.abc import Callable, Hashable, Iterator
from typing import Any, Generic, TypeVar


@contextlib.contextmanager
def _short_spinning() -> Iterator[None]:
    """OpenMP reads this as it is loaded. By default, its idle threads take the cores from Python's for milliseconds."""
    is_ours = not {"OMP_WAIT_POLICY", "GOMP_SPINCOUNT"} & os.environ.keys()
    if is_ours:
        os.environ["GOMP_SPINCOUNT"] = "1000"
    try:
        yield
    finally:
        if is_ours:
            del os.environ["GOMP_SPINCOUNT"]


with _short_spinning():
    from . import _native as native

__all__ = ["Pool", "gpu_obstacle", "native", "place_for", "release_memory"]
__version__ = native.version

Engine = TypeVar("Engine")

# Below this many bytes, waking other threads takes longer than the work.
THREADS_FROM = 128 << 10
# A CPU engine is dropped after more input than this, since its buffers have grown with it.
KEPT_UP_TO = 64 << 20


class _Cuda:
    """CUDA does not survive a fork, but in the child it still names a GPU, and fails only at the first real work."""

    def __init__(self) -> None:
        self.is_started = False
        self.is_inherited = False
        self.obstacles: dict[int, str] = {}

    def find(self, gpu: int | None) -> tuple[int, str]:
        """Returns this GPU, or else the current one, and why it cannot be used."""
        if self.is_inherited:
            return -1, "this process was forked after its parent had used the GPU; start it with 'spawn' instead"
        gpu = native.current_gpu() if gpu is None else gpu
        if gpu not in self.obstacles:
            self.obstacles[gpu] = native.gpu_obstacle(gpu)
            self.is_started |= not self.obstacles[gpu]
        return gpu, self.obstacles[gpu]


_cuda = _Cuda()


def gpu_obstacle() -> str | None:
    """Returns why the current GPU cannot be used, or None if it can. This starts CUDA."""
    return _cuda.find(None)[1] or None


def check_device(device: object) -> None:
    if not isinstance(device, str) or not re.fullmatch(r"auto|cpu|cuda(:[0-9]{1,4})?", device):
        raise ValueError(f"device must be 'auto', 'cpu', 'cuda' or 'cuda:N', not {device!r}")


def place_on_gpu(gpu: int | None) -> native.Place:
    """None stands for the current GPU."""
    found, obstacle = _cuda.find(gpu)
    if obstacle:
        device = "cuda" if gpu is None else f"cuda:{gpu}"
        raise RuntimeError(f"device={device!r}: {obstacle}")
    return native.Place(found, native.threads())


def place_for(device: str, size: float, *, gpu_pays: bool) -> native.Place:
    """Chooses the GPU or the threads for an input of `size` bytes."""
    check_device(device)
    if device.startswith("cuda") or (device == "auto" and gpu_pays and gpu_obstacle() is None):
        return place_on_gpu(int(device.removeprefix("cuda:")) if ":" in device else None)
    return native.Place(-1, native.threads() if size >= THREADS_FROM else 1)


class Pool(Generic[Engine]):
    """Idle engines. Each serves one thread at a time, and is dropped if an exception leaves it in mid-work."""

    MOST_IDLE = 4

    def __init__(self) -> None:
        self.idle: list[tuple[Hashable, Engine]] = []
        self.lock = threading.Lock()
        _pools.add(self)

    @contextlib.contextmanager
    def borrow(
        self, place: native.Place, settings: Hashable, make: Callable[[], Engine], size: Callable[[], float] = float
    ) -> Iterator[Engine]:
        """Lends an engine of this place and these settings. `size` tells afterwards how many bytes it has taken."""
        key = (place.gpu, place.threads, settings)
        with self.lock:
            found = next((at for at, (known, _) in enumerate(self.idle) if known == key), None)
            engine = None if found is None else self.idle.pop(found)[1]
        if engine is None:
            engine = make()
        yield engine
        if place.gpu >= 0 or size() <= KEPT_UP_TO:
            with self.lock:
                self.idle = [(key, engine), *self.idle[: self.MOST_IDLE - 1]]


_pools: weakref.WeakSet[Pool[Any]] = weakref.WeakSet()
_inherited: list[object] = []


def release_memory() -> None:
    """Frees the host and GPU memory that idle engines keep for later calls. Results stay valid."""
    for pool in list(_pools):
        with pool.lock:
            pool.idle = []


def _start_afresh() -> None:
    """A forked child can neither use its parent's GPU engines nor destroy them."""
    _cuda.is_inherited = _cuda.is_started
    for pool in _pools:
        _inherited.append(pool.idle)
        pool.idle, pool.lock = [], threading.Lock()


os.register_at_fork(after_in_child=_start_afresh)
