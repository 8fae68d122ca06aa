"""rjieba, without its HMM, as a variant of segment: the same dictionary, but jieba's own choice among the words.

Its dictionary is built and its texts are decoded before the clock starts. It returns a list of words for each text.
"""

from __future__ import annotations

from pathlib import Path

import numpy
import rjieba
from peer_texts import read_texts, write_bitmap

import breakeven_peer


def load_dictionary(path: Path) -> rjieba.Jieba:
    jieba = rjieba.Jieba.empty()
    for line in path.read_bytes().splitlines():
        jieba.add_word(line.decode(), 1, None)
    return jieba


def main() -> None:
    request = breakeven_peer.Request()
    texts = read_texts(request)
    jieba = load_dictionary(request.folder / "words.txt")
    result: list[list[str]] = []

    def step() -> None:
        result[:] = [jieba.cut(text, False) for text in texts]

    def clock(work: breakeven_peer.Step) -> float:
        result.clear()  # freeing the last words is no part of cutting
        return breakeven_peer.host_clock(work)

    seconds = request.measure(step, result.clear, clock)
    places = numpy.cumsum([0, *(len(word.encode()) for words in result for word in words)])
    write_bitmap(request, places[:-1], int(places[-1]))
    request.respond(seconds)


if __name__ == "__main__":
    main()
