"""Writes files whole or not at all."""

from __future__ import annotations

import csv
import io
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from .results import Cell


def write_bytes(path: Path, contents: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.write_bytes(contents)
        draft.replace(path)
    except OSError as error:
        raise OSError(f"{path}: cannot write: {error.strerror}") from error
    finally:
        draft.unlink(missing_ok=True)


def csv_cell(cell: Cell) -> str:
    if cell is None or isinstance(cell, str):
        text = cell or ""
        return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text  # or a spreadsheet would run it
    return f"{cell:.0f}" if cell == round(cell) else f"{cell:.7g}"


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows([csv_cell(cell) for cell in row] for row in (header, *rows))
    write_bytes(path, text.getvalue().encode())
