"""Supervised semantic indexing: a search that learns from the links between documents."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from typing import Any, NamedTuple, Self, overload

import numpy as np

from ._arguments import FilePath, existing_path, integer, path_bytes, real
from ._places import check_device, native, place_for
from ._texts import TextSource, as_arrow
from .segment import Words, compile_dictionary

# An H100 trained ten times as fast as 16 threads on this many documents, which are the fewest that were timed.
GPU_FROM_DOCUMENTS = 5000


class Hit(NamedTuple):
    """A document, by its row and its name, and its score for a query."""

    document: int
    name: str
    score: float


def _names_of(names: Iterable[str] | None, documents: int) -> list[str]:
    if names is None:
        return list(map(str, range(documents)))
    listed = list(names) if (column := as_arrow(names)) is None else column.to_pylist()
    if not all(isinstance(name, str) for name in listed):
        raise TypeError("names must be strings")
    if len(listed) != documents:
        raise ValueError(f"there are {len(listed)} names for {documents} documents")
    if len(set(listed)) != documents or any(not {"\n", "\r", "\t"}.isdisjoint(name) for name in listed):
        raise ValueError("names must differ from each other, and hold no tab and no line break")
    "".join(listed).encode()
    return listed


def _rows_of(links: Any, names: list[str]) -> np.ndarray[Any, Any]:
    pairs = np.asarray(links) if hasattr(links, "__array__") else np.array(list(links), object)
    if pairs.ndim != 2 or pairs.shape[1] != 2:
        raise ValueError("links must be pairs of a source and a target")
    ends = pairs.reshape(-1)
    if ends.dtype.kind not in "iu":
        row_of = dict(zip(names, itertools.count()))
        try:
            ends = np.array(
                [row_of[end] if isinstance(end, str) else integer("a link's row", end, 0, 2**32) for end in ends]
            )
        except KeyError as error:
            raise ValueError(f"a link names {error}, which is no document's name") from None
    if len(outside := ends[(ends < 0) | (ends >= len(names))]) > 0:
        raise ValueError(f"a link has the row {outside[0]}, and there are {len(names)} documents")
    return ends.astype(np.uint32)


class SemanticIndex:
    """Ranks documents by their cosine with a query, plus a score that it has learnt from links between them.

    >>> texts = [f"topic{number % 5} word{number}" for number in range(100)]
    >>> links = [(number, (number + 5) % 100) for number in range(100)]
    >>> index = SemanticIndex(dimensions=8, epochs=3).fit(texts, links)
    >>> index.search("word42", top=1)[0].document
    42

    dimensions
        The length of a semantic vector.
    words
        How many of the commonest terms the model has.
    epochs, rate
        Training stops after this many epochs of 10,000 triples, if not sooner. It starts at this learning rate.
    holdout
        The share of the links that is kept back, for held_out_errors() and `breakeven ssi evaluate`.
    seed
        It fixes the split, the start and the triples. On the CPU, one seed always gives the same model.
    dictionary
        For text without spaces: words or word lists, as a Segmenter takes them.
    """

    def __init__(
        self,
        *,
        dimensions: int = 200,
        words: int = 30000,
        epochs: int = 10000,
        rate: float = 0.02,
        holdout: float = 0.1,
        seed: int = 1,
        dictionary: Words | None = None,
        device: str = "auto",
    ):
        check_device(device)
        self.device = device
        self._words = integer("words", words, 1, 10**8)
        self._training = native.Training(
            integer("dimensions", dimensions, 1, 4096),
            integer("epochs", epochs, 1, 10**9),
            real("rate", rate, 1e-9, 1e3),
            real("holdout", holdout, 0, 0.9),
            integer("seed", seed, 0, 2**53),
        )
        rules = native.segment_rules("longest", False)
        self._dictionary = None if dictionary is None else compile_dictionary(dictionary, None, rules)
        self._trained: tuple[native.Index, list[str]] | None = None

    def fit(self, documents: Iterable[str], links: Any, names: Iterable[str] | None = None) -> Self:
        """Learns from the documents and their links, and returns the index.

        A link is a pair of a source and a target, each a row number or one of `names`. It takes some dozens. Repeats,
        and links from a document to itself, are dropped.
        """
        if isinstance(documents, str):
            raise TypeError("documents must be many strings, not one")
        cpu = place_for("cpu", np.inf, gpu_pays=False)
        vectoriser = native.Vectoriser(native.ssi_rules(self._words, self._dictionary), cpu, False)
        for part in TextSource(documents):
            vectoriser.add(part)
        index = native.Index(vectoriser, self._dictionary)
        del vectoriser
        if index.documents < 3 or not index.has_terms:
            raise ValueError("training needs three documents whose words differ")
        listed = _names_of(names, index.documents)
        place = place_for(self.device, np.inf, gpu_pays=index.documents >= GPU_FROM_DOCUMENTS)
        index.train(_rows_of(links, listed), listed, self._training, place)
        self._trained = index, listed
        return self

    @overload
    def search(self, queries: str, top: int = 10) -> list[Hit]: ...  # type: ignore[overload-overlap]
    @overload
    def search(self, queries: Iterable[str], top: int = 10) -> list[list[Hit]]: ...
    def search(self, queries: Any, top: int = 10) -> Any:
        """Returns the `top` best documents for a query, best first, or a list of those for each query of a batch.

        A query without a word that the model knows has none.
        """
        index, names = self._fitted()
        most = integer("top", top, 1, 2**32)
        answers = [
            [Hit(row, names[row], score) for row, score in hits]
            for part in TextSource([queries] if isinstance(queries, str) else queries)
            for hits in index.search(part, most, native.threads())
        ]
        return answers[0] if isinstance(queries, str) else answers

    def held_out_errors(self) -> tuple[float, float]:
        """Returns how often a held-out link ranks below a random document: with this index, and by the cosine alone."""
        if (errors := self._fitted()[0].held_out_errors(native.threads())) is None:
            raise ValueError("no link was held out: fit with a larger holdout")
        return errors

    def save(self, path: FilePath) -> None:
        """Writes the safetensors file that `breakeven ssi` also reads. It appears whole or not at all."""
        index, file = self._fitted()[0], path_bytes(path)
        try:
            index.save(file)
        except ValueError as error:
            raise OSError(*error.args) from None

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Reads what save() or `breakeven ssi train` wrote."""
        index = native.Index(existing_path(path))
        loaded = cls()
        loaded._trained = index, index.names()
        return loaded

    def __reduce__(self) -> str:
        raise TypeError("a SemanticIndex is stored with save(), and read with SemanticIndex.load()")

    def _fitted(self) -> tuple[native.Index, list[str]]:
        if self._trained is None:
            raise ValueError("the index is empty: call fit() or SemanticIndex.load() first")
        return self._trained
