"""Draws the GPU's speed-up against the input's size, for all workloads in one picture."""

from __future__ import annotations

import math
import textwrap
from typing import Any

from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .. import units
from ..summary import SizeSweep, Summary
from .style import COLOURS, images_of

MOST_ACROSS = 4
PANEL_INCHES = (2.1, 1.75)
LEGEND_INCHES = 0.45
LOOKS: dict[str, dict[str, Any]] = {
    "resident": {"label": "Input on the GPU", "color": COLOURS["omp"], "marker": "^", "linestyle": "--"},
    "end-to-end, pinned": {"label": "From pinned memory", "color": COLOURS["cuda"], "marker": "o"},
    "end-to-end, pageable": {"label": "From pageable memory", "color": COLOURS["seq"], "marker": "s", "linestyle": ":"},
}


def draw_sweep(axes: Axes, title: list[str], sweep: SizeSweep) -> None:
    for payoff in (sweep.pinned, *sweep.others):
        if look := LOOKS.get(payoff.setting):
            sizes, leads = zip(*payoff.speed_ups, strict=True)
            axes.plot(sizes, [lead.value for lead in leads], markersize=3, linewidth=1.2, **look)
            lows, highs = [lead.low for lead in leads], [lead.high for lead in leads]
            axes.fill_between(sizes, lows, highs, color=look["color"], alpha=0.15, linewidth=0)
    axes.axhline(1, color="#555", linewidth=0.8, zorder=1)
    axes.set(xscale="log", yscale="log", title="\n".join(textwrap.fill(line, 30) for line in title))
    last = len(sweep.pinned.speed_ups) - 1
    marks = sorted({0, math.ceil(last / 2), last})
    axes.set_xticks([sweep.pinned.speed_ups[i][0] for i in marks], [sweep.pinned.size(i) for i in marks])
    axes.xaxis.set_minor_locator(ticker.NullLocator())
    axes.set_xlabel(str(sweep.pinned.experiment.x).replace("_", " ").capitalize())
    axes.yaxis.set_major_formatter(ticker.FuncFormatter(lambda value, _: units.quantity(value, "ratio")))
    axes.yaxis.set_minor_formatter(ticker.NullFormatter())
    axes.yaxis.grid(True)


def draw_overview(sweeps: list[tuple[list[str], SizeSweep]]) -> Figure:
    across = min(MOST_ACROSS, len(sweeps))
    down = math.ceil(len(sweeps) / across)
    figure = Figure((PANEL_INCHES[0] * max(2, across), PANEL_INCHES[1] * down + LEGEND_INCHES), layout="constrained")
    grid: Any = figure.subplots(down, across, sharey=True, squeeze=False)
    panels = list(grid.flat)
    lines: dict[str, Any] = {}
    for axes, (title, sweep) in zip(panels, sweeps, strict=False):
        draw_sweep(axes, title, sweep)
        lines |= {label: line for line, label in zip(*axes.get_legend_handles_labels(), strict=True)}
    for axes in grid[:, 0]:
        axes.set_ylabel("GPU over best CPU")
    low, high = panels[0].get_ylim()
    marks = (1, 2, 5) if high < 100 * low else (1,)  # or a single power of ten would be the only label
    panels[0].yaxis.set_major_locator(ticker.LogLocator(subs=marks, numticks=12))
    for axes in panels[len(sweeps) :]:
        axes.set_axis_off()
    labels = [look["label"] for look in LOOKS.values() if look["label"] in lines]
    handles = [lines[label] for label in labels]
    figure.legend(handles, labels, loc="lower center", ncols=len(labels), title="Above 1x, the GPU pays")
    layout: Any = figure.get_layout_engine()
    legend_share = LEGEND_INCHES / figure.get_figheight()
    layout.set(rect=(0, legend_share, 1, 1 - legend_share))
    return figure


def render(summaries: list[Summary]) -> dict[str, bytes] | None:
    sweeps = [(summary.title_of(sweep), sweep) for summary in summaries for sweep in summary.sweeps]
    return images_of(lambda: draw_overview(sweeps)) if sweeps else None
