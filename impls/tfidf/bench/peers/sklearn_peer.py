"""scikit-learn's TfidfVectorizer as a variant of tfidf, on the same tokens and stop words, with its own weights.

Before the clock starts, its input is decoded, text beyond ASCII is folded, and its pattern is worked out.
"""

from __future__ import annotations

import itertools
import re
import unicodedata
from typing import Any

import numpy
from sklearn.feature_extraction.text import TfidfVectorizer

import breakeven_peer

# The assigned characters of Unicode's Default_Ignorable_Code_Point, which unicodedata lacks, apart from U+200B.
INVISIBLE = re.compile(
    "[\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200c-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u206f\u3164"
    "\ufe00-\ufe0f\ufeff\uffa0\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0001\U000e0020-\U000e007f"
    "\U000e0100-\U000e01ef]"
)
# These separate words, though they fold to letters or to a mark. docs/tfidf.md says why.
SIGNS = "\u20e3\u2120\u2122\U0001f16a\U0001f16b\U0001f16c\ufdfa\ufdfb"


def read_documents(corpus: breakeven_peer.Tensors, prefix: Any) -> list[str]:
    text, offsets = corpus["text"], corpus["offsets"]
    count = len(offsets) - 1 if prefix == "all" else min(len(offsets) - 1, int(numpy.searchsorted(offsets, prefix)))
    return [text[start:end].tobytes().decode() for start, end in itertools.pairwise(offsets[: count + 1].tolist())]


def is_word(character: str) -> bool:
    return unicodedata.category(character).startswith(("L", "M", "Nd"))


def fold_character(character: str) -> str:
    """A character's NFKC_Casefold if it belongs in a token, and a space if not."""
    plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    folded = INVISIBLE.sub("", plain)
    if character in SIGNS or not (is_word(character) or all(map(is_word, folded))):
        return " "
    return "".join(filter(is_word, folded))


def fold(documents: list[str]) -> list[str]:
    """Folds the documents that are not ASCII. For the others, scikit-learn's own lower case does the same."""
    table = {ord(character): fold_character(character) for character in set().union(*map(set, documents))}
    return [text if text.isascii() else unicodedata.normalize("NFC", text.translate(table)) for text in documents]


def token_pattern(characters: set[str]) -> str:
    """Plain sets of the characters that occur, which are at least as quick to match as the default pattern."""
    inside = sorted(filter(is_word, {"a", *characters, *(c.lower() for c in characters if c.isascii())}))
    first = [character for character in inside if not unicodedata.category(character).startswith("M")]
    return f"[{''.join(first)}][{''.join(inside)}]*"


def rows_of(matrix: Any) -> breakeven_peer.Tensors:
    matrix.sort_indices()
    return {
        "row_offsets": numpy.asarray(matrix.indptr, "<u8"),
        "columns": numpy.asarray(matrix.indices, "<u4"),
        "values": numpy.asarray(matrix.data, "<f4"),
    }


def write_matrix(request: breakeven_peer.Request, matrix: Any, names: list[str]) -> None:
    terms = [name.encode() for name in names]
    tensors = {
        **rows_of(matrix),
        "term_offsets": numpy.asarray([0, *itertools.accumulate(map(len, terms))], "<u8"),
        "term_text": numpy.frombuffer(b"".join(terms), "u1"),
        "frequencies": numpy.bincount(matrix.indices, minlength=len(terms)).astype("<u4"),
    }
    breakeven_peer.write_tensors(request.output, tensors)


def prepare(documents: list[str], stop_words: list[str]) -> tuple[list[str], TfidfVectorizer]:
    """Returns the documents as scikit-learn must get them to find our tokens, and a vectoriser that does."""
    characters = set(map(chr, range(128)))
    if not all(map(str.isascii, documents)):
        documents = fold(documents)
        characters = characters.union(*(text for text in documents if not text.isascii()))
    # Cherokee folds to capitals, which scikit-learn must then leave alone.
    lowercase = all(character.isascii() or character == character.lower() for character in characters)
    if not lowercase:
        documents = [text.lower() if text.isascii() else text for text in documents]
    pattern = token_pattern(characters)
    return documents, TfidfVectorizer(token_pattern=pattern, stop_words=stop_words, lowercase=lowercase)


def read_prepared(request: breakeven_peer.Request) -> tuple[list[str], TfidfVectorizer]:
    corpus = breakeven_peer.map_tensors(request.folder / "corpus.safetensors")
    stop_words = corpus["stop_words"].tobytes().decode().split()
    return prepare(read_documents(corpus, request.axes["prefix"]), stop_words)


def main() -> None:
    request = breakeven_peer.Request()
    documents, vectoriser = read_prepared(request)
    result: dict[str, Any] = {}
    seconds = request.measure(lambda: result.update(matrix=vectoriser.fit_transform(documents)), result.clear)
    write_matrix(request, result["matrix"], list(vectoriser.get_feature_names_out()))
    request.respond(seconds)


if __name__ == "__main__":
    main()
