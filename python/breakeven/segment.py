"""Word segmentation by a dictionary."""

from __future__ import annotations

import contextlib
import functools
import itertools
import os
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, overload

from ._arguments import FilePath, encoding_name, existing_path, one_of
from ._places import Pool, check_device, native, place_for
from ._texts import TextSource, as_arrow

Words = FilePath | Iterable[str] | Iterable[os.PathLike[str]]

PICKLE_VERSION = 1
# An H100 takes 0.3 ms for this much text, and 16 threads 0.5 ms.
GPU_FROM = 4 << 20


def compile_dictionary(words: Words, encoding: str | None, rules: native.SegmentRules) -> native.Dictionary:
    column = as_arrow(words)
    entries: list[Any] = (
        [words] if isinstance(words, str | os.PathLike) else list(words) if column is None else column.to_pylist()
    )
    if isinstance(words, str) or (entries and all(isinstance(entry, os.PathLike) for entry in entries)):
        dictionary, notes = native.compile_dictionary(
            list(map(existing_path, entries)), encoding_name(encoding), b"", rules
        )
    else:
        if wrong := [entry for entry in entries if not isinstance(entry, str)]:
            raise TypeError(f"a dictionary's words must be strings, not {type(wrong[0]).__name__}")
        if entries and all("." in entry and os.path.isfile(entry) for entry in entries):  # noqa: PTH113
            raise TypeError("a list of strings holds the words themselves: give several word lists as pathlib.Paths")
        # The engine takes a word a line, and skips those with white space inside.
        lines = "\n".join(entry.replace("\n", " ").replace("\r", " ") for entry in entries)
        dictionary, notes = native.compile_dictionary([], "", lines.encode(), rules)
    for note in notes:
        warnings.warn(note, stacklevel=3)
    return dictionary


class Segmenter:
    """Cuts text, such as Chinese, into the words of a dictionary.

    >>> segmenter = Segmenter(["研究", "研究生", "生命", "起源"])
    >>> segmenter.cut("研究生命起源")
    ['研究生', '命', '起源']
    >>> segmenter.count(["生命起源", "生命 GPU"])
    Counter({'生命': 2, 'GPU': 1, '起源': 1})

    dictionary
        The words, or the path of a word list such as jieba's dict.txt, or several pathlib.Paths.
    match
        "longest" or "shortest" takes that word at each position, and "full" takes every word.
    dictionary_only
        If true, a run of letters and digits that the dictionary lacks falls into single characters.
    encoding
        That of the word lists. The default is UTF-8.
    """

    def __init__(
        self,
        dictionary: Words,
        *,
        match: str = "longest",
        dictionary_only: bool = False,
        encoding: str | None = None,
        device: str = "auto",
    ):
        check_device(device)
        self.device = device
        self._settings = (one_of("match", match, ("longest", "shortest", "full")), bool(dictionary_only))
        self._rules = native.segment_rules(*self._settings)
        self._dictionary = compile_dictionary(dictionary, encoding, self._rules)
        self._engines: Pool[native.WordCutter] = Pool()

    @overload
    def cut(self, texts: str) -> list[str]: ...
    @overload
    def cut(self, texts: list[str] | tuple[str, ...]) -> list[list[str]]: ...
    @overload
    def cut(self, texts: Any) -> Any: ...
    def cut(self, texts: Any) -> Any:
        """Returns the words of a string, or a list of them for each string of a batch. White space is dropped.

        An Arrow array of pyarrow, pandas or Polars gives a pyarrow.ChunkedArray of lists, which is many times as fast.
        """
        source = TextSource([texts] if isinstance(texts, str) else texts)
        with self._engine_for(source) as engine:
            parts = [engine.cut(part) for part in source]
        if source.is_arrow:
            import pyarrow as pa

            chunks = [
                pa.LargeListArray.from_arrays(
                    lists, pa.LargeStringArray.from_buffers(len(words) - 1, pa.py_buffer(words), pa.py_buffer(text))
                )
                for lists, words, text in parts
            ]
            return pa.chunked_array(chunks, pa.large_list(pa.large_string()))
        rows: list[list[str]] = []
        for lists, words, text in parts:
            strings = native.strings_of(words, text)
            rows += (strings[first:end] for first, end in itertools.pairwise(lists.tolist()))
        return rows[0] if isinstance(texts, str) else rows

    def count(self, texts: str | Iterable[str]) -> Counter[str]:
        """Returns how often each word occurs in a string, or in all the strings of a batch together."""
        source = TextSource([texts] if isinstance(texts, str) else texts)
        with self._engine_for(source) as engine:
            for part in source:
                engine.count(part)
            return Counter(engine.take_counts())

    def __getstate__(self) -> tuple[int, str, tuple[str, bool], str]:
        return PICKLE_VERSION, self._dictionary.lines(), self._settings, self.device

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        if state[0] != PICKLE_VERSION:
            raise ValueError(f"this Segmenter is of format version {state[0]}; this build reads {PICKLE_VERSION}")
        _, lines, (match, dictionary_only), device = state
        Segmenter.__init__(self, lines.split("\n"), match=match, dictionary_only=dictionary_only, device=device)

    @contextlib.contextmanager
    def _engine_for(self, source: TextSource) -> Iterator[native.WordCutter]:
        pays = source.reaches(GPU_FROM)
        place = place_for(self.device, source.size, gpu_pays=pays)
        make = functools.partial(native.WordCutter, self._dictionary, self._rules, place)
        with self._engines.borrow(place, None, make, lambda: source.size) as engine:
            yield engine
