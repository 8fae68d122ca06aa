"""Draws a chart at the width of a journal's column."""

from __future__ import annotations

import io
import math
import textwrap
import warnings
from collections import Counter
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from . import units
from .chart import Chart, Line, Panel, Point

COLUMN_INCHES = 3.5
PLOT_INCHES = 2.0
LEGEND_ROW_INCHES = 0.15
CHARACTERS_ACROSS = 40
PREFIX_LABEL = "open: from a prefix"
DISTURBED_LABEL = "disturbed by other work"
DISTURBED_LOOK: dict[str, Any] = {"color": "black", "marker": "x", "markersize": 6, "linestyle": "none"}
FORMATS = ("svg", "png", "pdf")

# The colours differ in lightness too, and each backend has its own family of markers, so grey keeps them apart.
COLOURS = {"seq": "#e69f00", "omp": "#15337f", "cuda": "#1a9c62", "mpi": "#b8478f"}
MARKERS = {"seq": "^<>", "omp": "sDp", "cuda": "ovPX*dh", "mpi": "Hd"}
DASHES: dict[str, Any] = {"tuned": "-", "paper": (0, (4, 1.5)), "partial": (0, (1, 1.2)), "peer": (0, (5, 1.5, 1, 1.5))}
HATCHES = {"tuned": "", "paper": "////", "partial": "....", "peer": "xxxx"}
CEILING_DASHES: list[Any] = ["-", (0, (7, 2)), (0, (1, 1))]
SCOPE_TITLES = {
    "end-to-end": "End to end: host memory to host memory",
    "resident": "Resident: no transfers",
    "files": "From files, engine warm",
    "cold": "Cold: a fresh process",
    "command": "Command: the whole tool",
}
STYLE: Any = {
    "font.size": 7.5,
    "axes.titlesize": 8,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "grid.color": "#e4e4e4",
    "grid.linewidth": 0.5,
    "hatch.linewidth": 0.6,
    "text.parse_math": False,
    "text.usetex": False,
    "pdf.fonttype": 42,
    "svg.fonttype": "path",
    "svg.hashsalt": "breakeven",
}
UNDATED: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "png": {}, "pdf": {"CreationDate": None}}


def y_axis(chart: Chart) -> tuple[str, float]:
    """Its label, and the factor from base units."""
    fastest = max(point.y.value for panel in chart.panels for line in panel.lines for point in line.points)
    word, unit = ("Billion", 1e9) if fastest >= 1e9 else ("Million", 1e6) if fastest >= 1e6 else ("Thousand", 1e3)
    known = {
        "throughput": ("Throughput (GB/s)", 1e-9),
        "items_per_s": (f"{word} {chart.items} a second", 1 / unit),
        "seconds": ("Time (s)", 1.0),
        "phase_seconds": ("Time (ms)", 1e3),
        "phase_share": ("Share of the time (%)", 100.0),
        "speed_up": (f"Speed-up over {chart.baseline}", 1.0),
        "quality": ("Held-out error (%)", 100.0),
        "ceiling_share": ("Share of the ceiling (%)", 100.0),
    }
    if chart.y not in known and chart.y.endswith("_seconds"):
        return f"{chart.y.removesuffix('_seconds').replace('_', ' ')} time (ms)", 1e3
    return known.get(chart.y, (chart.y.replace("_", " "), 1.0))


def error_bars(points: list[Point], factor: float) -> list[list[float]]:
    return [
        [max(0.0, point.y.value - point.y.low) * factor for point in points],
        [max(0.0, point.y.high - point.y.value) * factor for point in points],
    ]


def has_prefixes(panel: Panel) -> bool:
    return any(point.row.extrapolated for line in panel.lines for point in line.points)


def has_disturbed(panel: Panel) -> bool:
    return any(point.row.disturbed for line in panel.lines for point in line.points)


def spans_widely(values: list[float]) -> bool:
    return min(values) > 0 and max(values) > 12 * min(values)


def scale_values(axes: Axes, which: str, values: list[float], from_zero: bool) -> None:
    """Logarithmic where the values span more than a factor of 12, else from zero."""
    axis = axes.xaxis if which == "x" else axes.yaxis
    if not from_zero and spans_widely(values):
        axes.set(**{f"{which}scale": "log"})
        is_crowded = max(values) > (30 if which == "x" else 150) * min(values)  # labels in a row need more room
        has_two_decades = math.floor(math.log10(max(values))) > math.ceil(math.log10(min(values)))
        marks = (1, 2, 5) if not is_crowded else (1,) if has_two_decades else (1, 3)
        axis.set_major_locator(ticker.LogLocator(subs=marks))
        axis.set_minor_formatter(ticker.NullFormatter())
    else:
        axes.set(**{f"{which}lim": (min(0.0, *values), max(values) * 1.1 or 1)})
    axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: units.digits(value)))
    axis.grid(True)


def mark_sizes(axes: Axes, chart: Chart, sizes: list[float]) -> None:
    geometric = sizes[0] > 0 and (chart.x_kind == "bytes" or sizes[-1] > 32 * sizes[0] or chart.x == "threads")
    if geometric:
        axes.set_xscale("log", base=2)
    places = [math.log(size) if geometric else size for size in sizes]
    texts = [units.setting(size, chart.x_kind).replace(" ", "\n") for size in sizes]
    widths = [max(map(len, text.split())) for text in texts]
    ticks = [0]
    for index in range(1, len(sizes)):
        characters = (widths[index] + widths[ticks[-1]]) / 2 + 0.5
        if places[index] - places[ticks[-1]] >= (places[-1] - places[0]) * characters / CHARACTERS_ACROSS:
            ticks.append(index)
    labels = [texts[index] for index in ticks]
    axes.set_xticks([sizes[index] for index in ticks], labels)
    axes.xaxis.set_minor_locator(ticker.NullLocator())
    name = str(chart.x).replace("_", " ") + (" size" if chart.x_kind == "bytes" and chart.x != "size" else "")
    axes.set_xlabel(name.capitalize().replace("Gpu", "GPU"))


def draw_lines(axes: Axes, chart: Chart, panel: Panel, factor: float) -> list[Any]:
    drawn: Counter[str] = Counter()
    handles = []
    for line in panel.lines:
        points = sorted(line.points, key=lambda point: float(point.x or 0))
        backend, kind = points[0].row.text("backend"), points[0].row.kind
        marker = MARKERS[backend][drawn[backend] % len(MARKERS[backend])]
        drawn[backend] += 1
        xs, ys = [float(point.x or 0) for point in points], [point.y.value * factor for point in points]
        look: dict[str, Any] = {"color": COLOURS[backend], "marker": marker, "markersize": 3.6, "markeredgewidth": 0.7}
        if chart.y == "quality":
            look["markevery"] = [0, len(xs) - 1]
        axes.errorbar(xs, ys, error_bars(points, factor), fmt="none", color=COLOURS[backend], linewidth=0.7, capsize=0)
        width = 1.5 if kind == "tuned" else 1
        handles += axes.plot(xs, ys, linestyle=DASHES[kind], linewidth=width, label=line.label, **look)
        for x, y, point in zip(xs, ys, points, strict=True):
            if point.row.extrapolated:
                axes.plot(x, y, markerfacecolor="white", **look)
            if point.row.disturbed:
                axes.plot(x, y, **DISTURBED_LOOK)
    if has_disturbed(panel):
        handles += axes.plot([], [], label=DISTURBED_LABEL, **DISTURBED_LOOK)
    if has_prefixes(panel):
        handles += axes.plot([], [], "o", color="#555", markerfacecolor="white", markersize=3.6, label=PREFIX_LABEL)
    all_xs = sorted({float(p.x or 0) for each in chart.panels for li in each.lines for p in li.points})
    if chart.y == "quality":
        scale_values(axes, "x", all_xs, from_zero=False)
        axes.set_xlabel("Training time (s)")
    else:
        mark_sizes(axes, chart, all_xs)
    return handles


def bars_of(panel: Panel) -> list[tuple[Line, Point]]:
    bars = [(line, point) for line in panel.lines for point in line.points]
    order = list(dict.fromkeys(point.x for _, point in bars))
    return sorted(bars, key=lambda bar: order.index(bar[1].x))


def draw_bars(axes: Axes, chart: Chart, panel: Panel, factor: float, as_dots: bool) -> None:
    """On a logarithmic axis a bar's length would mean nothing, so dots stand in."""
    bars = bars_of(panel)
    labels = []
    for place, (line, point) in enumerate(bars):
        colour, hatch = COLOURS[point.row.text("backend")], HATCHES[point.row.kind]
        face = "white" if hatch else colour
        if as_dots:
            axes.axhline(place, color=STYLE["grid.color"], linewidth=0.5, zorder=0)
            axes.plot(point.y.value * factor, place, "D" if hatch else "o", color=colour, markersize=4)
        else:
            axes.barh(place, point.y.value * factor, 0.7, color=face, edgecolor=colour, hatch=hatch, linewidth=0.6)
        axes.errorbar(point.y.value * factor, place, xerr=error_bars([point], factor), color="black", linewidth=0.7)
        parts = [] if point.x is None else [units.setting(point.x, chart.x_kind)]
        label = ", ".join([*parts, line.label]) + (" (prefix)" if point.row.extrapolated else "")
        label += " (disturbed)" if point.row.disturbed else ""
        labels.append(textwrap.fill(label, 30))
    axes.set_yticks(range(len(bars)), labels, fontsize=7)
    axes.set_ylim(len(bars) - 0.4, -0.6)


def legend_columns(panel: Panel, with_lines: bool) -> tuple[int, int]:
    """Columns and rows."""
    labels = [*(line.label for line in panel.lines if with_lines), *panel.ceilings]
    labels += [PREFIX_LABEL] if with_lines and has_prefixes(panel) else []
    labels += [DISTURBED_LABEL] if with_lines and has_disturbed(panel) else []
    columns = 2 if sum(sorted(map(len, labels))[-2:]) <= 54 else 1
    return columns, math.ceil(len(labels) / columns)


def add_legend(owner: Axes | Figure, handles: list[Any], **look: Any) -> Legend:
    """Matplotlib leaves out an entry whose label starts with an underscore, so the labels are put in afterwards."""
    legend = owner.legend(handles, ["label"] * len(handles), **look)
    for text, handle in zip(legend.get_texts(), handles, strict=True):
        text.set_text(handle.get_label())
    return legend


def draw_panel(axes: Axes, legend: Axes, chart: Chart, panel: Panel) -> None:
    label, factor = y_axis(chart)
    which = "y" if chart.has_numeric_x else "x"
    values = [point.y.value for line in panel.lines for point in line.points] + list(panel.ceilings.values())
    from_zero = chart.y == "phase_share"
    handles = []
    if chart.has_numeric_x:
        handles = draw_lines(axes, chart, panel, factor)
    else:
        draw_bars(axes, chart, panel, factor, as_dots=not from_zero and spans_widely(values))
    draw_ceiling = axes.axhline if chart.has_numeric_x else axes.axvline
    for index, (name, value) in enumerate(panel.ceilings.items()):
        dashes = CEILING_DASHES[index % len(CEILING_DASHES)]
        handles.append(
            draw_ceiling(value * factor, color="#555", linewidth=0.7, linestyle=dashes, label=name, zorder=1)
        )
    scale_values(axes, which, [value * factor for value in values], from_zero)
    axes.set(**{f"{which}label": label})
    axes.set_title(SCOPE_TITLES[panel.scope] if chart.has_numeric_x else panel.scope.capitalize())
    legend.set_axis_off()
    if handles:
        columns, _ = legend_columns(panel, chart.has_numeric_x)
        look = {"handlelength": 2.6, "columnspacing": 1.0, "labelspacing": 0.35, "borderaxespad": 0, "borderpad": 0}
        add_legend(legend, handles, loc="upper right", ncols=columns, **look).set_in_layout(False)


def draw_chart(chart: Chart) -> Figure:
    heights = []
    for panel in chart.panels:
        heights.append(PLOT_INCHES if chart.has_numeric_x else min(40.0, 0.1 + 0.24 * len(bars_of(panel))))
        heights.append(0.02 + LEGEND_ROW_INCHES * min(100, legend_columns(panel, chart.has_numeric_x)[1]))
    figure = Figure((COLUMN_INCHES, sum(heights) + 0.75 * len(chart.panels)), layout="constrained")
    rows: Any = figure.subplots(len(heights), height_ratios=heights)
    for index, panel in enumerate(chart.panels):
        draw_panel(rows[2 * index], rows[2 * index + 1], chart, panel)
    if chart.sharing:
        figure.supxlabel("\n".join(f"MPI {part}." for part in chart.sharing), fontsize=7, style="italic")
    return figure


def images_of(draw: Callable[[], Figure]) -> dict[str, bytes]:
    """The figure in the common style, in each of FORMATS."""
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a label in another script is no reason to fail
        figure = draw()
        images = {}
        for name in FORMATS:
            image = io.BytesIO()
            figure.savefig(image, format=name, dpi=220, metadata=UNDATED[name])
            figure.set_layout_engine("none")  # the first layout serves all formats
            images[name] = image.getvalue()
    return images


def render(chart: Chart) -> dict[str, bytes]:
    return images_of(lambda: draw_chart(chart))
