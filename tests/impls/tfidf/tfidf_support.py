"""What the tests of `breakeven tfidf` share: running the tool, and the rule for tokens in Python's own terms."""

import itertools
import unicodedata

import pytest
import scipy.io

PLAIN = ("--no-stem", "--stop-words", "none")


def on(backend, variant):
    return pytest.param(("--backend", backend, "--variant", variant), marks=[pytest.mark.gpu] * (backend == "cuda"))


ENGINES = [on("seq", "paper"), on("omp", "tuned"), on("cuda", "tuned"), on("cuda", "paper-atomic")]


def tokens_of(text):
    def in_token(character):
        return unicodedata.category(character)[0] in "LM" or unicodedata.category(character) == "Nd"

    # Only İ has a longer lower case, which starts with its simple one.
    return ["".join(c.lower()[0] for c in run) for inside, run in itertools.groupby(text, in_token) if inside]


def lines_of(path):
    return path.read_text(encoding="utf-8").split("\n")[:-1]


def vectorise(breakeven, *arguments):
    breakeven.ok("tfidf", *arguments, "--out", "out")
    out = breakeven.folder / "out"
    return scipy.io.mmread(out / "tfidf.mtx").tocsr(), lines_of(out / "terms.txt"), lines_of(out / "documents.txt")


def vectorise_texts(breakeven, texts, *arguments):
    (breakeven.folder / "lines.txt").write_text("".join(text + "\n" for text in texts), encoding="utf-8")
    return vectorise(breakeven, "lines.txt", "--lines", *arguments)[:2]
