"""Draws an experiment's timelines as Gantt charts, one below the other."""

from __future__ import annotations

import textwrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from .. import units
from ..results import Experiment
from ..timeline import Bar, Timeline, read_timeline
from .style import COLOURS, COLUMN_INCHES, images_of

WIDTH_INCHES = 2 * COLUMN_INCHES
STAGE_INCHES = 0.2
MOST_PANELS = 12
MOST_STAGES = 60
BATCH_COLOURS = tuple(COLOURS[backend] for backend in ("omp", "seq", "cuda", "mpi"))
LEAST_SHARE = 1 / 2000  # of the width, or the bar would vanish
MOST_VECTOR_BARS = 500  # a row with more is drawn as pixels, which keeps the file small
SHARED_SCALE_FACTOR = 8  # lengths that differ by more get a scale each


def panels_of(experiment: Experiment) -> list[tuple[str, Timeline]]:
    titles = {}
    for series in experiment.record["series"]:
        for row in experiment.rows_of(series):
            settings = [f"{key} {units.setting(row[key], experiment.axis_kind(key))}" for key in series["varies"]]
            titles[row.text("case")] = ", ".join(filter(None, [series["label"], *settings]))
    recorded = [case for case in titles if case in experiment.timelines]
    return [(titles[case], read_timeline(experiment.timelines[case])) for case in recorded[:MOST_PANELS]]


def visible_bars(bars: list[Bar], least: float) -> list[Bar]:
    """Bars that are too short to tell apart become one."""
    merged: list[Bar] = []
    for bar in sorted(bars, key=lambda bar: (bar.lane, bar.start)):
        last = merged[-1] if merged else None
        if last and last.lane == bar.lane and bar.start < last.end + least and bar.end - bar.start < least:
            merged[-1] = Bar(last.start, max(last.end, bar.end), last.lane, last.turn)
        else:
            merged.append(Bar(bar.start, max(bar.end, bar.start + least), bar.lane, bar.turn))
    return merged


def draw_timeline(axes: Axes, title: str, timeline: Timeline, seconds: float) -> None:
    stages = timeline.stages[:MOST_STAGES]
    for row, stage in enumerate(stages):
        bars = visible_bars(stage.bars, seconds * LEAST_SHARE)
        height = 0.8 / (1 + max(bar.lane for bar in bars))
        corners = [
            [(time * 1e3, row - 0.4 + (bar.lane + edge) * height) for time, edge in outline]
            for bar in bars
            for outline in [((bar.start, 0), (bar.end, 0), (bar.end, 1), (bar.start, 1))]
        ]
        colours = [BATCH_COLOURS[bar.turn % len(BATCH_COLOURS)] for bar in bars]
        is_dense = len(bars) > MOST_VECTOR_BARS
        axes.add_collection(PolyCollection(corners, facecolors=colours, linewidths=0, snap=False, rasterized=is_dense))
    axes.set_yticks(range(len(stages)), [stage.label for stage in stages])
    axes.set(xlim=(0, seconds * 1e3), ylim=(len(stages) - 0.5, -0.5), xlabel="Time (ms)")
    axes.xaxis.grid(True)
    hidden = len(timeline.stages) - len(stages)
    remarks = [*timeline.cautions, *([f"{hidden} more rows are left out"] if hidden else [])]
    axes.set_title(textwrap.fill("; ".join([f"{title}: {units.duration(timeline.seconds)}", *remarks]), 90))


def render(experiment: Experiment) -> dict[str, bytes] | None:
    """None if no case has a timeline."""
    panels = panels_of(experiment)
    if not panels:
        return None
    heights = [STAGE_INCHES * min(MOST_STAGES, len(timeline.stages)) for _, timeline in panels]
    lengths = [timeline.seconds for _, timeline in panels]
    shares_scale = max(lengths) < SHARED_SCALE_FACTOR * min(lengths)

    def draw() -> Figure:
        figure = Figure((WIDTH_INCHES, sum(heights) + 0.7 * len(panels) + 0.2), layout="constrained")
        rows: Any = figure.subplots(len(panels), height_ratios=heights, squeeze=False)
        for [axes], (title, timeline) in zip(rows, panels, strict=True):
            draw_timeline(axes, title, timeline, max(lengths) if shares_scale else timeline.seconds)
        figure.supxlabel("One repetition. Colours cycle with the batch's number.", fontsize=7, style="italic")
        return figure

    return images_of(draw)
