"""What a user would write with rjieba in place of `breakeven segment`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from rjieba_peer import load_dictionary


def main() -> None:
    parser = argparse.ArgumentParser()
    for name in ("text", "--dict"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    jieba = load_dictionary(arguments.dict)
    with arguments.text.open(encoding="utf-8") as lines:
        for line in lines:
            sys.stdout.buffer.write(" ".join(jieba.cut(line, False)).encode())


if __name__ == "__main__":
    main()
