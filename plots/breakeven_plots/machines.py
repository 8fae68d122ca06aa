"""What `breakeven report` runs for several runs: a report of each, and a page that sets them side by side."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from .command import exit_code_of
from .files import write_bytes
from .pages import render
from .report import Report, write_report
from .results import read_run

Item = TypeVar("Item")


def line_up(columns: list[Iterable[Item]], key: Callable[[Item], object]) -> list[list[Item | None]]:
    """A row for each key, with an entry for each column: None where it lacks that key."""
    by_key = [{key(item): item for item in column} for column in columns]
    return [[column.get(name) for column in by_key] for name in dict.fromkeys(name for c in by_key for name in c)]


def differences(reports: list[Report]) -> list[str]:
    """What sets the runs apart, other than their machines."""
    records = [report.run.record for report in reports]
    scales = line_up([report.run.experiments for report in reports], lambda experiment: experiment.name)
    found = [
        ({record["commit"] for record in records}, "The runs are of different commits."),
        ({record["seed"] for record in records}, "The runs have different seeds, and so different generated inputs."),
        *(({each.record["scale"] for each in row if each}, "The runs are at different scales.") for row in scales),
    ]
    return list(dict.fromkeys(text for values, text in found if len(values) > 1))


def write_side_by_side(reports: list[Report], out: Path) -> None:
    workloads = []
    for studies in line_up([report.studies for report in reports], lambda study: study.workload["name"]):
        parts = [(each.payoffs, each.claims, each.sections) if each else ([], [], []) for each in studies]
        payoffs, claims, sections = zip(*parts, strict=True)
        workloads.append(
            {
                "title": next(filter(None, studies)).workload["title"],
                "payoffs": line_up(list(payoffs), lambda each: (each.experiment.name, each.setting, each.fixed)),
                "claims": line_up(list(claims), lambda each: (each.experiment.name, each.statement["id"])),
                "sections": line_up(list(sections), lambda each: each.experiment.name),
            }
        )
    page = render("machines.html", reports=reports, differences=differences(reports), workloads=workloads)
    write_bytes(out / "report.html", page)


def main() -> None:
    parser = argparse.ArgumentParser(prog="breakeven_plots.machines", description=__doc__)
    parser.add_argument("page", type=Path, help="the folder of the page")
    parser.add_argument("folders", type=Path, nargs="+", help="for each run, its results and where its report goes")
    arguments = parser.parse_args()
    runs = [read_run(folder) for folder in arguments.folders[::2]]
    reports = [write_report(run, out) for run, out in zip(runs, arguments.folders[1::2], strict=True)]
    write_side_by_side(reports, arguments.page)


if __name__ == "__main__":
    sys.exit(exit_code_of(main))
