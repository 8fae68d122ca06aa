"""Labels, scales and ticks."""

from __future__ import annotations

import math

from matplotlib import ticker
from matplotlib.axes import Axes

from .. import units
from ..results import INPUT_SIZE, Cell
from .chart import Chart, Point

CHARACTERS_AN_INCH = 11.5
WORDS_IN_CAPITALS = {"gpu": "GPU", "cpu": "CPU", "io": "I/O", "dram": "DRAM"}


def in_words(name: str) -> str:
    text = " ".join(WORDS_IN_CAPITALS.get(word, word) for word in name.split("_"))
    return text[:1].upper() + text[1:]


def measure_axis(chart: Chart) -> tuple[str, float]:
    """Its label, and the factor from base units."""
    largest = max(point.y.value for point in chart.points)
    word, unit = ("Billion", 1e9) if largest >= 1e9 else ("Million", 1e6) if largest >= 1e6 else ("Thousand", 1e3)
    second, parts = ("s", 1.0) if largest >= 0.1 else ("ms", 1e3) if largest >= 0.01 else ("µs", 1e6)
    known = {
        "throughput": ("Throughput (GB/s)", 1e-9),
        "items_per_s": (f"{word} {chart.items} a second", 1 / unit),
        "seconds": (f"Time ({second})", parts),
        "phase_seconds": ("Time (ms)", 1e3),
        "phase_share": ("Share of the time (%)", 100.0),
        "speed_up": (f"Speed-up over {chart.spec.get('over')}", 1.0),
        "quality": ("Held-out error (%)", 100.0),
        "ceiling_share": ("Share of the ceiling (%)", 100.0),
        "gpu_joules": ("The GPU's energy (J)", 1.0),
        "dram_share": ("Share of the memory's bandwidth (%)", 100.0),
    }
    if "over" in chart.spec and chart.y != "speed_up":
        return f"{in_words(chart.y)} to {chart.spec['over']}", 1.0
    by_unit = {
        "s": (f"{in_words(chart.y.removesuffix('_seconds'))} time (ms)", 1e3),
        "B": (f"{in_words(chart.y.removesuffix('_bytes'))} size (MB)", 1e-6),
        "share": (f"{in_words(chart.y)} (%)", 100.0),
    }
    return known.get(chart.y) or by_unit.get(units.unit_of(chart.y), (in_words(chart.y), 1.0))


def key_label(chart: Chart) -> str:
    if "x_label" in chart.spec:
        return str(chart.spec["x_label"])
    if chart.y == "quality":
        return "Training time (s)"
    name = "input" if chart.x == INPUT_SIZE else chart.x or ""
    return in_words(name + ("_size" if chart.x_kind == "bytes" and name != "size" else ""))


def key_text(chart: Chart, value: Cell) -> str:
    """A measured size is round in no unit, so it gets decimal ones."""
    if chart.x == INPUT_SIZE and isinstance(value, float):
        return units.size(float(f"{value:.3g}"))
    return units.setting(value, chart.x_kind)


def categories_of(chart: Chart, points: list[Point]) -> list[Cell]:
    values = list(dict.fromkeys(point.x for point in points))
    if chart.x == "phase":  # sums of phases come last
        phases = chart.spec["phases"]
        return sorted(values, key=lambda value: phases.index(value) if value in phases else len(phases))
    return sorted(values, key=lambda value: float(value or 0)) if chart.has_numeric_x else values


def spans_widely(values: list[float]) -> bool:
    return min(values) > 0 and max(values) > 12 * min(values)


def is_logarithmic(scale: str | None, values: list[float]) -> bool:
    """Unless the scale is given, it is where the values span more than a factor of 12."""
    return max(values) > 0 and (scale == "log" if scale else spans_widely(values))


def logarithmic_ticks(least: float, most: float, is_crowded: bool) -> ticker.Locator:
    has_two_decades = math.floor(math.log10(most)) > math.ceil(math.log10(least))
    marks = (1, 2, 5) if not is_crowded else (1,) if has_two_decades else (1, 3)
    return ticker.LogLocator(subs=marks if most > 5 * least else range(1, 10), numticks=10)


def scale_values(axes: Axes, which: str, values: list[float], logarithmic: bool, top: float = 0) -> None:
    """A linear scale starts at zero, and reaches at least to `top`."""
    axis = axes.xaxis if which == "x" else axes.yaxis
    if logarithmic:
        axes.set(**{f"{which}scale": "log"})
        least, most = min(value for value in values if value > 0), max(values)
        is_crowded = most > (30 if which == "x" else 150) * least  # labels in a row need more room
        axis.set_major_locator(logarithmic_ticks(least, most, is_crowded))
        axis.set_minor_formatter(ticker.NullFormatter())
    else:
        axes.set(**{f"{which}lim": (min(0.0, *values), max(*values, top) * 1.1 or 1)})
    axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: units.digits(value)))
    axis.grid(True)


def mark_sizes(axes: Axes, chart: Chart, sizes: list[float], inches: float) -> None:
    """Puts ticks at the values that were measured, as far as their labels have room."""
    suits = chart.x_kind == "bytes" or sizes[-1] >= 32 * sizes[0] or chart.x == "threads"
    geometric = sizes[0] > 0 and chart.spec.get("x_scale", "log" if suits else "linear") == "log"
    if geometric:
        axes.set_xscale("log", base=2)
    places = [math.log(size) if geometric else size for size in sizes]
    texts = [key_text(chart, size).replace(" ", "\n") for size in sizes]
    widths = [max(map(len, text.split())) for text in texts]
    ticks = [0]
    for index in range(1, len(sizes)):
        characters = (widths[index] + widths[ticks[-1]]) / 2 + 0.5
        if places[index] - places[ticks[-1]] >= (places[-1] - places[0]) * characters / (CHARACTERS_AN_INCH * inches):
            ticks.append(index)
    axes.set_xticks([sizes[index] for index in ticks], [texts[index] for index in ticks])
    axes.xaxis.set_minor_locator(ticker.NullLocator())
