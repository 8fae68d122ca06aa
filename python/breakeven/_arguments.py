"""Checks of the arguments that several functions take."""

from __future__ import annotations

import numbers
import os
import re
from pathlib import Path

FilePath = str | os.PathLike[str]


def integer(name: str, value: object, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}")
    if not least <= int(value) <= most:
        raise ValueError(f"{name} must be from {least:,} to {most:,}, not {value}")
    return int(value)


def real(name: str, value: object, least: float, most: float) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {type(value).__name__}")
    if not least <= float(value) <= most:
        raise ValueError(f"{name} must be from {least:g} to {most:g}, not {value}")
    return float(value)


def one_of(name: str, value: object, choices: tuple[str, ...]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value


def encoding_name(encoding: str | None) -> str:
    """Turns Python's spellings, such as utf_16_le and euc_jp, into the usual ones."""
    if encoding is not None and not isinstance(encoding, str):
        raise TypeError(f"encoding must be a string, not {type(encoding).__name__}")
    return re.sub(r"(?i)(16|32)-([bl]e)$", r"\1\2", (encoding or "").replace("_", "-"))


def path_bytes(path: FilePath) -> bytes:
    """The tools' readers take "-" for standard input, and here it is a file like any other."""
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError("a path cannot hold a zero byte")
    return b"./-" if encoded == b"-" else encoded


def existing_path(path: FilePath) -> bytes:
    """Raises the OSError that Python's own functions would."""
    Path(path).stat()
    return path_bytes(path)
