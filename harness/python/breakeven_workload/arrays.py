"""Moves arrays between NumPy and the library that a variant uses.

An input or an output is a tree: tuples, lists and dicts, around leaves such as arrays and numbers.
"""

from __future__ import annotations

import contextlib
import importlib
import pickle
from collections.abc import Callable, Iterator
from typing import Any

import numpy

# Returns host memory for a download, given its shape and its type.
Allocate = Callable[[tuple[int, ...], Any], Any]


def map_leaves(change: Callable[[Any], Any], tree: Any) -> Any:
    if isinstance(tree, dict):
        return {key: map_leaves(change, branch) for key, branch in tree.items()}
    if isinstance(tree, tuple | list):
        branches = [map_leaves(change, branch) for branch in tree]
        kind: Any = type(tree)
        return kind(*branches) if hasattr(tree, "_fields") else kind(branches)
    return change(tree)


def map_arrays(change: Callable[[Any], Any], tree: Any) -> Any:
    return map_leaves(lambda leaf: change(leaf) if isinstance(leaf, numpy.ndarray) else leaf, tree)


def leaves(tree: Any) -> Iterator[Any]:
    if not isinstance(tree, dict | tuple | list):
        yield tree
        return
    for branch in tree.values() if isinstance(tree, dict) else tree:
        yield from leaves(branch)


def count_bytes(tree: Any) -> int:
    def of_leaf(leaf: Any) -> int:
        if isinstance(leaf, numpy.ndarray | numpy.generic) and not leaf.dtype.hasobject:
            return int(leaf.nbytes)
        if isinstance(leaf, str):
            return len(leaf.encode(errors="replace"))
        if isinstance(leaf, bytes | bytearray):
            return len(leaf)
        return 8 if isinstance(leaf, int | float) else len(pickle.dumps(leaf))

    return sum(map(of_leaf, leaves(tree)))


def memory_order(array: Any) -> Any:
    return "F" if array.flags.fnc else "C"


class NumPy:
    """The arrays stay on the host, as they are."""

    def __init__(self, on_gpu: bool) -> None:
        self.on_gpu = on_gpu

    def adopt(self, array: Any) -> Any:
        return array

    def fetch(self, leaf: Any, allocate: Allocate = numpy.empty) -> Any:
        """Returns one of the library's arrays as NumPy's, and anything else as it is."""
        return leaf

    def spoil(self, leaf: Any) -> None:
        """Overwrites an array, if it can be written."""
        if getattr(leaf, "ndim", 0) > 0:
            with contextlib.suppress(ValueError, TypeError, RuntimeError):
                leaf[...] = 85


class CuPy(NumPy):
    def __init__(self, on_gpu: bool) -> None:
        super().__init__(on_gpu)
        self.cupy = importlib.import_module("cupy")

    def adopt(self, array: Any) -> Any:
        # cupy.asarray may copy through a buffer of its own, whatever memory the array is in.
        on_gpu = self.cupy.empty(array.shape, array.dtype, order=memory_order(array))
        on_gpu.set(array)
        return on_gpu

    def fetch(self, leaf: Any, allocate: Allocate = numpy.empty) -> Any:
        return leaf.get(out=allocate(leaf.shape, leaf.dtype)) if isinstance(leaf, self.cupy.ndarray) else leaf


class Torch(NumPy):
    def __init__(self, on_gpu: bool) -> None:
        super().__init__(on_gpu)
        self.torch = importlib.import_module("torch")

    def adopt(self, array: Any) -> Any:
        tensor = self.torch.from_numpy(array)
        return tensor.cuda() if self.on_gpu else tensor

    def fetch(self, leaf: Any, allocate: Allocate = numpy.empty) -> Any:
        if not isinstance(leaf, self.torch.Tensor) or (leaf.is_cuda and not self.on_gpu):
            return leaf
        if not leaf.is_cuda:
            return leaf.numpy(force=True)
        array = allocate(tuple(leaf.shape), self.torch.empty(0, dtype=leaf.dtype).numpy().dtype)
        self.torch.from_numpy(array).copy_(leaf.detach())
        return array


LIBRARIES = {"numpy": NumPy, "cupy": CuPy, "torch": Torch}
