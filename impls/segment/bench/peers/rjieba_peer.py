"""rjieba, without its HMM, as a variant of segment: the same dictionary, but jieba's own choice among the words.

Its dictionary is built and its texts are decoded before the clock starts. It returns a list of words for each text.
"""

from __future__ import annotations

import itertools
from pathlib import Path

import numpy
import rjieba

import breakeven_peer


def load_dictionary(path: Path) -> rjieba.Jieba:
    jieba = rjieba.Jieba.empty()
    for line in path.read_bytes().splitlines():
        jieba.add_word(line.decode(), 1, None)
    return jieba


def read_texts(request: breakeven_peer.Request) -> list[str]:
    ends = breakeven_peer.map_tensors(request.folder / "ends.safetensors")["ends"]
    prefix = request.axes["prefix"]
    count = len(ends) if prefix == "all" else int(numpy.searchsorted(ends, prefix)) + 1
    with (request.folder / "text.txt").open("rb") as file:
        return [file.read(end - start).decode() for start, end in itertools.pairwise([0, *ends[:count].tolist()])]


def write_bitmap(request: breakeven_peer.Request, texts: list[list[str]]) -> None:
    places = numpy.cumsum([0, *(len(word.encode()) for words in texts for word in words)])
    bits = numpy.zeros(-(-int(places[-1]) // 64) * 64, bool)
    bits[places[:-1]] = True
    bitmap = numpy.packbits(bits, bitorder="little").view("<u8")
    breakeven_peer.write_tensors(request.output, {"bits": bitmap, "matches": numpy.empty((0, 2), "<u4")})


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
    write_bitmap(request, result)
    request.respond(seconds)


if __name__ == "__main__":
    main()
