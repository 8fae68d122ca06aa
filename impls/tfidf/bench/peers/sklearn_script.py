"""What a user would write with scikit-learn in place of `breakeven tfidf --lines --format npz`."""

from __future__ import annotations

import argparse
from pathlib import Path

import scipy.sparse
from sklearn_peer import prepare


def main() -> None:
    parser = argparse.ArgumentParser()
    for name in ("lines", "--out", "--stop-words"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    with arguments.lines.open(encoding="utf-8") as file:
        documents, vectoriser = prepare(list(file), arguments.stop_words.read_text(encoding="utf-8").split())
    matrix = vectoriser.fit_transform(documents)
    matrix.sort_indices()
    arguments.out.mkdir()
    scipy.sparse.save_npz(arguments.out / "tfidf.npz", matrix, compressed=False)
    terms = "".join(f"{term}\n" for term in vectoriser.get_feature_names_out())
    (arguments.out / "terms.txt").write_text(terms, encoding="utf-8")


if __name__ == "__main__":
    main()
