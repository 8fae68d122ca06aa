"""cuDF's tokenizer, with CuPy for the counts and weights, as a variant of tfidf on text that is on the GPU already.

It has the tokens and weights of sklearn_peer.py. It does not stem, since cuDF has only parts of a stemmer.
"""

from __future__ import annotations

import re
from typing import Any, NamedTuple

import cupy
import pyarrow
import pylibcudf as cudf
import rmm
import scipy.sparse
from sklearn_peer import read_prepared, write_matrix

import breakeven_peer

# Text beyond ASCII has been folded, so all of it belongs to tokens.
TOKEN_RANGES = {"0": "9", "a": "z", "\x80": "\U0010ffff"}


class Matrix(NamedTuple):
    terms: Any
    row_offsets: Any
    columns: Any
    values: Any


def integers(column: Any) -> Any:
    return cupy.asarray(column.data()).view(cupy.int32)[: column.size()]


def sorted_terms(text: Any, stop_words: Any) -> Any:
    compaction = cudf.stream_compaction
    tokens = cudf.Table([cudf.nvtext.tokenize.tokenize_scalar(text)])
    keep = compaction.DuplicateKeepOption.KEEP_ANY
    words = compaction.distinct(tokens, [0], keep, cudf.types.NullEquality.EQUAL, cudf.types.NanEquality.ALL_EQUAL)
    terms = compaction.apply_deletion_mask(words, cudf.search.contains(stop_words, words.columns()[0]))
    return cudf.sorting.sort(terms, [cudf.types.Order.ASCENDING], [cudf.types.NullOrder.AFTER]).columns()[0]


def vectorise(text: Any, stop_words: Any, lowercase: bool) -> Matrix:
    space = cudf.Scalar.from_py(" ")
    text = cudf.strings.case.to_lower(text) if lowercase else text
    text = cudf.strings.translate.filter_characters(text, TOKEN_RANGES, cudf.strings.translate.FilterType.KEEP, space)
    terms = sorted_terms(text, stop_words)
    vocabulary = cudf.nvtext.tokenize.TokenizeVocabulary(terms)
    lists = cudf.nvtext.tokenize.tokenize_with_vocabulary(text, vocabulary, space).list_view()

    documents, width = text.size(), terms.size()
    ids = integers(lists.child())
    kept = cupy.flatnonzero(ids >= 0)
    rows = cupy.searchsorted(integers(lists.offsets())[1:], kept, side="right")
    cells, counts = cupy.unique(rows * width + ids[kept], return_counts=True)
    rows, columns = cells // width, cells % width
    idf = cupy.log((1 + documents) / (1 + cupy.bincount(columns, minlength=width))) + 1
    values = counts * idf[columns]
    values /= cupy.sqrt(cupy.bincount(rows, weights=values * values, minlength=documents))[rows]
    return Matrix(terms, cupy.searchsorted(rows, cupy.arange(documents + 1)), columns, values.astype(cupy.float32))


def main() -> None:
    request = breakeven_peer.Request()
    cupy.cuda.Device(request.device).use()
    rmm.mr.set_current_device_resource(rmm.mr.PoolMemoryResource(rmm.mr.CudaMemoryResource()))
    documents, rules = read_prepared(request)
    # No token starts with a mark, which a tokenizer that only splits cannot know.
    pattern = re.compile(rules.token_pattern)
    documents = [text if text.isascii() else " ".join(pattern.findall(text)) + "\n" for text in documents]
    # On long rows, tokenize_with_vocabulary needs a separator before each row's first token.
    documents[0] = " " + documents[0]
    text, stop_words = (cudf.Column.from_arrow(pyarrow.array(texts)) for texts in (documents, rules.stop_words))
    result: dict[str, Matrix] = {}

    def step() -> None:
        result["matrix"] = vectorise(text, stop_words, rules.lowercase)

    seconds = request.measure(step, result.clear, breakeven_peer.Gpu(request.device).clock)
    terms, row_offsets, columns, values = result["matrix"]
    rows = scipy.sparse.csr_matrix((values.get(), columns.get(), row_offsets.get()), (len(documents), terms.size()))
    write_matrix(request, rows, terms.to_arrow().to_pylist())
    request.respond(seconds)


if __name__ == "__main__":
    main()
