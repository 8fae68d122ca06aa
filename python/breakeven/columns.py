"""Dictionary-encoded columns: recoding one through a map, and merging new rows into one."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from ._arguments import one_of
from ._gpu_arrays import GpuArrays, capsule_of, is_on_gpu
from ._places import Pool, native, place_for
from ._texts import as_arrow, is_string_type, parts_of_arrow

# For arrays in host memory, an H100 beats 16 threads from these sizes on. A smaller map stays in the CPU's caches.
GPU_FROM_COLUMN = 256 << 20
GPU_FROM_MAP = 8 << 20

_engines: Pool[native.Recoder] = Pool()


@functools.lru_cache  # naming a dtype takes as long as a GPU needs for 10 MB
def _is_integer(dtype: Any) -> bool:
    return str(dtype).removeprefix("torch.").startswith(("int", "uint"))


def _is_within_32_bits(array: Any) -> bool:
    return array.itemsize < 4 or 0 in array.shape or (int(array.min()) >= -(2**31) and int(array.max()) < 2**31)


def _as_words(column: Any, mapping: Any, int32: Any, cast: Any) -> tuple[Any, Any]:
    """Returns both as flat arrays of int32. Those of four bytes are viewed, and others are converted."""
    if not _is_integer(column.dtype) and 0 not in column.shape:
        raise TypeError(f"the column must hold integers without nulls, not {column.dtype}")
    if mapping.ndim != 1:
        raise ValueError("the mapping must have one dimension")
    if column.itemsize != 4 and not _is_within_32_bits(column):
        raise IndexError(f"a reference is out of range: the map has {len(mapping)} entries")
    if mapping.itemsize != 4 and not (_is_integer(mapping.dtype) and _is_within_32_bits(mapping)):
        raise TypeError(
            f"the mapping's values must have four bytes or be integers that fit int32; these are {mapping.dtype}"
        )
    words, table = column if column.ndim == 1 else column.reshape(-1), mapping
    if words.dtype != int32:
        words = words.view(int32) if words.itemsize == 4 else cast(words, int32)
    if table.dtype != int32:
        table = table.view(int32) if table.itemsize == 4 else cast(table, int32)
    return words, table


def _check_out(out: Any, column: Any, mapping: Any, is_contiguous: bool) -> None:
    if out.shape != column.shape or out.dtype != mapping.dtype or out.itemsize != 4 or not is_contiguous:
        raise ValueError("out must be contiguous, and have the column's shape and the mapping's dtype, of four bytes")


def _host_array(values: Any) -> np.ndarray[Any, Any]:
    if np.ma.is_masked(values):
        raise ValueError("a masked array must be filled first")
    if isinstance(nulls := getattr(values, "null_count", 0), int) and nulls > 0:
        raise TypeError(f"the column and the mapping must be without nulls, and an Arrow array has {nulls}")
    array = np.asarray(values)
    return np.require(array, array.dtype.newbyteorder("="), ["C", "A"])


def _recode_on_gpu(column: Any, mapping: Any, out: Any, device: str) -> Any:
    arrays = GpuArrays(column, device)
    library = arrays.library
    with arrays.selected() as stream:
        column, mapping = arrays.adopt(column), arrays.adopt(mapping)
        words, table = _as_words(column, mapping, library.int32, arrays.cast)
        if out is None:
            target = library.empty_like(words)
        else:
            if not isinstance(out, type(column)) or out.__dlpack_device__() != column.__dlpack_device__():
                raise TypeError("out must be an array of the column's library, on its GPU")
            _check_out(out, column, mapping, out.is_contiguous() if arrays.is_torch else out.flags.c_contiguous)
            target = out.reshape(-1).view(library.int32)
        if len(words) > 0:
            with _engines.borrow(arrays.place, None, functools.partial(native.Recoder, arrays.place)) as engine:
                engine.on_gpu(capsule_of(words), capsule_of(table), capsule_of(target), arrays.handle_of(stream))
        if out is not None:
            return out
        if table is not mapping:
            target = target.view(mapping.dtype) if mapping.itemsize == 4 else arrays.cast(target, mapping.dtype)
        return target if column.ndim == 1 else target.reshape(column.shape)


def recode(column: Any, mapping: Any, *, out: Any = None, device: str = "auto") -> Any:
    """Returns `mapping[column]`, with the column's shape and the mapping's dtype.

    >>> recode(np.array([2, 0, 1, 2], np.int32), np.array([0, 2, 3], np.int32))
    array([3, 0, 2, 3], dtype=int32)

    column
        Integers. An array of CuPy or PyTorch on the GPU is recoded there, on its library's current stream, and gives
        an array of that library. A reference outside the mapping, or below 0, raises an IndexError.
    mapping
        Values of four bytes, or other integers that fit int32. Anything but four bytes, here or in the column, costs a
        conversion.
    out
        Takes the result. It may be the column itself. After an IndexError, its contents are unspecified.
    """
    if is_on_gpu(column):
        return _recode_on_gpu(column, mapping, out, device)
    if is_on_gpu(mapping):
        raise TypeError("the mapping is on the GPU, and the column is not")
    column, mapping = _host_array(column), _host_array(mapping)
    words, table = _as_words(column, mapping, np.int32, np.ndarray.astype)
    if out is not None:
        if not isinstance(out, np.ndarray):
            raise TypeError(f"out must be an array of NumPy, not {type(out).__name__}")
        _check_out(out, column, mapping, out.flags.carray)
    target = np.empty(len(words), np.uint32) if out is None else out.reshape(-1).view(np.uint32)
    place = place_for(device, words.nbytes, gpu_pays=words.nbytes >= GPU_FROM_COLUMN and table.nbytes >= GPU_FROM_MAP)
    with _engines.borrow(place, None, functools.partial(native.Recoder, place)) as engine:
        engine.on_host(words.view(np.uint32), table.view(np.uint32), target)
    if out is not None:
        return out
    values = target.view(mapping.dtype) if mapping.itemsize == 4 else target.view(np.int32).astype(mapping.dtype)
    return values.reshape(column.shape)


def _chunks_of(name: str, column: Any, value_type: Any) -> Any:
    import pyarrow as pa

    if isinstance(column, str | bytes):
        raise TypeError(f"{name} must be a column, not a single {type(column).__name__}")
    if (chunks := as_arrow(column)) is not None:
        return chunks
    # Among strings, NaN can only be pandas' mark of a missing value.
    array = pa.array(column, from_pandas=True if value_type is not None and is_string_type(value_type) else None)
    array = array.cast(value_type) if pa.types.is_null(array.type) and value_type is not None else array
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])


def _value_type(kind: Any) -> Any:
    import pyarrow as pa

    return kind.value_type if pa.types.is_dictionary(kind) else kind


def _family(kind: Any) -> str:
    """Types of one family hold the same values, so a delta may have any of them."""
    import pyarrow as pa

    if is_string_type(kind):
        return "strings"
    if str(kind) in ("binary", "large_binary", "binary_view"):
        return "bytes"
    return "numbers" if pa.types.is_integer(kind) or pa.types.is_floating(kind) else str(kind).partition("[")[0]


def _cast_exactly(values: Any, kind: Any) -> Any:
    if values.type == kind:
        return values
    if (getattr(values.type, "tz", None) is None) != (getattr(kind, "tz", None) is None):
        raise TypeError(f"main holds values of the type {kind}, and delta of {values.type}")
    cast = values.cast(kind)
    if str(values.type) in ("float", "double") and not np.array_equal(cast, values, equal_nan=True):
        raise ValueError(f"delta has values that main's type, {kind}, cannot hold exactly")
    return cast


def _encode(arrays: list[Any], kind: Any, is_numeric: bool) -> tuple[Any, np.ndarray[Any, Any]]:
    """Returns the sorted distinct values of arrays without nulls, and the place of each value among them."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if _family(kind) not in ("strings", "bytes"):
        encoded = (
            pa.chunked_array([_cast_exactly(array, kind) for array in arrays], kind)
            .combine_chunks()
            .dictionary_encode()
        )
        order = pc.sort_indices(encoded.dictionary).to_numpy()
        places = np.argsort(order).astype(np.uint32)
        return encoded.dictionary.take(order), recode(encoded.indices.to_numpy(), places, device="cpu")
    encoder = native.ColumnEncoder(native.threads())
    for array in arrays:
        for part in parts_of_arrow(pa.chunked_array([array])):
            encoder.add(part)
    offsets, text, places = encoder.finish(is_numeric)
    large = pa.large_string() if is_string_type(kind) else pa.large_binary()
    dictionary = pa.Array.from_buffers(large, len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(text)])
    return dictionary.cast(kind) if str(kind) in ("string", "binary") and offsets[-1] < 2**31 else dictionary, places


def _without_nulls(values: Any, kind: Any) -> Any:
    import pyarrow as pa

    if values.null_count == len(values):
        return pa.array([], kind)
    if values.null_count > 0 and str(values.type).endswith("_view"):
        values = values.cast(pa.large_binary())  # Arrow cannot filter views
    return values.drop_null() if values.null_count > 0 else values


def _write_indices(chunk: Any, values: Any, places: Any, out: Any, device: str) -> Any:
    """`places` is for the values that are not null. Returns which rows have a value, or None if all do."""
    has_value = values.is_valid().to_numpy(zero_copy_only=False) if values.null_count > 0 else None
    if has_value is not None:
        spread = np.zeros(len(values), np.uint32)
        spread[has_value] = places
        places = spread
    if chunk is values:
        out[:] = places
        return has_value
    references = chunk.indices
    if references.null_count == len(references):
        out[:] = 0
        return np.zeros(len(out), bool) if len(out) > 0 else None
    has_reference = references.is_valid().to_numpy(zero_copy_only=False) if references.null_count > 0 else None
    numbers = (references if has_reference is None else references.fill_null(0)).to_numpy()
    recode(numbers, places, out=out, device=device)
    if has_value is None:
        return has_reference
    return has_value[numbers] if has_reference is None else has_value[numbers] & has_reference


def merge(main: Any, delta: Any, *, order: str = "bytes", device: str = "auto") -> Any:
    """Returns a pyarrow.DictionaryArray of the rows of `main` and then those of `delta`, with one sorted dictionary.

    >>> import pyarrow as pa
    >>> merged = merge(pa.array(["cat", None, "ant"]).dictionary_encode(), ["bee", "cat"])
    >>> merged.dictionary.to_pylist(), merged.indices.to_pylist()
    (['ant', 'bee', 'cat'], [2, None, 0, 1, 2])

    main, delta
        Arrow arrays of pyarrow, pandas or Polars, or lists. Either may be dictionary-encoded, with another dictionary
        in each chunk, as pyarrow.parquet.read_table(path, read_dictionary=[name]) gives. Nulls stay nulls. The
        delta's values get main's type, and raise an error if that would change one.
    order
        For strings: "bytes", or "numbers", which sorts decimal numbers by their value. Other types have their own.
    """
    import pyarrow as pa

    is_numeric = one_of("order", order, ("bytes", "numbers")) == "numbers"
    place_for(device, 0, gpu_pays=False)
    main = _chunks_of("main", main, None)
    delta = _chunks_of("delta", delta, _value_type(main.type))
    # A delta of nulls alone may have any type, as pandas gives it float64.
    typed = [main] if delta.null_count == len(delta) and not pa.types.is_dictionary(delta.type) else [main, delta]
    kinds = [_value_type(each.type) for each in typed if not pa.types.is_null(_value_type(each.type))]
    kind = kinds[0] if kinds else pa.string()
    if pa.types.is_nested(kind):
        raise TypeError(f"values of the type {kind} cannot be sorted into a dictionary")
    if len(set(map(_family, kinds))) > 1:
        raise TypeError(f"main holds values of the type {kinds[0]}, and delta of {kinds[1]}")

    chunks = [*main.chunks, *delta.chunks]
    values = [chunk.dictionary if pa.types.is_dictionary(chunk.type) else chunk for chunk in chunks]
    present = [_without_nulls(own, kind) for own in values]
    dictionary, places = _encode(present, kind, is_numeric)

    indices = np.empty(len(main) + len(delta), np.uint32)
    is_ordered = pa.types.is_dictionary(main.type) and main.type.ordered
    valid: np.ndarray[Any, Any] | None = None
    first = 0
    for chunk, own, kept in zip(chunks, values, present, strict=True):
        mapping, places = places[: len(kept)], places[len(kept) :]
        if getattr(chunk.type, "ordered", False) and np.any(mapping[:-1] > mapping[1:]):
            raise ValueError("the column is ordered, and sorting its dictionary would change that order")
        rows = slice(first, first + len(chunk))
        if (has_value := _write_indices(chunk, own, mapping, indices[rows], device)) is not None:
            valid = np.ones(len(indices), bool) if valid is None else valid
            valid[rows] = has_value
        first = rows.stop
    validity = None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))
    index_type = pa.int32() if len(dictionary) <= 2**31 else pa.uint32()
    references = pa.Array.from_buffers(index_type, len(indices), [validity, pa.py_buffer(indices)])
    return pa.DictionaryArray.from_arrays(references, dictionary, ordered=is_ordered, safe=False)
