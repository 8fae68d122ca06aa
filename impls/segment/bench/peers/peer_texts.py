"""The texts that segment's peers in Python read, and the bitmap that they write."""

from __future__ import annotations

import itertools
from typing import Any

import numpy

import breakeven_peer


def read_texts(request: breakeven_peer.Request) -> list[str]:
    ends = breakeven_peer.map_tensors(request.folder / "ends.safetensors")["ends"]
    prefix = request.axes["prefix"]
    count = len(ends) if prefix == "all" else int(numpy.searchsorted(ends, prefix)) + 1
    with (request.folder / "text.txt").open("rb") as file:
        return [file.read(end - start).decode() for start, end in itertools.pairwise([0, *ends[:count].tolist()])]


def write_bitmap(request: breakeven_peer.Request, starts: Any, size: int) -> None:
    """`starts` has the offset of each word in a text of `size` bytes."""
    bits = numpy.zeros(-(-size // 64) * 64, bool)
    bits[starts] = True
    bitmap = numpy.packbits(bits, bitorder="little").view("<u8")
    breakeven_peer.write_tensors(request.output, {"bits": bitmap, "matches": numpy.empty((0, 2), "<u4")})
