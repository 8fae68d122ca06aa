"""Arranges the rows of an experiment, from one run or several, into the panels, lines and points of a figure."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from .. import units
from ..results import INPUT_SIZE, NUMERIC_KINDS, TIMES, Cell, Estimate, Experiment, Json, Row, Run
from ..statements import describe_beside
from .marks import Mark, find_marks, phase_sums
from .spec import keys_of, stored_spec

SCOPE_ORDER = ("end-to-end", "resident", "files", "cold", "command")
PACES = ("throughput", "items_per_s", *TIMES)  # the measures whose ratio is a speed-up


@dataclass(frozen=True)
class Source:
    """An experiment as one run has it. The run's label is empty if it is the only one."""

    experiment: Experiment
    ceilings: Json
    run: str = ""
    inputs: frozenset[str] = frozenset()  # their checksums

    @staticmethod
    def in_run(run: Run, experiment: Experiment, label: str) -> Source:
        shaping = tuple(f"{key}=" for key in input_keys(experiment))
        ids = (row.text("case").split(":") for row in experiment.rows)
        names = {":".join([*each[:1], *each[4:5], *(p for p in each[5:] if p.startswith(shaping))]) for each in ids}
        inputs = frozenset(checksum for name, checksum in run.record.get("data", {}).items() if name in names)
        return Source(experiment, run.record["ceilings"], label, inputs)


@dataclass(frozen=True)
class Point:
    x: Cell
    y: Estimate
    row: Row
    marks: list[Mark] = field(default_factory=list)


@dataclass(frozen=True)
class Line:
    series: str
    run: str
    points: list[Point] = field(default_factory=list)

    @property
    def label(self) -> str:
        return ", ".join(filter(None, (self.series, self.run)))


@dataclass(frozen=True)
class Panel:
    """Scopes get a panel each, as their times are not to be compared. So do the values of a facet."""

    scope: str
    facet: str
    lines: list[Line]
    ceilings: dict[str, float]

    @property
    def points(self) -> list[Point]:
        return [point for line in self.lines for point in line.points]


@dataclass(frozen=True)
class Chart:
    spec: Json
    x: str | None
    x_kind: str
    y: str
    items: str
    panels: list[Panel]
    beside: str  # a counter that is printed with the times
    inputs_differ: bool

    @property
    def lines(self) -> list[Line]:
        return [line for panel in self.panels for line in panel.lines]

    @property
    def points(self) -> list[Point]:
        return [point for panel in self.panels for point in panel.points]

    @property
    def captions(self) -> list[str]:
        """What MPI ranks shared, in the words of their cases' notes, and what else belongs with the times."""
        notes = {part for point in self.points for part in point.row.text("note").split("; ")}
        found = {part for part in notes if part.startswith("ranks shared ")}
        sharing = sorted(part for part in found if not any(other.startswith(f"{part} and ") for other in found))
        without = " and ".join(f"'{phase}'" for phase in self.spec.get("without", []))
        parts = [*(f"MPI {part}" for part in sharing), without and f"times leave out {without}", self.beside]
        parts.append("the runs measured different inputs" * self.inputs_differ)
        if self.kind == "heatmap" and self.x != "phase" and any(point.row.extrapolated for point in self.points):
            parts.append("a * marks a value from a prefix")
        return [f"{part[0].upper()}{part[1:]}." for part in parts if part]

    @cached_property
    def has_numeric_x(self) -> bool:
        return self.x_kind in NUMERIC_KINDS and all(isinstance(point.x, float) for point in self.points)

    @property
    def kind(self) -> str:
        return str(self.spec.get("kind", "line" if self.has_numeric_x else "bar"))


def named_value(experiment: Experiment, row: Row, key: str) -> str:
    value = units.setting(row[key], experiment.axis_kind(key))
    return (
        value
        if key in ("backend", "variant", "dataset", "host_memory", "family")
        else f"{key.replace('_', ' ')} {value}"
    )


def label_of(experiment: Experiment, series: Json, row: Row, shown_elsewhere: set[str | None]) -> str:
    keys = [key for key in series["varies"] if key not in shown_elsewhere]
    parts = [series["label"]] if series["label"] else []
    unlabelled = not parts and len(experiment.record["series"]) > 1
    if unlabelled:
        keys = [key for key in differing_keys(experiment) if key not in (*keys, *shown_elsewhere)] + keys
    names = [row.text(key) for key in ("backend", "variant") if key in keys or not (parts or keys) or unlabelled]
    parts += [" ".join(names)] if names else []
    others = [key for key in keys if key not in ("backend", "variant") and row[key] is not None]
    parts += [named_value(experiment, row, key) for key in others]
    return ", ".join(parts) or f"{row['backend']} {row['variant']}"


def differing_keys(experiment: Experiment) -> list[str]:
    keys = ["dataset", *(axis["name"] for axis in experiment.workload["axes"])]
    return [key for key in keys if len({row[key] for row in experiment.rows} - {None}) > 1]


def input_keys(experiment: Experiment) -> list[str]:
    return ["dataset", *(axis["name"] for axis in experiment.workload["axes"] if axis["shapes_input"])]


def sizing_keys(experiment: Experiment) -> set[str]:
    """The keys for which the input's size can stand, because they differ only where it does."""
    rows = [row for row in experiment.rows if row[INPUT_SIZE] is not None]
    sizes = len({row[INPUT_SIZE] for row in rows})
    return {key for key in input_keys(experiment) if len({(row[INPUT_SIZE], row[key]) for row in rows}) == sizes}


def suits(ceiling: str, scope: str, lines: list[Line]) -> bool:
    backends = {line.points[0].row["backend"] for line in lines}
    if ceiling.startswith("file_") or scope == "command":
        return ceiling.startswith("file_") and scope == "command"
    if ceiling in ("device_read", "device_copy", "device_cache_read"):
        return scope == "resident" and "cuda" in backends
    if ceiling.startswith(("host_read", "host_copy")):
        return scope != "resident" or backends != {"cuda"}
    return scope != "resident" and "cuda" in backends


def speed_up(experiment: Experiment, row: Row, baseline: list[Row], x: str | None, measure: str) -> Estimate | None:
    """Over the most alike of the baseline's cases that have its scope, its input and its x, as far as those apply."""
    shared = ["scope", *input_keys(experiment), *([x] if x and x not in ("backend", "variant") else [])]
    partners = [other for other in baseline if all(other[key] in (row[key], None) for key in shared)]
    partner = max(partners, key=lambda other: sum(other[key] == row[key] for key in keys_of(experiment)), default=None)
    own, other = row.measure(measure), partner.measure(measure) if partner else None
    if not (own and other and own.low > 0 and other.low > 0):
        return None
    return other.over(own) if measure in TIMES else own.over(other)


def measure_of(experiment: Experiment, spec: Json) -> str:
    return str(spec.get("color", "throughput") if spec["y"] in keys_of(experiment) else spec["y"])


def points_of(stored: Experiment, spec: Json, with_marks: bool) -> Iterator[tuple[Json, Point]]:
    """Each point, with its series."""
    x, measure, over, without = spec["x"], measure_of(stored, spec), spec.get("over"), spec.get("without", [])
    marks = find_marks(stored, measure, without, over is not None) if with_marks else []
    experiment = stored.without(without)
    if x == "phase":
        experiment = experiment.by_phase(spec["phases"], phase_sums(stored, measure))
    all_series = experiment.record["series"]
    baseline = [row for series in all_series if series["label"] == over for row in experiment.rows_of(series)]
    for series in (each for each in all_series if each["label"] != over):
        for row in experiment.rows_of(series):
            if measure == "quality":
                for seconds, quality in experiment.curves.get(row.text("case"), []):
                    yield series, Point(seconds, Estimate(quality, quality, quality), row)
            elif value := row.measure(measure) if over is None else speed_up(experiment, row, baseline, x, measure):
                own = [mark for mark in marks if (mark.case, mark.phase) == (row["case"], row.text("phase"))]
                yield series, Point(row[x] if x else None, value, row, own)


def place_points(source: Source, spec: Json, with_marks: bool) -> Iterator[tuple[tuple[str, str], Line, Point]]:
    """Each point, with its panel's scope and facet, and an empty line that names its own."""
    experiment, facet = source.experiment, spec.get("facet")
    row_key = spec["y"] if spec["y"] in keys_of(experiment) else None  # of a heatmap
    shown_elsewhere = {
        spec["x"],
        "scope",
        facet,
        row_key,
        *(sizing_keys(experiment) if spec["x"] == INPUT_SIZE else ()),
    }
    for series, point in points_of(experiment, spec, with_marks):
        label, run = label_of(experiment, series, point.row, shown_elsewhere), source.run
        titles = []
        if facet == "series":
            titles.append(series["label"])
        elif facet not in (None, "run", "scope"):
            titles.append(named_value(experiment, point.row, facet))
        if row_key:
            titles, label = [*titles, label], units.setting(point.row[row_key], experiment.axis_kind(row_key))
        if facet == "run" or row_key:
            titles, run = [*titles, run], ""
        scope = "" if "scope" in (spec["x"], row_key) else point.row.text("scope")
        yield (scope, ", ".join(dict.fromkeys(filter(None, titles)))), Line(label, run), point


def ceilings_of(sources: list[Source], spec: Json, scope: str, facet: str, lines: list[Line]) -> dict[str, float]:
    if spec["y"] != "throughput" or "over" in spec or spec.get("kind") == "heatmap":
        return {}
    by_run = spec.get("facet") == "run"
    return {
        ", ".join(filter(None, (units.CEILING_LABELS[name], "" if by_run else source.run))): float(
            source.ceilings[name]
        )
        for source in sources
        for name in spec["ceilings"]
        if name in source.ceilings and suits(name, scope, lines) and not (by_run and source.run != facet)
    }


def make_chart(sources: list[Source], spec: Json | None = None) -> Chart | None:
    """None if no case has a value to plot. The paper's values are marked on the first run of each panel."""
    first = sources[0].experiment
    spec = spec or stored_spec(first)
    placed: dict[tuple[str, str], dict[str, Line]] = {}
    for source in sources:
        for panel, line, point in place_points(source, spec, source is sources[0] or spec.get("facet") == "run"):
            placed.setdefault(panel, {}).setdefault(line.label, line).points.append(point)
    panels = []
    for scope, facet in sorted(placed, key=lambda panel: ("", *SCOPE_ORDER).index(panel[0])):
        lines = list(placed[scope, facet].values())
        panels.append(Panel(scope, facet, lines, ceilings_of(sources, spec, scope, facet, lines)))
    if not panels:
        return None
    beside, items = describe_beside(first, first.rows), first.workload["items"]
    most_inputs = max((source.inputs for source in sources), key=len)
    inputs_differ = not all(source.inputs <= most_inputs for source in sources)
    if spec["y"] == "quality":
        return Chart(spec, "seconds", "real", "quality", items, panels, beside, inputs_differ)
    measure = measure_of(first, spec)
    if "over" in spec:
        measure = "speed_up" if measure in PACES else f"{measure}_ratio"
    return Chart(spec, spec["x"], first.axis_kind(spec["x"] or ""), measure, items, panels, beside, inputs_differ)


POINT_COLUMNS = (
    *("scope", "line", "x_axis", "x", "measure", "unit", "y", "y_low", "y_high"),
    *("extrapolated", "case", "disturbed", "facet", "paper_y"),
)


def plotted_points(chart: Chart) -> list[list[Cell]]:
    """Rows under POINT_COLUMNS, in base units. A ceiling is a row with no x."""
    rows: list[dict[str, Cell]] = []
    for panel in chart.panels:
        common = {"scope": panel.scope, "facet": panel.facet, "measure": chart.y, "unit": units.unit_of(chart.y)}
        for line in panel.lines:
            for point in line.points:
                row, y = point.row, point.y
                place = {"scope": row["scope"], "line": line.label, "x_axis": chart.x, "x": point.x}
                values = {"y": y.value, "y_low": y.low, "y_high": y.high}
                paper = {"paper_y": y.value * point.marks[0].factor if point.marks else None}
                flags = {"extrapolated": str(row.extrapolated).lower(), "disturbed": str(row.disturbed).lower()}
                rows.append({**common, **place, **values, **paper, **flags, "case": row["case"]})
        rows += [{**common, "line": f"ceiling: {label}", "y": value} for label, value in panel.ceilings.items()]
    return [[row.get(column) for column in POINT_COLUMNS] for row in rows]
