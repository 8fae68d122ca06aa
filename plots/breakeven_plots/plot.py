"""What `breakeven plot` runs: one figure, from the stored results of one run or several."""

from __future__ import annotations

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path

from .command import exit_code_of, tell, tell_if_unfinished
from .figures import drawing
from .figures.chart import POINT_COLUMNS, Source, make_chart, plotted_points
from .figures.spec import one_of, with_flags
from .figures.style import FORMATS
from .files import write_bytes, write_csv
from .neutral import neutral_source
from .results import Json, ResultError, read_run, run_labels

TABLES = ("results.csv", "samples.csv", "phases.csv", "quality.csv", "processes.csv")


def read_source(folder: Path, changes: Json, label: str) -> Source:
    run = read_run(folder, only=changes["name"])
    one_of(f"the experiments of {folder}", changes["name"], [each["name"] for each in run.record["experiments"]])
    [experiment] = run.experiments
    tell_if_unfinished(str(folder), run)
    return Source.in_run(run, replace(experiment, record=experiment.record | changes), label)


def read_sources(folders: list[Path], order: Json) -> list[Source]:
    """The order has other programs' `sides`, or an `experiment`: its name, and keys that replace the stored ones."""
    labels = order["labels"] or (run_labels(folders) if len(folders) > 1 or "sides" in order else [""])
    if len(set(labels)) < len(labels):
        raise ResultError("two runs have the same label")
    if "sides" in order:
        return [neutral_source(order["sides"], labels, order["flags"])]
    changes = order["experiment"]
    sources = [read_source(folder, changes, label) for folder, label in zip(folders, labels, strict=True)]
    if len({source.experiment.record["workload"] for source in sources}) > 1:
        raise ResultError(f"the runs' experiments called '{changes['name']}' are of different workloads")
    return sources


def plot(folders: list[Path], order: Json, out: Path) -> None:
    extension = out.suffix.lower().removeprefix(".")
    if extension not in (*FORMATS, "csv"):
        raise ResultError(f"{out}: --out must end in .svg, .png, .pdf or .csv")
    target = out.resolve()
    if target.name in TABLES and (target.parent.parent / "run.json").exists():
        raise ResultError(f"{out}: it is a table of a run; give --out another name")
    sources, flags = read_sources(folders, order), order["flags"]
    spec = with_flags(sources[0].experiment, flags)
    chart = make_chart(sources, spec)
    if chart is None:
        notes = (row.text("note") for source in sources for row in source.experiment.rows if row["median_s"] is None)
        cause = "none has that measure" if any(source.experiment.rows for source in sources) else "none was measured"
        raise ResultError(f"{sources[0].experiment.name}: no case has a value to draw: {next(notes, cause)}")
    for folder, source in zip(folders, sources, strict=False):
        if make_chart([source], spec) is None:
            tell(f"{folder} has no value to draw, and is left out")
    for axis, values in (("x", [point.x for point in chart.points]), ("y", [point.y.value for point in chart.points])):
        if flags.get(f"{axis}_scale") == "log" and not all(isinstance(each, float) and each > 0 for each in values):
            raise ResultError(f"--{axis}-scale log needs numbers above zero, and this {axis} has others")
    if extension == "csv":
        write_csv(target, POINT_COLUMNS, plotted_points(chart))
    else:
        write_bytes(target, drawing.render(chart, [extension])[extension])


def main() -> None:
    parser = argparse.ArgumentParser(prog="breakeven_plots.plot", description=__doc__)
    parser.add_argument("order", type=Path, help="a JSON file with what to draw, the flags and the runs' labels")
    parser.add_argument("out", type=Path)
    parser.add_argument("runs", type=Path, nargs="+")
    arguments = parser.parse_args()
    plot(arguments.runs, json.loads(arguments.order.read_bytes()), arguments.out)


if __name__ == "__main__":
    sys.exit(exit_code_of(main))
