"""Writes files whole or not at all."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from .results import Cell

FORMULA = re.compile(r"[\x00- ]*[-=+@]")
NEGATIVE_NUMBER = re.compile(r"-(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
NEEDS_QUOTES = re.compile(r'[,;"\t\r\n]')


def write_bytes(path: Path, contents: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.write_bytes(contents)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        raise OSError(f"{path}: cannot write: {error.strerror}") from error
    finally:
        draft.unlink(missing_ok=True)


def csv_cell(cell: Cell) -> str:
    """Follows the rule of harness/store/csv_cell.hpp, so that a spreadsheet runs no text as a formula."""
    if cell is None:
        return ""
    if not isinstance(cell, str):
        return f"{cell:.0f}" if float(cell).is_integer() else f"{cell:.7g}"
    text = f"'{cell}" if FORMULA.match(cell) and not NEGATIVE_NUMBER.fullmatch(cell) else cell
    return '"' + text.replace('"', '""') + '"' if NEEDS_QUOTES.search(text) else text


def csv_text(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    return "".join(",".join(map(csv_cell, row)) + "\r\n" for row in (header, *rows))


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    write_bytes(path, csv_text(header, rows).encode())
