"""Writes a run's figures, claims.csv, targets.csv, summary.md, report.html and report.md."""

from __future__ import annotations

import base64
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from . import drawing, gantt, overview
from .chart import POINT_COLUMNS, make_chart, plotted_points
from .files import write_bytes, write_csv
from .pages import render
from .payoff import Payoff, find_payoffs, headline
from .results import Cell, Experiment, Json, Run
from .statements import Judgement, judge_claim, judge_target
from .summary import Summary, summarise

COMMON_COLUMNS = ("unit", "ours", "ours_low", "ours_high", "scale", "rule", "verdict")
CLAIM_COLUMNS = ("workload", "experiment", "id", "claim", "where", "paper_hardware", "paper_value", *COMMON_COLUMNS)
TARGET_COLUMNS = ("workload", "experiment", "id", "target", *COMMON_COLUMNS)


@dataclass(frozen=True)
class Image:
    name: str
    svg: bytes

    @property
    def uri(self) -> str:
        return "data:image/svg+xml;base64," + base64.b64encode(self.svg).decode()


@dataclass(frozen=True)
class Section:
    experiment: Experiment
    chart: Image | None
    timeline: Image | None

    @property
    def reasons(self) -> list[str]:
        """Why cases were skipped or gave up, with how many."""
        untimed = Counter(
            ("skipped" if row["status"] == "skipped" else "without a time", row.text("note"))
            for row in self.experiment.rows
            if row["status"] in ("skipped", "ok") and row["median_s"] is None
        )
        return [f"{count} {outcome}: {reason}" for (outcome, reason), count in untimed.items()]


@dataclass(frozen=True)
class Study:
    workload: Json
    headline: str
    payoffs: list[Payoff]
    claims: list[Judgement]
    targets: list[Judgement]
    summary: Summary
    sections: list[Section] = field(default_factory=list)

    @property
    def tally(self) -> str:
        counts = Counter(claim.verdict for claim in self.claims)
        return "; ".join(f"{verdict}: {count}" for verdict, count in counts.most_common())


@dataclass(frozen=True)
class Report:
    run: Run
    studies: list[Study]
    cautions: list[str]
    overview: Image | None

    @property
    def summaries(self) -> list[Summary]:
        """Of the workloads that have anything to put in the table."""
        summaries = (study.summary for study in self.studies)
        return [each for each in summaries if each.claim or each.sweeps or each.lead]

    @property
    def machine(self) -> str:
        machine = self.run.record["machine"]
        gpu = machine["gpu"]["name"] if machine["gpu"] else "No GPU"
        return f"{gpu}; {machine['threads']} threads of {machine['cpu']}"


def write_image(name: str, images: dict[str, bytes], folder: Path) -> Image:
    for extension, image in images.items():
        write_bytes(folder / f"{name}.{extension}", image)
    return Image(name, images["svg"])


def write_figure(experiment: Experiment, ceilings: Json, folder: Path) -> Section:
    place_of_timeline = (experiment.record["figure"] or {}).get("timeline")
    chart = None if place_of_timeline == "alone" else make_chart(experiment, ceilings)
    timeline = gantt.render(experiment) if place_of_timeline else None
    if chart:
        write_csv(folder / f"{experiment.name}.csv", POINT_COLUMNS, plotted_points(chart))
    return Section(
        experiment,
        write_image(experiment.name, drawing.render(chart), folder) if chart else None,
        write_image(f"{experiment.name}-timeline", timeline, folder) if timeline else None,
    )


def judge_study(run: Run, workload: Json) -> Study:
    experiments = [each for each in run.experiments if each.workload is workload]
    payoffs = [payoff for each in experiments for payoff in find_payoffs(each)]
    claims = [judge_claim(each, claim) for each in experiments for claim in each.record["claims"]]
    has_gpu_code = any(variant["backend"] == "cuda" for variant in workload["variants"])
    obstacle = run.record["machine"]["gpu_obstacle"] if has_gpu_code else "it has no GPU variant"
    if not obstacle and any(row.disturbed for each in experiments for row in each.rows):
        obstacle = "other work on the machine disturbed its cases"
    return Study(
        workload,
        headline(payoffs, obstacle),
        payoffs,
        claims,
        [judge_target(each, target) for each in experiments for target in each.record["targets"]],
        summarise(workload, experiments, payoffs, claims),
    )


def judge_studies(run: Run) -> list[Study]:
    """In the order of running, and without figures."""
    names = dict.fromkeys(each.record["workload"] for each in run.experiments)
    return [judge_study(run, run.record["workloads"][name]) for name in names]


def with_figures(study: Study, run: Run, folder: Path) -> Study:
    own = [each for each in run.experiments if each.workload is study.workload]
    return replace(study, sections=[write_figure(each, run.record["ceilings"], folder) for each in own])


def judgement_row(judged: Judgement, own_keys: tuple[str, ...]) -> list[Cell]:
    record, ours = judged.experiment.record, judged.ours
    values = (ours.value, ours.low, ours.high) if ours else (None, None, None)
    own = [judged.statement[key] for key in ("id", "text", *own_keys)]
    return [
        record["workload"],
        record["name"],
        *own,
        judged.unit,
        *values,
        record["scale"],
        judged.rule,
        judged.verdict,
    ]


def cautions(run: Run) -> list[str]:
    statuses = Counter(row["status"] for experiment in run.experiments for row in experiment.rows)
    scales = sorted({experiment.record["scale"] for experiment in run.experiments} - {"paper", "large"})
    missing = sum(experiment.missing for experiment in run.experiments)
    warned = sum("warning:" in row.text("note") for experiment in run.experiments for row in experiment.rows)
    disturbed = sum(row.disturbed for experiment in run.experiments for row in experiment.rows)
    obstacle = run.record["machine"]["gpu_obstacle"]
    no_gpu = sum(row["note"] == obstacle for experiment in run.experiments for row in experiment.rows)
    found = [
        (
            no_gpu,
            f"Cases skipped because {obstacle}: {no_gpu}. The command 'advise' estimates whether a GPU would pay.",
        ),
        (statuses["wrong"], f"Cases with a wrong output, and so no time: {statuses['wrong']}."),
        (statuses["failed"], f"Cases that failed: {statuses['failed']}."),
        (disturbed, f"Cases that other work disturbed: {disturbed}. They are drawn, but no verdict rests on them."),
        (warned, f"Cases with a warning in their note, such as a share above the ceiling: {warned}."),
        (missing, f"The run is unfinished. Cases still to measure: {missing}."),
        (scales, f"Measured at {' and '.join(scales)} scale, on smaller inputs than at paper scale."),
        (run.record["dirty"], "The build had uncommitted changes."),
    ]
    return [text for applies, text in found if applies]


def write_report(run: Run, out: Path) -> Report:
    studies = [with_figures(study, run, out / "figures") for study in judge_studies(run)]
    claims = [judgement_row(each, ("where", "hardware", "paper")) for study in studies for each in study.claims]
    write_csv(out / "claims.csv", CLAIM_COLUMNS, claims)
    write_csv(out / "targets.csv", TARGET_COLUMNS, [judgement_row(each, ()) for s in studies for each in s.targets])
    images = overview.render([study.summary for study in studies])
    report = Report(run, studies, cautions(run), write_image("overview", images, out) if images else None)
    for name in ("summary.md", "report.md", "report.html"):
        write_bytes(out / name, render(name, report=report, run=run.record, studies=studies))
    return report
