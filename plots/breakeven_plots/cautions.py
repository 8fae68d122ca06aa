"""What a reader must know before trusting a run, and which of its cases that concerns."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from .results import Experiment, Row, Run

MOST_LINKS = 12


@dataclass(frozen=True)
class Link:
    text: str
    experiment: str
    case: str = ""


@dataclass(frozen=True)
class Caution:
    text: str
    links: list[Link] = field(default_factory=list)


def about_cases(run: Run, applies: Callable[[Row], bool], text: str) -> Caution | None:
    """Links to each case, or to their experiments if they are many. A case in two experiments counts once."""
    found: dict[str, Experiment] = {}
    for experiment in run.experiments:
        for row in filter(applies, experiment.rows):
            found.setdefault(row.text("case"), experiment)
    links = [Link(case, experiment.name, case) for case, experiment in found.items()]
    if len(links) > MOST_LINKS:
        names = [link.experiment for link in links]
        links = [Link(f"{name} ({names.count(name)})", name) for name in dict.fromkeys(names)]
    return Caution(text.replace("COUNT", str(len(found))), links) if found else None


def find_cautions(run: Run) -> list[Caution]:
    obstacle = run.record["machine"]["gpu_obstacle"]
    # The reference run, from which it estimates, has no workload in Python.
    is_built_in = any("source_checksum" not in experiment.workload for experiment in run.experiments)
    advice = " The command 'advise' estimates whether a GPU would pay." if is_built_in else ""
    kinds: list[tuple[Callable[[Row], bool], str]] = [
        (lambda row: row["note"] == obstacle, f"Cases skipped because {obstacle}: COUNT.{advice}"),
        (lambda row: row["status"] == "wrong", "Cases with a wrong output, and so no time: COUNT."),
        (lambda row: row["status"] == "failed", "Cases that failed: COUNT."),
        (
            lambda row: row.disturbed,
            "Cases that other work disturbed: COUNT. They are drawn, but no verdict rests on them.",
        ),
        (
            lambda row: "warning:" in row.text("note"),
            "Cases with a warning in their note, such as a share above the ceiling: COUNT.",
        ),
    ]
    cautions = [caution for applies, text in kinds if (caution := about_cases(run, applies, text))]
    if unfinished := [each for each in run.experiments if each.missing]:
        text = f"The run is unfinished. Cases still to measure: {sum(each.missing for each in unfinished)}."
        cautions.append(Caution(text, [Link(f"{each.name} ({each.missing})", each.name) for each in unfinished]))
    if scales := sorted({experiment.record["scale"] for experiment in run.experiments} - {"paper", "large"}):
        cautions.append(Caution(f"Measured at {' and '.join(scales)} scale, on smaller inputs than at paper scale."))
    if run.record["dirty"]:
        cautions.append(Caution("The build had uncommitted changes."))
    return cautions
