"""XML parsing: a document's tree as arrays, and its records as a stream of Arrow batches."""

from __future__ import annotations

import functools
import os
import warnings
import weakref
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from ._arguments import FilePath, encoding_name, existing_path, integer
from ._gpu_arrays import GpuArrays, capsule_of, is_on_gpu
from ._places import Pool, native, place_for

__all__ = ["Tree", "parse", "records"]

Source = FilePath | bytes | bytearray | memoryview | IO[bytes] | np.ndarray[Any, Any]

_parsers: Pool[native.TreeParser] = Pool()
_gpu_parsers: Pool[native.GpuTreeParser] = Pool()


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    """A document's elements and attributes, as arrays of offsets into its text.

    An element's number is its place in the document, so the root is 0. The arrays are NumPy's, or for a text on the
    GPU, those of its library.
    """

    text: Any
    """The document in UTF-8, as an array of uint8. Any entities and defaults of its DTD have been applied."""
    max_depth: int
    """The root has depth 1."""
    offset: Any
    """For each element, where the `<` of its start tag lies. Its name follows that."""
    name_size: Any
    parent: Any
    """For each element, its parent's number. The root has -1."""
    first_attribute: Any
    attribute_count: Any
    attribute_name: Any
    """For each attribute, where its name starts."""
    attribute_name_size: Any
    attribute_value: Any
    """For each attribute, where its value starts, as it is written and without the quotes."""
    attribute_value_size: Any

    def __len__(self) -> int:
        return len(self.offset)

    def __repr__(self) -> str:
        return f"<Tree of {len(self)} elements and {len(self.attribute_name)} attributes>"

    def name(self, element: int) -> str:
        """Returns an element's name."""
        return self._bytes(self.offset[self._checked(element)] + 1, self.name_size[element]).decode()

    def attributes(self, element: int) -> dict[str, str]:
        """Returns an element's attributes, with the references in their values resolved."""
        first = int(self.first_attribute[self._checked(element)])
        return {
            self._bytes(self.attribute_name[at], self.attribute_name_size[at]).decode(): native.decode_value(
                self._bytes(self.attribute_value[at], self.attribute_value_size[at])
            ).decode()
            for at in range(first, first + int(self.attribute_count[element]))
        }

    def _checked(self, element: int) -> int:
        # The root's parent is -1, which must not stand for the last element.
        if not 0 <= element < len(self):
            raise IndexError(f"the tree has no element {element}")
        return element

    def _bytes(self, first: Any, size: Any) -> bytes:
        return bytes(self.text[int(first) : int(first) + int(size)].tolist())


def _tree(library: Any, text: Any, elements: Any, attributes: Any, max_depth: int) -> Tree:
    """Views the fields of the engine's records, of 32 bytes for an element and 24 for an attribute."""
    longs, sizes = elements.view(library.int64), elements.view(library.uint32)
    attribute_longs, attribute_sizes = attributes.view(library.int64), attributes.view(library.uint32)
    return Tree(
        text=text,
        max_depth=max_depth,
        offset=longs[0::4],
        parent=longs[1::4],
        first_attribute=longs[2::4],
        name_size=sizes[6::8],
        attribute_count=sizes[7::8],
        attribute_name=attribute_longs[0::3],
        attribute_value=attribute_longs[1::3],
        attribute_name_size=attribute_sizes[4::6],
        attribute_value_size=attribute_sizes[5::6],
    )


def _is_markup(source: object) -> bool:
    return isinstance(source, str) and source.lstrip("\ufeff \t\r\n").startswith("<")


def _open(source: Any, encoding: str | None) -> tuple[native.Document, Any]:
    """Returns the document, and its bytes if they lie in memory."""
    if _is_markup(source):
        raise TypeError("a string is a path: give the document itself as bytes, as with text.encode()")
    if isinstance(source, str | os.PathLike):
        return native.Document.of_path(existing_path(source), encoding_name(encoding)), None
    if hasattr(source, "read"):
        name = getattr(source, "name", None)
        shown = name.encode(errors="replace").decode() if isinstance(name, str) else "the document"
        return native.Document.of_reader(source.read, shown, encoding_name(encoding)), None
    try:
        view = memoryview(source)
    except TypeError:
        raise TypeError(f"the source must be a path, bytes or a binary file, not {type(source).__name__}") from None
    if view.itemsize != 1:
        raise TypeError("an array must hold the document's bytes, as uint8")
    # Bytes that can change are copied, as they are read without the GIL and a tree refers to them.
    data = np.frombuffer(view if view.readonly and view.c_contiguous else view.tobytes(), np.uint8)
    return native.Document.of_bytes(data, encoding_name(encoding)), data


def _parse_on_gpu(text: Any, check: bool, device: str) -> Tree:
    arrays = GpuArrays(text, device)
    if text.ndim != 1 or text.dtype != arrays.library.uint8:
        raise TypeError("an array must hold the document's bytes, as uint8 in one dimension")
    make = functools.partial(native.GpuTreeParser, arrays.place, check)
    with arrays.selected() as stream, _gpu_parsers.borrow(arrays.place, check, make) as parser:
        text = arrays.adopt(text)
        expanded, *views, max_depth = parser.parse(capsule_of(text), arrays.handle_of(stream))
        elements, attributes = map(arrays.copy_of_bytes, views)
        if expanded is not None:
            text = arrays.adopt(np.frombuffer(bytearray(expanded), np.uint8))
        # The parser's next call may come on another stream.
        stream.synchronize()
    return _tree(arrays.library, text, elements, attributes, max_depth)


def parse(source: Source, *, check: bool = True, encoding: str | None = None, device: str = "auto") -> Tree:
    """Parses a whole document. One that is not well-formed raises a ValueError, with the line and the column.

    >>> tree = parse(b"<a><b id='1 &lt; 2'/><c/></a>")
    >>> tree.parent.tolist(), tree.name(1), tree.attributes(1)
    ([-1, 0, 0], 'b', {'id': '1 < 2'})

    source
        A path, bytes or a binary file, which may be compressed. An array of CuPy or PyTorch, of the UTF-8 text as
        uint8, is parsed on its GPU, on its library's current stream.
    check
        If false, only the tags are checked, which is quicker.
    encoding
        It replaces what the document declares.
    device
        "auto" leaves a text in host memory to the CPU, since sending it can take longer than parsing it.
    """
    if is_on_gpu(source):
        if encoding is not None:
            raise ValueError("a text on the GPU must be UTF-8, so it takes no encoding")
        return _parse_on_gpu(source, bool(check), device)
    if isinstance(source, str | os.PathLike) and not _is_markup(source) and Path(source).is_fifo():
        # Python's own reads give way to Ctrl-C.
        with Path(source).open("rb", buffering=0) as pipe:
            return parse(pipe, check=check, encoding=encoding, device=device)
    document, data = _open(source, encoding)
    place = place_for(device, np.inf if data is None else len(data), gpu_pays=False)
    make = functools.partial(native.TreeParser, place, bool(check))
    with _parsers.borrow(place, bool(check), make, lambda: len(text)) as parser:
        text, elements, attributes, max_depth = parser.parse(document)
        text = data if text is None else np.frombuffer(text, np.uint8)
    return _tree(np, text, elements, attributes, max_depth)


def records(
    source: Source,
    path: str,
    fields: Mapping[str, str],
    *,
    batch_size: int = 65536,
    check: bool = True,
    encoding: str | None = None,
    device: str = "auto",
) -> Any:
    """Returns a pyarrow.RecordBatchReader with a row for each element that `path` matches. Its memory is bounded.

    >>> document = b"<w><p id='1'><t>Ant</t></p><p id='2'/></w>"
    >>> records(document, "//p", {"id": "@id", "title": "t"}).read_all().to_pylist()
    [{'id': '1', 'title': 'Ant'}, {'id': '2', 'title': None}]

    path
        Names or `*`, joined by `/` or `//`, with predicates such as `[@k='name']` and `[ns='0']`.
    fields
        Each column's name, and its path from the record. It gets the text of the first match, or null.
    batch_size
        The most rows of a batch. One also ends at 16 MiB.

    The other arguments are those of parse(), for a text in host memory. A fault in the document raises a ValueError
    once the records before it have been read.
    """
    import pyarrow as pa

    if not isinstance(path, str):
        raise TypeError(f"path must be a string, not {type(path).__name__}")
    if not isinstance(fields, Mapping) or not all(isinstance(text, str) for pair in fields.items() for text in pair):
        raise TypeError("fields must map each column's name to its path, as in {'id': '@id'}")
    schema = pa.schema([(name, pa.large_string()) for name in fields])
    rows = integer("batch_size", batch_size, 1, 2**31 - 1)
    document, data = _open(source, encoding)
    place = place_for(device, np.inf if data is None else len(data), gpu_pays=False)
    stream = native.RecordStream(document, path, list(fields.items()), rows, place, bool(check))

    def batches() -> Iterator[Any]:
        while columns := stream.next():
            arrays = [
                pa.Array.from_buffers(pa.large_string(), len(buffers[1]) - 1, list(map(pa.py_buffer, buffers)))
                for buffers in columns
            ]
            yield pa.record_batch(arrays, schema=schema)
        for note in stream.notes():
            warnings.warn(note, stacklevel=2)

    generator = batches()
    # This also runs at exit, while the parser's thread can still take the GIL to read a file.
    weakref.finalize(generator, stream.close)
    return pa.RecordBatchReader.from_batches(schema, generator)
