"""Reads a run's folder."""

from __future__ import annotations

import csv
import io
import json
import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

FORMAT_VERSION = 1
NUMERIC_KINDS = ("bytes", "count", "real")
TEXT_COLUMNS = ("case", "workload", "backend", "variant", "scope", "dataset", "status", "note", "binding_ceiling")
TIME_COLUMNS = ("median_s", "ci_low_s", "ci_high_s")
TIMES = ("seconds", "phase_seconds")  # the measures for which less is better
SPEEDS = ("throughput", "items_per_s", "ceiling_share")
INPUT_SIZE = "input_bytes"  # a key that every case has: the size of its whole input
WHOLE_RUN = "whole run"  # stands among a figure's phases for the case's own time
STATUSES = ("ok", "wrong", "failed", "skipped")

Json = dict[str, Any]
Cell = float | str | None
Item = TypeVar("Item")


class ResultError(Exception):
    """A result file is missing, damaged, or of an unknown version."""


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    def over(self, other: Estimate) -> Estimate:
        """The interval pairs the extremes, so it is on the wide side."""
        return Estimate(self.value / other.value, self.low / other.high, self.high / other.low)


@dataclass(frozen=True)
class Row:
    """One case of results.csv. An empty cell is None."""

    cells: dict[str, Cell]
    kind: str  # its variant's: paper, tuned, peer or partial

    def __getitem__(self, column: str) -> Cell:
        return self.cells.get(column)

    def text(self, column: str) -> str:
        return str(self[column] or "")

    def number(self, column: str) -> float | None:
        cell = self[column]
        return cell if isinstance(cell, float) else None

    @property
    def extrapolated(self) -> bool:
        return (self.number("input_share") or 1) < 1

    @property
    def disturbed(self) -> bool:
        """Other work on the machine spoilt its times. They are drawn, but no verdict rests on them."""
        return bool(self.number("disturbed"))

    def with_cells(self, cells: Mapping[str, Cell]) -> Row:
        return Row({**self.cells, **cells}, self.kind)

    def measure(self, name: str) -> Estimate | None:
        """Throughput, items_per_s, seconds, ceiling_share or a counter. Seconds are scaled to the whole input."""
        median, low, high = (self.number(column) for column in TIME_COLUMNS)
        if self["status"] != "ok":
            return None
        if name not in (*SPEEDS, "seconds") or not (median and low and high):
            value = self.number(name)
            return None if value is None else Estimate(value, value, value)
        if name == "seconds":
            share = self.number("input_share") or 1
            return Estimate(median / share, low / share, high / share)
        amount = self.number({"throughput": "bytes", "items_per_s": "items"}.get(name, name))
        if amount is None:
            return None
        amount *= median if name == "ceiling_share" else 1
        return Estimate(amount / median, amount / high, amount / low)


@dataclass(frozen=True)
class Experiment:
    record: Json
    workload: Json
    rows: list[Row]
    phases: dict[str, dict[str, float]] = field(default_factory=dict)  # seconds, by case and phase
    curves: dict[str, list[tuple[float, float]]] = field(default_factory=dict)  # seconds and quality, by case
    timelines: dict[str, Path] = field(default_factory=dict)  # by case
    processes: dict[str, list[dict[str, float]]] = field(default_factory=dict)  # as in processes.csv, by case
    machine: Json = field(default_factory=dict)

    @property
    def name(self) -> str:
        return str(self.record["name"])

    @property
    def missing(self) -> int:
        """The planned cases that have no row, as after an interrupted run."""
        planned = {case for series in self.record["series"] for case in series["cases"]}
        return len(planned) - len({row["case"] for row in self.rows})

    def by_phase(self, phases: Sequence[str], sums: Sequence[Sequence[str]] = ()) -> Experiment:
        """Each case has a row for each phase, and for each of the `sums` of some. Shares are of `phases` together."""
        rows = []
        for row in self.rows:
            own = {WHOLE_RUN: row.number("median_s") or 0, **self.phases.get(row.text("case"), {})}
            total = sum(own.get(name, 0) for name in phases)
            for names in (*([name] for name in phases), *sums):
                time = sum(own.get(name, 0) for name in names) or None
                share = time / total if time and total else None
                rows.append(row.with_cells({"phase": " + ".join(names), "phase_seconds": time, "phase_share": share}))
        return replace(self, rows=rows)

    def without(self, phases: Sequence[str]) -> Experiment:
        """Each case's time is shorter by that of these phases. A case that has nothing left has no time."""
        rows = []
        for row in self.rows:
            less = sum(self.phases.get(row.text("case"), {}).get(name, 0) for name in phases)
            times = [(row.number(column) or 0) - less for column in TIME_COLUMNS]
            cells = {column: time if min(times) > 0 else None for column, time in zip(TIME_COLUMNS, times, strict=True)}
            if share := row.number("ceiling_share"):
                cells["ceiling_share"] = share * (times[0] + less) / times[0] if min(times) > 0 else None
            rows.append(row.with_cells(cells) if less else row)
        return replace(self, rows=rows)

    def processes_of(self, row: Row) -> int:
        return len(self.processes.get(row.text("case"), [None]))

    def in_process(self, index: int, count: int) -> Experiment:
        """The cases that had `count` processes are as the one with this number measured them."""
        rows, phases = [], dict(self.phases)
        for row in self.rows:
            if self.processes_of(row) != count:
                rows.append(row)
                continue
            numbers = self.processes[row.text("case")][index]
            time, pooled, share = numbers.get("median_s"), row.number("median_s"), row.number("ceiling_share")
            cells: dict[str, Cell] = dict.fromkeys([*self.workload.get("counters", []), "dram_share", "gpu_joules"])
            cells |= {"ceiling_share": share * pooled / time if share and pooled and time else None}
            rows.append(row.with_cells({**cells, **numbers, **dict.fromkeys(TIME_COLUMNS, time)}))
            own = {name: value for name, value in numbers.items() if name.startswith("phase:")}
            phases[row.text("case")] = {name.removeprefix("phase:"): value for name, value in own.items()}
        return replace(self, rows=rows, phases=phases)

    @property
    def figure(self) -> Json:
        return dict(self.record["figure"] or {})

    @property
    def x(self) -> str | None:
        key: str | None = self.figure.get("x")
        return key

    @property
    def planned_rows(self) -> list[Row]:
        """In the order of the experiment's series, where the file has them as they finished."""
        return list({row["case"]: row for series in self.record["series"] for row in self.rows_of(series)}.values())

    @property
    def size_axis(self) -> str | None:
        axes = self.workload["axes"]
        return next((axis["name"] for axis in axes if axis["shapes_input"] and axis["kind"] in NUMERIC_KINDS), None)

    def axis_kind(self, key: str) -> str:
        if key == INPUT_SIZE:
            return "bytes"
        return next((str(axis["kind"]) for axis in self.workload["axes"] if axis["name"] == key), "word")

    def rows_of(self, series: Json) -> list[Row]:
        by_case = defaultdict(list)
        for row in self.rows:
            by_case[row["case"]].append(row)
        return [row for case in series["cases"] for row in by_case[case]]


@dataclass(frozen=True)
class Run:
    record: Json
    experiments: list[Experiment]

    @property
    def machine(self) -> str:
        machine = self.record["machine"]
        gpu = machine["gpu"]["name"] if machine["gpu"] else "No GPU"
        return f"{gpu}; {machine['threads']} threads of {machine['cpu']}"


def line_up(columns: Sequence[Iterable[Item]], key: Callable[[Item], object]) -> list[list[Item | None]]:
    """A row for each key, with an entry for each column: None where it lacks that key."""
    by_key = [{key(item): item for item in column} for column in columns]
    return [[column.get(name) for column in by_key] for name in dict.fromkeys(name for c in by_key for name in c)]


def run_labels(folders: Sequence[Path]) -> list[str]:
    """Their folders' names, and their numbers too if those do not tell them apart."""
    names = [folder.resolve().name for folder in folders]
    return names if len(set(names)) == len(names) else [f"{number}: {name}" for number, name in enumerate(names, 1)]


def read_run(folder: Path, only: str | None = None) -> Run:
    """With `only`, it reads no other experiment's files."""
    path = folder / "run.json"
    try:
        record = json.loads(path.read_text(encoding="utf-8-sig"))
        if record["format_version"] != FORMAT_VERSION:
            raise ResultError(f"{path}: format version {record['format_version']}; this build reads {FORMAT_VERSION}")
        if "adapter" in record:
            raise ResultError(
                f"{folder}: it is of another program's benchmarks; 'compare', 'history' and 'plot' read it"
            )
        for key in ("date", "commit", "dirty", "seed", "build", "machine", "ceilings", "commands"):
            record[key]
        timelines = {
            case: file
            for case, name in dict(record.get("timelines", {})).items()
            for ending in (".gz", "")
            if (file := folder / "timelines" / (Path(name).name + ending)).is_file()
        }
        experiments = []
        for entry in record["experiments"]:
            if Path(entry["name"]).name != entry["name"] or entry["name"].startswith("."):
                raise ResultError(f"{path}: {entry['name']!r} is no name of an experiment")
            if only not in (None, entry["name"]):
                continue
            workload = record["workloads"][entry["workload"]]
            own = folder / entry["name"]
            rows = read_rows(own / "results.csv", workload)
            details = read_phases(own / "phases.csv"), read_curves(own / "quality.csv")
            experiments.append(
                Experiment(entry, workload, rows, *details, timelines, read_processes(own), dict(record["machine"]))
            )
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise ResultError(f"{path}: it is damaged: {error}") from error
    except KeyError as error:
        raise ResultError(f"{path}: it is damaged: the key {error} is missing") from error
    return Run(record, experiments)


def read_rows(path: Path, workload: Json) -> list[Row]:
    if not path.exists():
        return []
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    reader = csv.DictReader(io.StringIO(text))
    for column in (*TEXT_COLUMNS, *TIME_COLUMNS):
        if column not in (reader.fieldnames or []):
            raise ResultError(f"{path}:1: the column {column} is missing")
    records = [(reader.line_num, record) for record in reader]
    if records and not text.endswith("\n") and None in records[-1][1].values():
        records.pop()  # cut short by a kill, or still being written

    words = {*TEXT_COLUMNS, *(axis["name"] for axis in workload["axes"] if axis["kind"] not in NUMERIC_KINDS)}
    kinds = {(variant["backend"], variant["name"]): variant["kind"] for variant in workload["variants"]}
    rows = []
    for line, record in records:
        variant = (record["backend"], record["variant"])
        if None in record or None in record.values() or variant not in kinds or record["status"] not in STATUSES:
            raise ResultError(f"{path}:{line}: the row does not fit the header")
        cells = {key: parse_cell(cell, key in words, f"{path}:{line}: {key}") for key, cell in record.items()}
        rows.append(Row(cells, kinds[variant]))
    return with_input_sizes(rows)


def with_input_sizes(rows: list[Row]) -> list[Row]:
    """A prefix gives its input's size to six digits only, so it takes that of a case that agrees so far."""

    def size_of(row: Row) -> float:
        return (row.number("bytes") or 0) / (row.number("input_share") or 1)

    known = {f"{size_of(row):.6g}": size_of(row) for row in sorted(rows, key=lambda row: not row.extrapolated)}
    sizes = (known[f"{size_of(row):.6g}"] if row.extrapolated else size_of(row) for row in rows)
    return [
        row.with_cells({INPUT_SIZE: None if row["bytes"] is None else round(size, 0)})
        for row, size in zip(rows, sizes, strict=True)
    ]


def read_log(path: Path, texts: tuple[str, ...], numbers: tuple[str, ...]) -> Iterator[tuple[list[str], list[float]]]:
    """These columns of a file that need not exist."""
    text = path.read_text(encoding="utf-8-sig", errors="replace") if path.exists() else ""
    reader = csv.DictReader(io.StringIO(text[: text.rfind("\n") + 1]))  # a kill may have cut the last row short
    for record in reader:
        place = f"{path}:{reader.line_num}"
        if lacking := [column for column in (*texts, *numbers) if record.get(column) is None]:
            raise ResultError(f"{place}: the row lacks its {lacking[0]}")
        values = [float(parse_cell(record[column], False, f"{place}: {column}") or 0) for column in numbers]
        yield [record[column] for column in texts], values


def read_phases(path: Path) -> dict[str, dict[str, float]]:
    phases: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for (case, phase), [seconds] in read_log(path, ("case", "phase"), ("seconds",)):
        phases[case][phase] += seconds
    return phases


def read_processes(folder: Path) -> dict[str, list[dict[str, float]]]:
    """A run of release 0.1.0 has no processes.csv, but its samples give each process's time."""
    numbers: dict[str, dict[float, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    for (case, name), (process, value) in read_log(folder / "processes.csv", ("case", "name"), ("process", "value")):
        numbers[case][process][name] = value
    if not numbers:
        samples = defaultdict(list)
        for [case], (process, seconds) in read_log(folder / "samples.csv", ("case",), ("process", "seconds")):
            samples[case, process].append(seconds)
        for (case, process), times in samples.items():
            numbers[case][process]["median_s"] = statistics.median(times)
    return {case: list(own.values()) for case, own in numbers.items()}


def read_curves(path: Path) -> dict[str, list[tuple[float, float]]]:
    """Each case's first run."""
    curves = defaultdict(list)
    for [case], (repetition, seconds, quality) in read_log(path, ("case",), ("round", "seconds", "quality")):
        if repetition == 0:
            curves[case].append((seconds, quality))
    return curves


def parse_cell(cell: str, is_text: bool, place: str) -> Cell:
    if is_text or not cell:
        return cell or None
    try:
        number = float(cell)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ResultError(f"{place} is {cell!r}, not a number")
    return number
