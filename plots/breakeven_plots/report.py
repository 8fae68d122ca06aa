"""Writes a run's figures, claims.csv, targets.csv, summary.md, report.html and report.md."""

from __future__ import annotations

import base64
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from .cautions import Caution, find_cautions
from .energy import EnergyUse, energy_uses
from .figures import claims as claims_figure
from .figures import drawing, gantt, overview
from .figures.chart import POINT_COLUMNS, Source, make_chart, plotted_points
from .files import write_bytes, write_csv
from .headline import headline_tables
from .pages import render
from .payoff import Payoff, find_payoffs, headline
from .peers import Meeting, meetings
from .repeating import repeat_command
from .results import Cell, Experiment, Json, Run
from .statements import Judgement, judge_claim, judge_target
from .summary import Summary, summarise

COMMON_COLUMNS = ("unit", "ours", "ours_low", "ours_high", "scale", "rule", "verdict", "reason", "processes")
CLAIM_COLUMNS = (
    *("workload", "experiment", "id", "claim", "where", "paper_hardware", "paper_value"),
    *(*COMMON_COLUMNS, "depends_on_host"),
)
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
    command: str  # that measures it again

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
    meetings: list[Meeting]
    energy_uses: list[EnergyUse]
    sections: list[Section] = field(default_factory=list)

    @property
    def tally(self) -> str:
        counts = Counter(claim.verdict for claim in self.claims)
        return "; ".join(f"{verdict}: {count}" for verdict, count in counts.most_common())


@dataclass(frozen=True)
class Report:
    run: Run
    studies: list[Study]
    cautions: list[Caution]
    overview: Image | None
    claims_figure: Image | None

    @property
    def summaries(self) -> list[Summary]:
        """Of the workloads that have anything to put in the table."""
        summaries = (study.summary for study in self.studies)
        return [each for each in summaries if each.claim or each.sweeps or each.lead]


def write_image(name: str, images: dict[str, bytes], folder: Path) -> Image:
    for extension, image in images.items():
        write_bytes(folder / f"{name}.{extension}", image)
    return Image(name, images["svg"])


def write_figure(experiment: Experiment, run: Run, folder: Path) -> Section:
    place_of_timeline = experiment.figure.get("timeline")
    chart = None if place_of_timeline == "alone" else make_chart([Source(experiment, run.record["ceilings"])])
    timeline = gantt.render(experiment) if place_of_timeline else None
    if chart:
        write_csv(folder / f"{experiment.name}.csv", POINT_COLUMNS, plotted_points(chart))
    return Section(
        experiment,
        write_image(experiment.name, drawing.render(chart), folder) if chart else None,
        write_image(f"{experiment.name}-timeline", timeline, folder) if timeline else None,
        repeat_command(run, experiment),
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
        [meeting for each in experiments for meeting in meetings(each)],
        [use for each in experiments for use in energy_uses(each)],
    )


def judge_studies(run: Run) -> list[Study]:
    """In the order of running, and without figures."""
    names = dict.fromkeys(each.record["workload"] for each in run.experiments)
    return [judge_study(run, run.record["workloads"][name]) for name in names]


def with_figures(study: Study, run: Run, folder: Path) -> Study:
    own = [each for each in run.experiments if each.workload is study.workload]
    return replace(study, sections=[write_figure(each, run, folder) for each in own])


def judgement_row(judged: Judgement, own_keys: tuple[str, ...]) -> list[Cell]:
    record, ours = judged.experiment.record, judged.ours
    ends = (ours.low, ours.high) if ours and judged.has_interval else (None, None)
    own = [judged.statement[key] for key in ("id", "text", *own_keys)]
    return [
        record["workload"],
        record["name"],
        *own,
        judged.unit,
        ours.value if ours else None,
        *ends,
        record["scale"],
        judged.statement.get("unmeasured", judged.rule),
        judged.verdict,
        judged.reason,
        judged.processes if ours else None,
    ]


def claim_row(judged: Judgement) -> list[Cell]:
    depends_on_host = str(bool(judged.statement.get("depends_on_host"))).lower()
    return [*judgement_row(judged, ("where", "hardware", "paper")), depends_on_host]


def write_claims_figure(run: Run, studies: list[Study], folder: Path) -> Image | None:
    name = "all-claims"
    while any(experiment.name == name for experiment in run.experiments):
        name += "-judged"
    images = claims_figure.render([(study.workload["title"], study.claims) for study in studies])
    return write_image(name, images, folder) if images else None


def write_report(run: Run, out: Path) -> Report:
    studies = [with_figures(study, run, out / "figures") for study in judge_studies(run)]
    write_csv(out / "claims.csv", CLAIM_COLUMNS, [claim_row(each) for study in studies for each in study.claims])
    write_csv(out / "targets.csv", TARGET_COLUMNS, [judgement_row(each, ()) for s in studies for each in s.targets])
    images = overview.render([study.summary for study in studies])
    picture = write_image("overview", images, out) if images else None
    report = Report(run, studies, find_cautions(run), picture, write_claims_figure(run, studies, out / "figures"))
    tables = headline_tables([run])
    for name in ("summary.md", "report.md", "report.html"):
        write_bytes(out / name, render(name, report=report, run=run.record, studies=studies, tables=tables))
    return report
