"""Arranges an experiment's rows into the panels, lines and points of its figure."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from . import units
from .results import NUMERIC_KINDS, TIMES, Cell, Estimate, Experiment, Json, Row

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
SCOPE_ORDER = ("end-to-end", "resident", "files", "cold", "command")


@dataclass(frozen=True)
class Point:
    x: Cell
    y: Estimate
    row: Row


@dataclass(frozen=True)
class Line:
    label: str
    points: list[Point]


@dataclass(frozen=True)
class Panel:
    """Scopes get a panel each, as their times are not to be compared."""

    scope: str
    lines: list[Line]
    ceilings: dict[str, float]


@dataclass(frozen=True)
class Chart:
    x: str | None
    x_kind: str
    y: str
    items: str
    panels: list[Panel]
    baseline: str = ""  # the series that a speed-up is over

    @property
    def sharing(self) -> list[str]:
        """What MPI ranks shared, in the words of their cases' notes."""
        notes = (point.row.text("note") for panel in self.panels for line in panel.lines for point in line.points)
        found = {part for note in notes for part in note.split("; ") if part.startswith("ranks shared ")}
        return sorted(part for part in found if not any(other.startswith(f"{part} and ") for other in found))

    @property
    def has_numeric_x(self) -> bool:
        points = [point for panel in self.panels for line in panel.lines for point in line.points]
        return self.x_kind in NUMERIC_KINDS and all(isinstance(point.x, float) for point in points)


def default_x(experiment: Experiment) -> str | None:
    varying = [key for series in experiment.record["series"] for key in series["varies"]]
    return next((key for key in varying if experiment.axis_kind(key) in NUMERIC_KINDS), None)


def label_of(experiment: Experiment, series: Json, row: Row, keys: list[str]) -> str:
    parts = [series["label"]] if series["label"] else []
    unlabelled = not parts and len(experiment.record["series"]) > 1
    if unlabelled:
        keys = [key for key in differing_keys(experiment) if key not in keys] + keys
    names = [row.text(key) for key in ("backend", "variant") if key in keys or not (parts or keys) or unlabelled]
    parts += [" ".join(names)] if names else []
    for key in keys:
        value = units.setting(row[key], experiment.axis_kind(key))
        if key not in ("backend", "variant") and row[key] is not None:
            parts.append(value if key in ("dataset", "host_memory") else f"{key} {value}")
    return ", ".join(parts) or f"{row['backend']} {row['variant']}"


def differing_keys(experiment: Experiment) -> list[str]:
    """The keys, other than the figure's own, on which any two rows disagree."""
    keys = ["dataset", *(axis["name"] for axis in experiment.workload["axes"])]
    x = experiment.x or default_x(experiment)
    return [key for key in keys if key != x and len({row[key] for row in experiment.rows} - {None}) > 1]


def suits(ceiling: str, scope: str, lines: list[Line]) -> bool:
    backends = {line.points[0].row["backend"] for line in lines}
    if ceiling.startswith("file_") or scope == "command":
        return ceiling.startswith("file_") and scope == "command"
    if ceiling in ("device_read", "device_copy", "device_cache_read"):
        return scope == "resident" and "cuda" in backends
    if ceiling.startswith(("host_read", "host_copy")):
        return scope != "resident" or backends != {"cuda"}
    return scope != "resident" and "cuda" in backends


def speed_up(row: Row, baseline: list[Row], x: str | None, y: str) -> Estimate | None:
    """Over the baseline's case at the same x and in the same scope."""
    partner = next(
        (other for other in baseline if (other[x or ""], other["scope"]) == (row[x or ""], row["scope"])), None
    )
    own, other = row.measure(y), partner.measure(y) if partner else None
    if not (own and other and own.low > 0 and other.low > 0):
        return None
    return other.over(own) if y in TIMES else own.over(other)


def make_chart(experiment: Experiment, ceilings: Json) -> Chart | None:
    """None if no case has a value to plot."""
    figure = experiment.record["figure"] or {"x": default_x(experiment), "y": "throughput", "ceilings": []}
    x, y, over = figure["x"], figure["y"], figure.get("over")
    experiment = experiment.as_plotted
    baseline = [
        row for each in experiment.record["series"] if each["label"] == over for row in experiment.rows_of(each)
    ]
    by_scope: dict[str, list[Line]] = defaultdict(list)
    for series in (each for each in experiment.record["series"] if each["label"] != over):
        keys = [key for key in series["varies"] if key not in (x, "scope")]
        points: dict[tuple[str, str], list[Point]] = defaultdict(list)
        for row in experiment.rows_of(series):
            if y == "quality":
                for seconds, quality in experiment.curves.get(row.text("case"), []):
                    point = Point(seconds, Estimate(quality, quality, quality), row)
                    points[row.text("scope"), label_of(experiment, series, row, keys)].append(point)
            elif value := row.measure(y) if over is None else speed_up(row, baseline, x, y):
                label = label_of(experiment, series, row, keys)
                points[row.text("scope"), label].append(Point(row[x] if x else None, value, row))
        for (scope, label), line in points.items():
            by_scope[scope].append(Line(label, line))

    panels = []
    for scope in sorted(by_scope, key=SCOPE_ORDER.index):
        lines = by_scope[scope]
        shown = [name for name in figure["ceilings"] if name in ceilings and suits(name, scope, lines)]
        panels.append(Panel(scope, lines, {CEILING_LABELS[name]: float(ceilings[name]) for name in shown}))
    if not panels:
        return None
    if y == "quality":
        return Chart("seconds", "real", y, experiment.workload["items"], panels)
    measure = y if over is None else "speed_up"
    return Chart(x, experiment.axis_kind(x or ""), measure, experiment.workload["items"], panels, over or "")


POINT_COLUMNS = (
    "scope",
    "line",
    "x_axis",
    "x",
    "measure",
    "unit",
    "y",
    "y_low",
    "y_high",
    "extrapolated",
    "case",
    "disturbed",
)


def plotted_points(chart: Chart) -> list[list[Cell]]:
    """Rows under POINT_COLUMNS, in base units. A ceiling is a row with no x."""
    measure = [chart.y, units.unit_of(chart.y)]
    rows: list[list[Cell]] = []
    for panel in chart.panels:
        for line in panel.lines:
            for point in line.points:
                y, source = (
                    point.y,
                    [str(point.row.extrapolated).lower(), point.row["case"], str(point.row.disturbed).lower()],
                )
                rows.append([panel.scope, line.label, chart.x, point.x, *measure, y.value, y.low, y.high, *source])
        for label, value in panel.ceilings.items():
            rows.append([panel.scope, f"ceiling: {label}", None, None, *measure, value, None, None, None, None, None])
    return rows
