"""What `breakeven report` runs for several runs: a report of each, and a page that sets them side by side."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from . import agreement
from .command import exit_code_of
from .figures import drawing
from .figures.chart import Source, make_chart
from .figures.spec import stored_spec
from .files import write_bytes, write_csv
from .headline import headline_tables
from .pages import render
from .report import Image, Report, Section, write_report
from .results import line_up, read_run

FIGURE_INCHES = 6.5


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


def shared_figure(reports: list[Report], sections: list[Section | None]) -> tuple[str, Image] | None:
    """An experiment's title, and its figure with all runs on one set of axes."""
    sources = [
        Source.in_run(report.run, section.experiment, f"run {number}")
        for number, (report, section) in enumerate(zip(reports, sections, strict=True), 1)
        if section and section.chart
    ]
    if not sources:
        return None
    first = sources[0].experiment
    chart = make_chart(sources, stored_spec(first) | {"size": (FIGURE_INCHES, None)})
    return (first.record["title"], Image(first.name, drawing.render(chart, ["svg"])["svg"])) if chart else None


def write_side_by_side(reports: list[Report], out: Path) -> None:
    workloads = []
    for studies in line_up([report.studies for report in reports], lambda study: study.workload["name"]):
        parts = [(each.payoffs, each.claims, each.sections) if each else ([], [], []) for each in studies]
        payoffs, claims, sections = zip(*parts, strict=True)
        by_experiment = line_up(sections, lambda each: each.experiment.name)
        workloads.append(
            {
                "title": next(filter(None, studies)).workload["title"],
                "payoffs": line_up(payoffs, lambda each: (each.experiment.name, each.setting, each.fixed)),
                "claims": line_up(claims, lambda each: (each.experiment.name, each.statement["id"])),
                "figures": [figure for row in by_experiment if (figure := shared_figure(reports, row))],
            }
        )
    comparisons = agreement.compare(reports)
    page = render(
        "machines.html",
        reports=reports,
        differences=differences(reports),
        workloads=workloads,
        tables=headline_tables([report.run for report in reports]),
        comparisons=comparisons,
        tally=agreement.tally,
        rule=agreement.RULE,
    )
    write_bytes(out / "report.html", page)
    write_csv(out / "agreement.csv", agreement.COLUMNS, [each.row for each in comparisons])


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
