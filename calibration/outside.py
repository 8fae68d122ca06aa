"""The sides for the adapters: Snappy's own Google Benchmark suite, and gzip. calibration/build_snappy.sh makes them."""

from __future__ import annotations

import os
import shlex
import shutil
from pathlib import Path

CASES = {"gbench": [f"BM_UFlat/{number}" for number in range(10)], "command": ["command"]}
# gzip's input is this many copies of a piece of text, and it takes about 100 ms. gzip's window is far shorter than a
# piece, so each copy costs the same.
PIECES = 10
PIECE_BYTES = 650_000


def snappy_folder() -> Path | None:
    folder = os.environ.get("SNAPPY_FOLDER")
    return Path(folder).resolve() if folder else None


def write_side(adapter: str, path: Path, case: str, share: float) -> str:
    """Returns the side's command. It has its own copy of the program or the input."""
    folder = snappy_folder()
    assert folder
    if adapter == "command":
        text = b"".join(file.read_bytes() for file in sorted((folder / "testdata").iterdir()))
        path.write_bytes(text[:PIECE_BYTES] * round(PIECES * (1 + share)))
        return shlex.join(["gzip", "-1c", str(path)])
    shutil.copy(folder / "snappy_benchmark", path)
    planted = f"PLANTED_CASE={case.rpartition('/')[2] if share else -1:0>2}"  # as long on both sides
    return shlex.join(["env", planted, str(path), "--benchmark_filter=UFlat/[0-9]$"])
