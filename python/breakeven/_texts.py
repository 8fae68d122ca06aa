"""Turns strings and Arrow arrays into the views that the engines read."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from ._places import native

# A part has at most this many texts. Strings that are made as they are read also end one at this many characters.
PART_TEXTS = 1 << 20
PART_CHARACTERS = 64 << 20


def as_arrow(texts: object) -> Any:
    """Returns a pyarrow.ChunkedArray over the same memory, or None if the texts do not lie in Arrow's format."""
    pandas = sys.modules.get("pandas")
    if pandas is not None and isinstance(texts, pandas.Series | pandas.Index):
        texts = texts.array
    if pandas is not None and isinstance(texts, pandas.api.extensions.ExtensionArray):
        return texts.__arrow_array__() if isinstance(texts, pandas.arrays.ArrowExtensionArray) else None
    if not hasattr(texts, "__arrow_c_stream__") and not hasattr(texts, "__arrow_c_array__"):
        return None
    import pyarrow as pa

    if isinstance(texts, pa.ChunkedArray):
        return texts
    if hasattr(texts, "columns"):
        raise TypeError(f"a {type(texts).__name__} is a whole table: give one of its columns")
    return pa.chunked_array(texts if hasattr(texts, "__arrow_c_stream__") else [pa.array(texts)])


def is_string_type(kind: Any) -> bool:
    return str(kind) in ("string", "large_string", "string_view")


def view_of_arrow(array: Any) -> native.Texts:
    """Views an array of strings or bytes that has no nulls."""
    _, index, *data = (np.frombuffer(buffer or b"", np.uint8) for buffer in array.buffers())
    kind, first, end = str(array.type), array.offset, array.offset + len(array)
    if kind.endswith("_view"):
        return native.Texts.of_views(index[16 * first : 16 * end], data)
    width = 8 if kind.startswith("large_") else 4
    return native.Texts.of_offsets(index[width * first : width * (end + 1)].view(f"i{width}"), data[0])


def parts_of_arrow(column: Any) -> Iterator[native.Texts]:
    for chunk in column.chunks:
        for first in range(0, len(chunk), PART_TEXTS):
            yield view_of_arrow(chunk.slice(first, PART_TEXTS))


def _parts_of_items(items: Iterable[Any], convert: Callable[[Any], Any] | None) -> Iterator[native.Texts]:
    if convert is None and isinstance(items, list | tuple):
        for first in range(0, len(items), PART_TEXTS):
            yield native.Texts.of_strings(tuple(items[first : first + PART_TEXTS]))
        return
    part: list[Any] = []
    characters = 0
    for item in items if convert is None else map(convert, items):
        part.append(item)
        characters += len(item) if isinstance(item, str) else PART_CHARACTERS
        if characters >= PART_CHARACTERS or len(part) == PART_TEXTS:
            yield native.Texts.of_strings(tuple(part))
            part, characters = [], 0
    if part:
        yield native.Texts.of_strings(tuple(part))


class TextSource:
    """Texts that are read once, part by part. `size` counts their characters, as far as they have been read."""

    def __init__(self, texts: Any, convert: Callable[[Any], Any] | None = None, *, converts_strings: bool = False):
        """`convert` turns an item into a string. It may skip those that are strings, unless `converts_strings`."""
        if hasattr(texts, "__cuda_array_interface__"):
            raise TypeError("texts must be strings or an Arrow array in host memory")
        if isinstance(texts, bytes | bytearray):
            raise TypeError("a text must be a string: decode these bytes")
        if getattr(texts, "ndim", 1) != 1 and not hasattr(texts, "columns"):
            raise TypeError(f"texts must have one dimension, and these have {texts.ndim}")
        column = as_arrow(texts)
        self.is_arrow = column is not None
        if column is not None and column.null_count > 0 and not converts_strings:
            raise ValueError(f"the texts have nulls ({column.null_count}): drop them, or fill them with ''")
        if column is not None and is_string_type(column.type) and not converts_strings:
            self._parts = parts_of_arrow(column)
        else:
            if column is not None:
                texts = (item for chunk in column.chunks for item in chunk.to_pylist())
            elif hasattr(texts, "tolist"):
                texts = texts.tolist()
            if isinstance(texts, list | tuple) and not converts_strings and set(map(type, texts)) <= {str}:
                convert = None
            self._parts = _parts_of_items(texts, convert)
        self._ahead: list[native.Texts] = []
        self.size = 0

    def reaches(self, size: int) -> bool:
        """Reads ahead until it knows whether the texts have that many characters."""
        while self.size < size and (part := next(self._parts, None)) is not None:
            self._ahead.append(part)
            self.size += part.units + len(part)
        return self.size >= size

    def __iter__(self) -> Iterator[native.Texts]:
        while self._ahead or self.reaches(self.size + 1):
            yield self._ahead.pop(0)


def pack(strings: Iterable[str]) -> tuple[np.ndarray[Any, Any], np.ndarray[Any, Any]]:
    """Returns the offsets and the bytes of the strings, end to end. native.strings_of() undoes it."""
    encoded = [string.encode(errors="surrogatepass") for string in strings]
    offsets = np.fromiter(itertools.accumulate(map(len, encoded), initial=0), np.int64, len(encoded) + 1)
    return offsets, np.frombuffer(b"".join(encoded), np.uint8)
