"""What `breakeven export` runs for its tables: all cases as CSV, or the claims as LaTeX. It needs no matplotlib."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from .command import exit_code_of, tell_if_unfinished
from .files import csv_text, write_bytes
from .latex import claim_tables
from .results import Cell, Run, read_run, run_labels


def case_table(runs: dict[str, Run]) -> tuple[list[str], list[list[Cell]]]:
    """A header, and a row for each case of each series. It has the columns of every results.csv."""
    rows: list[dict[str, Cell]] = []
    for label, run in runs.items():
        record = run.record
        identity = {"run": label, "machine": record["machine"].get("label") or run.machine}
        identity |= {"commit": record["commit"], "date": record["date"]}
        for experiment in run.experiments:
            for series in experiment.record["series"]:
                place = {"experiment": experiment.name, "scale": experiment.record["scale"], "series": series["label"]}
                for row in experiment.rows_of(series):
                    speed = row.measure("throughput")
                    own = {**identity, **place, "throughput": speed.value if speed else None}
                    # A workload's axis or counter may have one of those names too.
                    rows.append(own | {f"case_{key}" if key in own else key: cell for key, cell in row.cells.items()})
    header = list(dict.fromkeys(column for row in rows for column in row))
    return header, [[row.get(column) for column in header] for row in rows]


def main() -> None:
    parser = argparse.ArgumentParser(prog="breakeven_plots.export", description=__doc__)
    parser.add_argument("format", choices=("csv", "latex"))
    parser.add_argument("out", type=Path)
    parser.add_argument("runs", type=Path, nargs="+")
    arguments = parser.parse_args()
    runs = dict(zip(run_labels(arguments.runs), map(read_run, arguments.runs), strict=True))
    for label, run in runs.items():
        tell_if_unfinished(label, run)
    text = csv_text(*case_table(runs)) if arguments.format == "csv" else claim_tables(runs)
    write_bytes(arguments.out, text.encode(errors="replace"))


if __name__ == "__main__":
    sys.exit(exit_code_of(main))
