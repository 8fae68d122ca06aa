"""Numbers as people read them."""

from __future__ import annotations

import math

from .results import Cell, Estimate

HEADLINE_DIGITS = 2  # another run does not repeat the third
CEILING_LABELS = {
    "host_read_one": "host read, one thread",
    "host_read_all": "host read, all threads",
    "host_copy_one": "host copy, one thread",
    "host_copy_all": "host copy, all threads",
    "host_to_device": "host to device",
    "device_to_host": "device to host",
    "both_ways": "both ways at once",
    "device_read": "device read",
    "device_copy": "device copy",
    "device_cache_read": "device read from L2",
    "file_read_one": "file read, one thread",
    "file_read_all": "file read, all threads",
    "file_write": "file write",
    "file_sync": "file write to the disk",
}


def digits(value: float, significant: int = 3) -> str:
    """With no exponent, so a large number keeps all its digits."""
    if value == 0:
        return "0"
    text = f"{value:,.{max(0, significant - 1 - math.floor(math.log10(abs(value))))}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def size(value: float) -> str:
    """In decimal units where the size is round in those, else in binary ones."""
    decimal = value >= 1000 and value % 1000 == 0 and len(f"{value:.0f}".rstrip("0")) <= 3
    base, units = (1000, ("B", "kB", "MB", "GB", "TB")) if decimal else (1024, ("B", "KiB", "MiB", "GiB", "TiB"))
    power = 0
    while value >= base and power + 1 < len(units):
        value, power = value / base, power + 1
    return f"{digits(value)} {units[power]}"


def rough_size(value: float) -> str:
    """In decimal units, to two digits."""
    return size(float(f"{value:.2g}"))


def duration(seconds: float, significant: int = 3) -> str:
    factor, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{digits(seconds * factor, significant)} {unit}"


def setting(value: Cell, kind: str) -> str:
    if not isinstance(value, float):
        return value or "auto"
    return size(value) if kind == "bytes" else f"{value:,.10g}"


def unit_of(measure: str) -> str:
    """The base unit that CSV files give a measure in."""
    known = {"throughput": "B/s", "items_per_s": "1/s", "seconds": "s", "ceiling_share": "share"}
    known |= {"phase_seconds": "s", "phase_share": "share", "speed_up": "ratio", "quality": "share"}
    by_ending = {"bytes": "B", "seconds": "s", "share": "share", "error": "share"}
    by_ending |= {"factor": "ratio", "ratio": "ratio"}
    return known.get(measure, by_ending.get(measure.rpartition("_")[2], ""))


def quantity(value: float, unit: str, significant: int = 3) -> str:
    if unit == "s":
        return duration(value, significant)
    if unit == "B":
        return size(value)
    factor, suffix = {"B/s": (1e-9, " GB/s"), "1/s": (1e-6, " M/s"), "share": (100, "%"), "ratio": (1, "x")}.get(
        unit, (1, "")
    )
    return digits(value * factor, significant) + suffix


def extent(values: list[float], unit: str, significant: int = 3) -> str:
    return " to ".join(dict.fromkeys(quantity(value, unit, significant) for value in (min(values), max(values))))


def interval(estimate: Estimate, unit: str) -> str:
    return "" if estimate.low == estimate.high else f"{quantity(estimate.low, unit)} to {quantity(estimate.high, unit)}"
