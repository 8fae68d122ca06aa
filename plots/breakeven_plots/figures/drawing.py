"""Lays a chart out: its panels, and one legend below them. Unless a size is given, it is as wide as a column."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure

from ..command import tell
from ..results import ResultError
from .chart import Chart, Panel
from .heatmap import draw_heatmap, heatmap_height
from .labels import spread_labels
from .series import PanelDrawing, flat_height, lies_flat, logarithmic_panels
from .style import COLUMN_INCHES, FORMATS, add_legend, images_of, looks_of

PLOT_INCHES = 2.0
MARGIN_INCHES = 0.75  # for a panel's title and labels
LEAST_PLOT_SHARE = 0.3  # of the height that the panels would get unasked
LEAST_PANEL_WIDTH = 2.8
LEAST_HEATMAP_WIDTH = 4.2
LEGEND_ROW_INCHES = 0.145
MOST_INCHES = 60
MOST_PANELS = 48
CHARACTERS_AN_INCH = 17.5  # in the legend's font
SCOPE_TITLES = {
    "end-to-end": "End to end: host memory to host memory",
    "resident": "Resident: no transfers",
    "files": "From files, engine warm",
    "cold": "Cold: a fresh process",
    "command": "Command: the whole tool",
}


def title_of(panel: Panel, is_short: bool) -> str:
    scope = SCOPE_TITLES.get(panel.scope, "")
    if panel.facet or is_short:
        return ": ".join(filter(None, (scope.partition(":")[0].partition(",")[0], panel.facet)))
    return scope


def panel_height(chart: Chart, panel: Panel, inches: float) -> float:
    if chart.kind == "heatmap":
        return heatmap_height(panel)
    return flat_height(chart, panel) if lies_flat(chart, inches) else PLOT_INCHES


def legend_columns(labels: list[str], inches: float) -> int:
    """As many as fit, where each is as wide as its longest label and the handle."""
    handle = 8  # with the gaps on both sides, in characters
    for columns in range(min(4, len(labels)), 1, -1):
        rows = math.ceil(len(labels) / columns)
        widths = (max(map(len, labels[first : first + rows])) + handle for first in range(0, len(labels), rows))
        if sum(widths) <= CHARACTERS_AN_INCH * inches and len(labels) > (columns - 1) * rows:
            return columns
    return 1


def draw_chart(chart: Chart) -> Figure:
    if len(chart.panels) > MOST_PANELS:
        raise ResultError(f"the figure would have {len(chart.panels)} panels, and may have {MOST_PANELS}")
    asked_width, asked_height = chart.spec.get("size", (COLUMN_INCHES, None))
    width = max(asked_width, LEAST_PANEL_WIDTH)
    least_width = LEAST_HEATMAP_WIDTH if chart.kind == "heatmap" else LEAST_PANEL_WIDTH
    across = max(1, min(len(chart.panels), int(width / least_width)))
    inches = width / across
    rows = [chart.panels[first : first + across] for first in range(0, len(chart.panels), across)]
    heights = [max(panel_height(chart, panel, inches) for panel in row) for row in rows]
    figure = Figure(layout="constrained")
    grid = figure.add_gridspec(len(rows) + 1, across)

    looks = looks_of(chart.lines)
    is_logarithmic = logarithmic_panels(chart)
    series: dict[str, Any] = {}
    others: dict[str, Any] = {}
    for place, panel in enumerate(chart.panels):
        axes = figure.add_subplot(grid[divmod(place, across)])
        is_narrow = chart.kind == "heatmap" or lies_flat(chart, inches) or inches < COLUMN_INCHES
        axes.set_title(textwrap.fill(title_of(panel, is_narrow), int(inches * (8 if is_narrow else 13))))
        if chart.kind == "heatmap":
            draw_heatmap(axes, chart, panel, inches)
        else:
            PanelDrawing(axes, chart, panel, looks, inches, is_logarithmic[place], series, others).draw()

    handles = series | others
    for label, handle in handles.items():
        handle.set_label(label)
    columns = legend_columns(list(handles), width)
    captions = [line for caption in chart.captions for line in textwrap.wrap(caption, int(CHARACTERS_AN_INCH * width))]
    foot = 0.02 + LEGEND_ROW_INCHES * (math.ceil(len(handles) / columns) + len(captions))
    figure.add_subplot(grid[-1, :]).set_axis_off()
    if handles:
        look = {"handlelength": 2.6, "columnspacing": 1.0, "labelspacing": 0.35, "borderaxespad": 0.3, "borderpad": 0}
        add_legend(figure, list(handles.values()), loc="lower center", ncols=columns, **look)

    margins = MARGIN_INCHES * len(rows) + (0.2 if "title" in chart.spec else 0)
    least_height = math.ceil(10 * (LEAST_PLOT_SHARE * sum(heights) + foot + margins)) / 10
    height = min(MOST_INCHES, max(asked_height or sum(heights) + foot + margins, least_height))
    if asked_height and (width, height) != (asked_width, asked_height):
        tell(f"a figure cannot be read at {asked_width:g}x{asked_height:g} inches, and is {width:g}x{height:g}")
    room = max(0.3, height - foot - margins)
    grid.set_height_ratios([*(each * room / sum(heights) for each in heights), foot])
    figure.set_size_inches(width, height)
    if captions:
        above_legend = (foot - LEGEND_ROW_INCHES * len(captions) + 0.03) / height
        figure.text(0.5, above_legend, "\n".join(captions), fontsize=7, style="italic", ha="center", va="bottom")
    if "title" in chart.spec:
        figure.suptitle(textwrap.fill(chart.spec["title"], int(13 * width)), fontsize=9)
    spread_labels(figure)
    return figure


def render(chart: Chart, formats: Sequence[str] = FORMATS) -> dict[str, bytes]:
    return images_of(lambda: draw_chart(chart), formats)
