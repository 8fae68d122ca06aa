"""What `breakeven export` runs for its tables: all cases as CSV, or the claims as LaTeX. It needs no matplotlib."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from .command import exit_code_of
from .files import csv_text, write_bytes
from .results import Cell, ResultError, Run, line_up, read_run, run_labels
from .statements import NOT_MEASURED, Judgement, judge_claim

LATEX_LETTERS = str.maketrans(
    {letter: f"\\{letter}" for letter in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "µ": r"$\mu$"}
    | {chr(code): " " for code in (*range(32), 127)}
)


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


def latex(text: str) -> str:
    return text.translate(LATEX_LETTERS)


def latex_cells(judged: Judgement | None) -> list[str]:
    if judged is None:
        return ["", NOT_MEASURED]
    interval = rf" \newline {{\scriptsize {latex(judged.interval)}}}" if judged.interval else ""
    return [
        latex(judged.value) + interval,
        judged.verdict + r"$^\dagger$" * bool(judged.statement.get("depends_on_host")),
    ]


def latex_table(title: str, labels: list[str], claims: list[list[Judgement | None]]) -> str:
    widths = [0.42 / len(labels) ** 0.5, 0.1, *[0.17 / len(labels) ** 0.6] * 2 * len(labels)]
    columns = "".join(rf"p{{{width:.2f}\linewidth}}" for width in widths)
    names = [cell for label in labels for cell in (latex(label) if len(labels) > 1 else "Ours", "Verdict")]
    lines = [rf"\multicolumn{{{len(widths)}}}{{l}}{{\textbf{{{latex(title)}}}}} \\ \hline"]
    lines.append(" & ".join(["Claim", "Paper", *names]) + r" \\ \hline")
    for row in claims:
        first = next(filter(None, row))
        cells = [latex(first.statement["text"]), latex(first.paper), *(c for each in row for c in latex_cells(each))]
        lines.append(" & ".join(cells) + r" \\")
    lines.append(r"\hline")
    if any(each and each.statement.get("depends_on_host") for row in claims for each in row):
        lines.append(rf"\multicolumn{{{len(widths)}}}{{l}}{{\scriptsize $^\dagger$ It depends on the host.}}")
    return "\n".join([rf"\begin{{tabular}}{{{columns}}}", *lines, r"\end{tabular}", ""])


def claim_tables(runs: dict[str, Run]) -> str:
    """A table for each workload, which needs no LaTeX package."""
    judged = [
        [judge_claim(each, c) for each in run.experiments for c in each.record["claims"]] for run in runs.values()
    ]
    by_title: dict[str, list[list[Judgement | None]]] = {}
    for row in line_up(judged, lambda each: (each.experiment.name, each.statement["id"])):
        by_title.setdefault(next(filter(None, row)).experiment.workload["title"], []).append(row)
    if not by_title:
        raise ResultError("no experiment of these runs has a claim")
    return "\n".join(latex_table(title, list(runs), claims) for title, claims in by_title.items())


def main() -> None:
    parser = argparse.ArgumentParser(prog="breakeven_plots.export", description=__doc__)
    parser.add_argument("format", choices=("csv", "latex"))
    parser.add_argument("out", type=Path)
    parser.add_argument("runs", type=Path, nargs="+")
    arguments = parser.parse_args()
    runs = dict(zip(run_labels(arguments.runs), map(read_run, arguments.runs), strict=True))
    for label, run in runs.items():
        if missing := sum(experiment.missing for experiment in run.experiments):
            print(f"breakeven: {label} is unfinished or a shard; cases without a row: {missing}", file=sys.stderr)
    text = csv_text(*case_table(runs)) if arguments.format == "csv" else claim_tables(runs)
    write_bytes(arguments.out, text.encode(errors="replace"))


if __name__ == "__main__":
    sys.exit(exit_code_of(main))
