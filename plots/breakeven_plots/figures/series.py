"""Draws a panel's series as lines or as grouped bars, with the paper's values and the ceilings."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass, field
from typing import Any

from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from . import axes as scales
from .chart import Chart, Line, Panel, Point
from .style import DASHES, GUIDE_COLOUR, Look

PREFIX_LOOK: dict[str, Any] = {"markerfacecolor": "white", "markersize": 3.8, "linestyle": "none"}
DISTURBED_LOOK: dict[str, Any] = {"color": "black", "marker": "x", "markersize": 6, "linestyle": "none"}
GAVE_UP_LOOK: dict[str, Any] = DISTURBED_LOOK | {"marker": "o", "markersize": 8, "markerfacecolor": "none"}
PAPER_LOOK: dict[str, Any] = {
    "marker": "*",
    "markersize": 8,
    "linestyle": "none",
    "zorder": 5,
    "markeredgecolor": "black",
    "markeredgewidth": 0.6,
}
HALO = [patheffects.withStroke(linewidth=1.6, foreground="white")]
SMALL_FONT = 6.5
BAR_INCHES = 0.11
LEAST_SHARE_OF_AXIS = 0.25


def lies_flat(chart: Chart, inches: float) -> bool:
    """Whether bars run sideways, because their labels or their number do not fit across."""
    if chart.kind != "bar":
        return False
    if chart.x is None:
        return True
    groups = scales.categories_of(chart, chart.points)
    longest_word = max(len(word) for group in groups for word in scales.key_text(chart, group).split())
    bars = len(groups) * (1 + max(len(panel.lines) for panel in chart.panels))
    return len(groups) * (longest_word + 1) > scales.CHARACTERS_AN_INCH * inches or bars * 0.08 > inches


def paper_label(chart: Chart) -> str:
    are_ratios = {mark.text.endswith("x") for point in chart.points for mark in point.marks}
    if len(are_ratios) > 1:
        return "the paper's value, or where its ratio puts the point"
    return "where the paper's ratio puts it" if are_ratios == {True} else "the paper's value"


def flat_height(chart: Chart, panel: Panel) -> float:
    if chart.x is None:
        return 0.1 + 0.24 * len(panel.lines)
    return len(scales.categories_of(chart, panel.points)) * max(0.3, BAR_INCHES * (1 + len(panel.lines)))


def panels_of_scope(chart: Chart, panel: Panel) -> list[Panel]:
    return [each for each in chart.panels if each.scope == panel.scope]


def shown_values(chart: Chart, panels: list[Panel]) -> list[float]:
    """Those of the points, the paper's marks and the guides."""
    points = [point for panel in panels for point in panel.points]
    values = [point.y.value * factor for point in points for factor in (1, *(mark.factor for mark in point.marks))]
    values += [value for panel in panels for value in panel.ceilings.values()]
    return values + [mark["y"] for mark in chart.spec.get("marks", []) if "y" in mark]


def logarithmic_panels(chart: Chart) -> list[bool]:
    """For each panel, whether its values get a logarithmic axis."""
    is_asked_as_bars = chart.spec.get("kind") == "bar" or chart.y == "phase_share"
    scale = chart.spec.get("y_scale", "linear" if is_asked_as_bars else None)
    alone = [scales.is_logarithmic(scale, shown_values(chart, panels_of_scope(chart, each))) for each in chart.panels]
    # One legend serves all panels, so a series cannot be bars in one and markers in another.
    return [any(alone)] * len(alone) if chart.kind == "bar" else alone


@dataclass
class PanelDrawing:
    axes: Axes
    chart: Chart
    panel: Panel
    looks: dict[str, Look]
    inches: float
    is_logarithmic: bool
    series_legend: dict[str, Any] = field(default_factory=dict)  # handles, by label
    other_legend: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.some_place = 1.0
        self.label, self.factor = scales.measure_axis(self.chart)
        self.is_flat = lies_flat(self.chart, self.inches)
        # The panels of one scope share their scale, so that they can be compared, unless that would squeeze one.
        alike = panels_of_scope(self.chart, self.panel)
        own_top, shared_top = (max(shown_values(self.chart, panels)) for panels in ([self.panel], alike))
        if not self.is_logarithmic and own_top < LEAST_SHARE_OF_AXIS * shared_top:
            alike = [self.panel]
        self.values = [value * self.factor for value in shown_values(self.chart, alike)]
        if self.is_logarithmic and self.chart.kind == "bar":  # a narrow range would blow up a small difference
            self.values.append(max(self.values) / 10)
        self.top = self.factor * max(min(point.y.high, 2 * point.y.value) for each in alike for point in each.points)

    def at(self, place: Any, value: Any) -> tuple[Any, Any]:
        return (value, place) if self.is_flat else (place, value)

    def draw(self) -> None:
        self.draw_bars() if self.chart.kind == "bar" else self.draw_lines()
        self.draw_guides()
        measure, key = ("x", "y") if self.is_flat else ("y", "x")
        self.axes.update_datalim([self.at(self.some_place, value) for value in self.values if value > 0])
        scales.scale_values(self.axes, measure, self.values, self.is_logarithmic, self.top)
        self.axes.set(**{f"{measure}label": self.chart.spec.get("y_label", self.label)})
        if self.chart.has_numeric_x or "x_label" in self.chart.spec or self.chart.x not in ("phase", "dataset", None):
            self.axes.set(**{f"{key}label": scales.key_label(self.chart)})

    def draw_point(self, place: float, point: Point, look: Look, bar_colour: str) -> None:
        """What goes on top of a point's marker or bar."""
        self.some_place = place
        y = point.y
        if y.low < y.high:
            ends = [y.low * self.factor, y.high * self.factor]
            self.axes.plot(*self.at([place, place], ends), color=bar_colour, linewidth=0.7, scalex=False, scaley=False)
        spot = self.at(place, y.value * self.factor)
        if point.row.extrapolated and self.chart.x != "phase":
            self.axes.plot(*spot, marker=look.marker, color=look.colour, markeredgewidth=0.7, **PREFIX_LOOK)
            self.other_legend["open: from a prefix"] = Line2D([], [], marker="o", color=GUIDE_COLOUR, **PREFIX_LOOK)
        if point.row["median_s"] is None and self.chart.y != "quality":
            [self.other_legend["it gave up"]] = self.axes.plot(*spot, **GAVE_UP_LOOK)
        if point.row.disturbed:
            [self.other_legend["disturbed by other work"]] = self.axes.plot(*spot, **DISTURBED_LOOK)

    def draw_marks(self, places: list[float], points: list[Point], look: Look) -> None:
        """A star has its series' colour, and a thread to its point. Only a claim's last star gets the number."""
        last_spots = {}
        for place, point in zip(places, points, strict=True):
            for mark in point.marks:
                ours = point.y.value * self.factor
                thread = self.at([place, place], [ours, ours * mark.factor])
                self.axes.plot(*thread, color=look.colour, linewidth=0.5, linestyle=(0, (1, 2)), zorder=1)
                last_spots[mark.claim] = mark.text, self.at(place, ours * mark.factor), places[0] < place == places[-1]
                self.axes.plot(*last_spots[mark.claim][1], color=look.colour, **PAPER_LOOK)
                self.other_legend[paper_label(self.chart)] = Line2D([], [], color="white", **PAPER_LOOK)
        for text, spot, is_last in last_spots.values():
            if self.chart.kind == "line":  # lines leave room beside a star, and upright bars above it
                offset, anchor = ((-5, 0), ("right", "center")) if is_last else ((5, 0), ("left", "center"))
            else:
                offset, anchor = ((5, 0), ("left", "center")) if self.is_flat else ((0, 4), ("center", "bottom"))
            label = self.axes.annotate(text, spot, offset, textcoords="offset points", ha=anchor[0], va=anchor[1])
            label.set(fontsize=SMALL_FONT, path_effects=HALO, zorder=6)

    def draw_lines(self) -> None:
        chart = self.chart
        groups = scales.categories_of(chart, chart.points)
        is_curve = chart.y == "quality"
        place_of = {x: float(x or 0) if chart.has_numeric_x else index for index, x in enumerate(groups)}
        for line in self.panel.lines:
            look = self.looks[line.label]
            points = sorted(line.points, key=lambda point: place_of[point.x])
            places = [place_of[point.x] for point in points]
            [self.series_legend[line.label]] = self.axes.plot(
                places,
                [point.y.value * self.factor for point in points],
                color=look.colour,
                linestyle=look.dashes,
                linewidth=1.1,
                marker=look.marker,
                markersize=3.8,
                markeredgewidth=0.7,
                markevery=[0, len(points) - 1] if is_curve else None,
            )
            for place, point in zip(places, points, strict=True):
                self.draw_point(place, point, look, look.colour)
            self.draw_marks(places, points, look)
        sizes = list(place_of.values())
        if is_curve:
            scales.scale_values(self.axes, "x", sizes, scales.is_logarithmic(chart.spec.get("x_scale"), sizes))
        elif chart.has_numeric_x:
            scales.mark_sizes(self.axes, chart, sizes, self.inches)
        else:
            self.label_groups([scales.key_text(chart, x) if chart.x else "" for x in groups])

    def draw_bars(self) -> None:
        lines = self.panel.lines
        if self.chart.x is None:  # each series is a group of its own, and needs no legend
            for place, line in enumerate(lines):
                self.draw_series_of_bars(line, [float(place)] * len(line.points), 0.7)
            self.series_legend.clear()
            self.label_groups([line.label for line in lines])
            return
        groups = scales.categories_of(self.chart, self.panel.points)
        members = {x: [line for line in lines if any(point.x == x for point in line.points)] for x in groups}
        width = 0.8 / max(map(len, members.values()))
        for line in lines:
            offsets = [members[point.x].index(line) - (len(members[point.x]) - 1) / 2 for point in line.points]
            places = [groups.index(p.x) + width * offset for p, offset in zip(line.points, offsets, strict=True)]
            self.draw_series_of_bars(line, places, width)
        self.label_groups([scales.key_text(self.chart, x) for x in groups])

    def draw_series_of_bars(self, line: Line, places: list[float], width: float) -> None:
        """On a logarithmic axis a bar's length would mean nothing, so markers stand in."""
        look = self.looks[line.label]
        values = [point.y.value * self.factor for point in line.points]
        if self.is_logarithmic:
            dots: dict[str, Any] = {"color": look.colour, "marker": look.marker, "markersize": 4.2, "linestyle": "none"}
            dots["fillstyle"] = "full" if not line.run or look.dashes == DASHES[0] else "left"
            [self.series_legend[line.label]] = self.axes.plot(*self.at(places, values), **dots)
        else:
            fill: dict[str, Any] = {"facecolor": "white" if look.hatch else look.colour, "edgecolor": look.colour}
            fill |= {"hatch": look.hatch, "linewidth": 0.6}
            (self.axes.barh if self.is_flat else self.axes.bar)(places, values, 0.9 * width, **fill)
            self.series_legend[line.label] = Patch(**fill)
        for place, point in zip(places, line.points, strict=True):
            self.draw_point(place, point, look, "black")
        self.draw_marks(places, line.points, look)

    def label_groups(self, labels: list[str]) -> None:
        axis = self.axes.yaxis if self.is_flat else self.axes.xaxis
        room = 24 if self.is_flat else max(4, int(scales.CHARACTERS_AN_INCH * self.inches / len(labels)))
        # A repeated set breaks before its count, and never within it.
        labels = [label.replace("*", " *") if len(label) > room else label for label in labels]
        texts = [textwrap.fill(label, room, break_long_words=self.is_flat) for label in labels]
        axis.set_ticks(range(len(labels)), texts, fontsize=7)
        axis.set_ticks([place + 0.5 for place in range(len(labels) - 1)], minor=True)
        axis.set_tick_params(which="both", length=0)
        axis.grid(self.is_logarithmic, which="minor")
        self.axes.set_ylim(len(labels) - 0.5, -0.5) if self.is_flat else self.axes.set_xlim(-0.5, len(labels) - 0.5)

    def draw_guides(self) -> None:
        """The ceilings, and the lines that the figure's `marks` ask for."""
        level = self.axes.axvline if self.is_flat else self.axes.axhline
        look: dict[str, Any] = {"color": GUIDE_COLOUR, "linewidth": 0.7, "zorder": 1}
        names = list(dict.fromkeys(name for panel in self.chart.panels for name in panel.ceilings))
        for name, value in self.panel.ceilings.items():
            dashes = DASHES[names.index(name) % len(DASHES)]
            self.other_legend[name] = level(value * self.factor, linestyle=dashes, **look)
        text: dict[str, Any] = {"fontsize": SMALL_FONT, "color": "#333", "style": "italic", "path_effects": HALO}
        look |= {"linestyle": (0, (1, 2)), "color": "black"}
        for mark in self.chart.spec.get("marks", []):
            if "y" in mark and not self.is_flat:
                level(mark["y"] * self.factor, **look)
                across = self.axes.get_yaxis_transform()
                self.axes.text(
                    0.01, mark["y"] * self.factor, mark["label"], transform=across, ha="left", va="bottom", **text
                )
            elif "x" in mark and self.chart.kind == "line" and self.chart.has_numeric_x:
                self.axes.axvline(mark["x"], **look)
                upright = self.axes.get_xaxis_transform()
                self.axes.text(
                    mark["x"], 0.02, mark["label"], transform=upright, rotation=90, ha="right", va="bottom", **text
                )
        counter = self.chart.spec.get("beside", "")
        if self.chart.y == "quality":
            for value in filter(None, {point.row.number(counter) for point in self.panel.points}):
                self.other_legend[counter.replace("_", " ")] = level(value * self.factor, **look)
