"""Arrays of CuPy and PyTorch. Results come from the caller's own library, and so from its memory pool and stream."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator
from typing import Any

from ._places import check_device, native, place_on_gpu

DLPACK_CUDA = 2


def is_on_gpu(array: object) -> bool:
    return hasattr(array, "__dlpack_device__") and array.__dlpack_device__()[0] == DLPACK_CUDA


class GpuArrays:
    """The library and the GPU of one array, and what both libraries do under different names."""

    def __init__(self, array: Any, device: str):
        torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
        self.is_torch = torch is not None and isinstance(array, torch.Tensor)
        if not self.is_torch and (cupy is None or not isinstance(array, cupy.ndarray)):
            raise TypeError("an array on the GPU must be CuPy's or PyTorch's; from_dlpack() of either takes any other")
        self.library: Any = torch if self.is_torch else cupy
        self.gpu = int(array.__dlpack_device__()[1])
        if device not in ("auto", "cuda", f"cuda:{self.gpu}"):
            check_device(device)
            raise ValueError(f"the array is on cuda:{self.gpu}, and device is {device!r}")
        self.place: native.Place = place_on_gpu(self.gpu)

    @contextlib.contextmanager
    def selected(self) -> Iterator[Any]:
        """Selects the GPU, and gives the caller's current stream there."""
        cuda = self.library.cuda
        with (cuda.device if self.is_torch else cuda.Device)(self.gpu):
            yield cuda.current_stream() if self.is_torch else cuda.get_current_stream()

    def handle_of(self, stream: Any) -> int:
        return int(stream.cuda_stream if self.is_torch else stream.ptr)

    def adopt(self, array: Any) -> Any:
        """Returns a contiguous array of this library on this GPU. It copies only what is neither."""
        kind, gpu = array.__dlpack_device__() if hasattr(array, "__dlpack_device__") else (None, None)
        if kind == DLPACK_CUDA:
            if gpu != self.gpu:
                raise ValueError("the arrays are on different GPUs")
            if not isinstance(array, self.library.Tensor if self.is_torch else self.library.ndarray):
                array = self.library.from_dlpack(array)
        if self.is_torch:
            return self.library.as_tensor(array, device=f"cuda:{self.gpu}").detach().contiguous()
        return self.library.asarray(array, order="C")

    def cast(self, array: Any, dtype: Any) -> Any:
        return array.to(dtype) if self.is_torch else array.astype(dtype)

    def copy_of_bytes(self, view: Any) -> Any:
        """Copies what an engine shows through DLPack. None stands for no bytes."""
        if view is None:
            return self.library.empty(0, dtype=self.library.uint8, **({"device": "cuda"} if self.is_torch else {}))
        array = self.library.from_dlpack(view)
        return array.clone() if self.is_torch else array.copy()


def capsule_of(array: Any) -> Any:
    """The engine works on the stream that the array was made on, so DLPack need not order any two."""
    return array.__dlpack__(stream=-1)
