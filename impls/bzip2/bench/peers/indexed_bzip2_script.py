"""What a user would write with indexed_bzip2 to print a file's text."""

from __future__ import annotations

import argparse
import sys

import indexed_bzip2


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("file")
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    buffer = memoryview(bytearray(4 << 20))
    with indexed_bzip2.open(arguments.file, parallelization=arguments.threads) as file:
        while size := file.raw.readinto(buffer):
            sys.stdout.buffer.write(buffer[:size])


if __name__ == "__main__":
    main()
