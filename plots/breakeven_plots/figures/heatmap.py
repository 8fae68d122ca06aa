"""Draws a panel as a grid: a column for each x, a row for each line, and the measure as the colour."""

from __future__ import annotations

import textwrap

import matplotlib
from matplotlib import colors, ticker
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.patches import Rectangle

from .. import units
from . import axes as scales
from .chart import Chart, Panel, Point

ROW_INCHES = 0.26
MARGIN_INCHES = 1.5  # for the labels of the rows, and the colour bar
DIGIT_POINTS_AN_INCH = 102  # the digits that fit into an inch, times their font's size
LARGEST_FONT, SMALLEST_FONT = 6, 3.5
COLOUR_MAP = "cividis"  # its lightness rises steadily, so it reads in grey


def heatmap_height(panel: Panel) -> float:
    return max(1.0, ROW_INCHES * len(panel.lines))


def cell_text(chart: Chart, point: Point, factor: float) -> str:
    is_from_prefix = point.row.extrapolated and chart.x != "phase"
    return units.digits(point.y.value * factor, 2).replace(",", "") + "*" * is_from_prefix + "?" * point.row.disturbed


def draw_heatmap(axes: Axes, chart: Chart, panel: Panel, inches: float) -> None:
    label, factor = scales.measure_axis(chart)
    values = [point.y.value * factor for point in chart.points if point.row["scope"] == panel.scope or not panel.scope]
    is_logarithmic = min(values) > 0 and scales.is_logarithmic(chart.spec.get("y_scale"), values)
    norm = (colors.LogNorm if is_logarithmic else colors.Normalize)(min(values), max(values))
    colour_of = matplotlib.colormaps[COLOUR_MAP]
    bar = axes.figure.colorbar(ScalarMappable(norm, colour_of), ax=axes, pad=0.02)
    bar.set_label(textwrap.fill(label, int(14 * heatmap_height(panel))))
    if is_logarithmic:
        bar.locator = scales.logarithmic_ticks(min(values), max(values), max(values) > 30 * min(values))
    bar.ax.yaxis.set_major_formatter(ticker.FuncFormatter(lambda value, _: units.digits(value)))
    bar.ax.yaxis.set_minor_formatter(ticker.NullFormatter())

    columns = scales.categories_of(chart, chart.points)
    longest = max(len(cell_text(chart, point, factor)) for point in panel.points)
    font = min(LARGEST_FONT, DIGIT_POINTS_AN_INCH * (inches - MARGIN_INCHES) / (longest * len(columns)))
    for row, line in enumerate(panel.lines):
        for point in line.points:
            column, value = columns.index(point.x), point.y.value * factor
            shade = float(norm(value))
            axes.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, facecolor=colour_of(shade), edgecolor="white"))
            if font >= SMALLEST_FONT:
                text, ink = cell_text(chart, point, factor), "white" if shade < 0.5 else "black"
                axes.text(column, row, text, ha="center", va="center", fontsize=font, color=ink)
    texts = [scales.key_text(chart, x) if chart.x else "" for x in columns]
    fits = len(texts) * max(len(word) for text in texts for word in text.split(" ")) < 7 * inches
    axes.set_xticks(range(len(texts)), [text.replace(" ", "\n") if fits else text for text in texts])
    axes.tick_params("x", labelrotation=0 if fits else 90)
    axes.set_yticks(range(len(panel.lines)), [textwrap.fill(line.label, 22) for line in panel.lines])
    axes.tick_params(length=0, labelsize=7)
    axes.spines[:].set_visible(False)
    row_key = (
        scales.in_words(chart.spec["y"]) if chart.spec["y"] not in (chart.y, "") and "over" not in chart.spec else ""
    )
    axes.set(xlim=(-0.5, len(columns) - 0.5), ylim=(len(panel.lines) - 0.5, -0.5))
    axes.set(xlabel=scales.key_label(chart), ylabel=chart.spec.get("y_label", row_key))
