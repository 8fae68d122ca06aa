"""indexed_bzip2 as a variant of bzip2. It reads a file in the page cache, since a file object would need the GIL."""

from __future__ import annotations

import indexed_bzip2
import numpy

import breakeven_peer


def main() -> None:
    request = breakeven_peer.Request()
    text = numpy.zeros(int((request.folder / "text-bytes.txt").read_text()), numpy.uint8)

    def decompress() -> None:
        rest = memoryview(text.data)
        with indexed_bzip2.open(str(request.folder / "text.bz2"), parallelization=request.threads) as file:
            while rest and (size := file.raw.readinto(rest)):
                rest = rest[size:]

    seconds = request.measure(decompress, lambda: text.fill(0xFF))
    breakeven_peer.write_tensors(request.output, {"text": text})
    request.respond(seconds)


if __name__ == "__main__":
    main()
