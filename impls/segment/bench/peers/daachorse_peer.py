"""daachorse's leftmost-longest search as a variant of segment. It finds the dictionary's words, and nothing else.

Its automaton is built and its texts are decoded before the clock starts. It returns a tuple for each word, which
needs the GIL, so several cores are several processes. Each keeps its words until the clock has stopped.
"""

from __future__ import annotations

import gc
import itertools
import multiprocessing
from multiprocessing.connection import Connection
from typing import Any

import daachorse
import numpy
from peer_texts import read_texts, write_bitmap

import breakeven_peer


def word_starts(text: str, matches: list[tuple[int, int, int]]) -> Any:
    """Returns, for each byte, whether it starts a character that is not inside a match."""
    data = numpy.frombuffer(text.encode(), numpy.uint8)
    is_start = data & 0xC0 != 0x80
    is_start[numpy.flatnonzero(is_start)[[at for start, end, _ in matches for at in range(start + 1, end)]]] = False
    return is_start


def serve(automaton: Any, texts: list[str], parent: Connection) -> None:
    # Tuples of numbers form no cycles, so the collector would look at them in vain.
    gc.disable()
    found: list[Any] = []
    while (order := parent.recv()) != "send":
        found = list(map(automaton.find, texts)) if order == "find" else []
        parent.send(None)
    parent.send(list(map(word_starts, texts, found)))


def main() -> None:
    request = breakeven_peer.Request()
    texts = read_texts(request)
    # A word of one character changes no boundary.
    words = [
        word for line in (request.folder / "words.txt").read_bytes().splitlines() if len(word := line.decode()) > 1
    ]
    automaton = daachorse.CharwiseDoubleArrayAhoCorasick(words, daachorse.MATCH_KIND_LEFTMOST_LONGEST)
    workers = []
    for first, end in itertools.pairwise(breakeven_peer.even_cuts(texts, request.threads)):
        ours, theirs = multiprocessing.Pipe()
        multiprocessing.get_context("fork").Process(
            target=serve, args=(automaton, texts[first:end], theirs), daemon=True
        ).start()
        theirs.close()
        workers.append(ours)

    def order_all(order: str) -> list[Any]:
        for worker in workers:
            worker.send(order)
        return [worker.recv() for worker in workers]

    def clock(work: breakeven_peer.Step) -> float:
        order_all("forget")  # freeing the last words is no part of cutting
        return breakeven_peer.host_clock(work)

    seconds = request.measure(lambda: order_all("find"), lambda: order_all("forget"), clock)
    is_start = numpy.concatenate(list(itertools.chain(*order_all("send"))))
    write_bitmap(request, numpy.flatnonzero(is_start), len(is_start))
    request.respond(seconds)


if __name__ == "__main__":
    main()
