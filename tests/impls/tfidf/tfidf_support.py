"""What the tests of `breakeven tfidf` share: running the tool, and the rule for tokens in Python's own terms."""

import functools
import itertools
import re
import unicodedata

import pytest
import scipy.io

PLAIN = ("--no-stem", "--stop-words", "none")


def on(backend, variant):
    return pytest.param(("--backend", backend, "--variant", variant), marks=[pytest.mark.gpu] * (backend == "cuda"))


ENGINES = [on("seq", "paper"), on("omp", "tuned"), on("cuda", "tuned"), on("cuda", "paper-atomic")]


# unicodedata lacks Default_Ignorable_Code_Point. These are its assigned characters.
IGNORABLE = re.compile(
    "[\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u206f\u3164"
    "\ufe00-\ufe0f\ufeff\uffa0\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0001\U000e0020-\U000e007f"
    "\U000e0100-\U000e01ef]"
)
SIGNS = "\u200b\u20e3\u2120\u2122\U0001f16a\U0001f16b\U0001f16c\ufdfa\ufdfb"


def is_word(character):
    return unicodedata.category(character).startswith(("L", "M", "Nd"))


@functools.cache
def nfkc_casefold(character):
    """Unicode defines it as these three steps, repeated until nothing changes."""
    text, before = character, None
    while text != before:
        before, text = text, IGNORABLE.sub("", unicodedata.normalize("NFKC", text.casefold()))
    return text


@functools.cache
def in_token(character):
    return character not in SIGNS and (is_word(character) or all(map(is_word, nfkc_casefold(character))))


def tokens_of(text):
    tokens = []
    for inside, run in itertools.groupby(text, in_token):
        folded = filter(is_word, "".join(map(nfkc_casefold, run)) if inside else "")
        based = itertools.dropwhile(lambda character: unicodedata.category(character)[0] == "M", folded)
        tokens.append(unicodedata.normalize("NFC", "".join(based)))
    return [token for token in tokens if token]


def lines_of(path):
    return path.read_text(encoding="utf-8").split("\n")[:-1]


def vectorise(breakeven, *arguments):
    breakeven.ok("tfidf", *arguments, "--out", "out")
    out = breakeven.folder / "out"
    return scipy.io.mmread(out / "tfidf.mtx").tocsr(), lines_of(out / "terms.txt"), lines_of(out / "documents.txt")


def vectorise_texts(breakeven, texts, *arguments):
    (breakeven.folder / "lines.txt").write_text("".join(text + "\n" for text in texts), encoding="utf-8")
    return vectorise(breakeven, "lines.txt", "--lines", *arguments)[:2]
