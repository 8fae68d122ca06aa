"""What a user would write with lxml to print the title and the text of each page of a wiki's export."""

from __future__ import annotations

import json
import sys

from lxml import etree


def main() -> None:
    for _, page in etree.iterparse(sys.argv[1], tag="{*}page", encoding="utf-8", huge_tree=True):
        record = {"title": page.findtext("{*}title"), "text": page.findtext("{*}revision/{*}text")}
        sys.stdout.buffer.write(json.dumps(record).encode() + b"\n")
        page.clear()
        while page.getprevious() is not None:
            del page.getparent()[0]


if __name__ == "__main__":
    main()
