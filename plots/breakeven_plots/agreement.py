"""Whether a run repeats another: which of their ratios and verdicts agree."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from . import units
from .headline import headlines_of, is_headline
from .report import Report
from .results import Cell
from .statements import DOES_NOT_HOLD, HOLDS, IN_DIRECTION, INCONCLUSIVE

AGREES, DIFFERS, UNDECIDED, MISSING = "agrees", "differs", "undecided", "missing"
COLUMNS = ("run", "workload", "experiment", "what", "headline", "value", "reference", "outcome")

# Hosts of one kind differ by a factor of 1.5 as a rule. docs/reference-run.md has the evidence.
TOLERANCE = 2.0
# A ratio beyond this, or below its inverse, names a winner. Two runs must not name different ones.
CLEAR_LEAD = 1.25
RULE = (
    f"Two ratios agree if they are within a factor of {TOLERANCE:g}, unless one is above {CLEAR_LEAD:g} and the other "
    f"below {1 / CLEAR_LEAD:g}. Two verdicts differ if one says that a claim holds, at least in direction, and the "
    "other that it does not."
)


@dataclass(frozen=True)
class Finding:
    """A ratio or a verdict of one run."""

    workload: str
    experiment: str
    scale: str
    what: str
    value: float | str
    is_headline: bool = False

    @property
    def key(self) -> tuple[str, ...]:
        return self.experiment, self.scale, self.what

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else units.quantity(self.value, "ratio")


@dataclass(frozen=True)
class Comparison:
    run: int  # counted from 1
    own: Finding | None
    reference: Finding

    @property
    def outcome(self) -> str:
        if self.own is None:
            return MISSING
        own, theirs = self.own.value, self.reference.value
        if isinstance(own, str) or isinstance(theirs, str):
            if INCONCLUSIVE in (own, theirs):
                return UNDECIDED
            return AGREES if (own == DOES_NOT_HOLD) == (theirs == DOES_NOT_HOLD) else DIFFERS
        low, high = sorted((own, theirs))
        is_reversed = low < 1 / CLEAR_LEAD and high > CLEAR_LEAD
        return AGREES if high <= TOLERANCE * low and not is_reversed else DIFFERS

    @property
    def row(self) -> list[Cell]:
        theirs = self.reference
        place = [str(self.run), theirs.workload, theirs.experiment, theirs.what, str(theirs.is_headline).lower()]
        return [*place, self.own.value if self.own else None, theirs.value, self.outcome]


def findings_of(report: Report) -> Iterator[Finding]:
    scales = {experiment.name: experiment.record["scale"] for experiment in report.run.experiments}

    def found(workload: str, experiment: str, what: str, value: float | str, is_headline: bool = False) -> Finding:
        return Finding(workload, experiment, scales[experiment], what, value, is_headline)

    for line in headlines_of(report.run):
        name = f"{line.name}-headline"
        for race in line.on_gpu:
            yield found(line.name, name, f"GPU over CPU, {race.scope}, {race.dataset}", race.ratio, True)
        for race in line.with_peers:
            yield found(line.name, name, f"ours over the fastest other tool, {race.dataset}", 1 / race.ratio, True)
    for study in report.studies:
        workload = study.workload["name"]
        for claim in study.claims:
            name, leads = claim.experiment.name, bool(claim.statement.get("headline"))
            if claim.ours and claim.unit == "ratio":
                yield found(workload, name, f"claim {claim.statement['id']}", claim.ours.value, leads)
            if claim.verdict in (HOLDS, IN_DIRECTION, DOES_NOT_HOLD, INCONCLUSIVE):
                yield found(workload, name, f"verdict on {claim.statement['id']}", claim.verdict, leads)
        for payoff in study.payoffs:
            what = ", ".join(["GPU over CPU", payoff.setting, *payoff.input, payoff.size(-1)])
            yield found(workload, payoff.experiment.name, what, payoff.speed_ups[-1][1].value)
        for meeting in study.meetings:
            if not is_headline(meeting.experiment):
                what = f"ours over {meeting.title}, {meeting.scope}, {meeting.input}"
                yield found(workload, meeting.experiment.name, what, meeting.ratio)


def compare(reports: list[Report]) -> list[Comparison]:
    """Sets each run against the last. What only that one has is listed if it is a headline at the papers' scale."""
    reference = {each.key: each for each in findings_of(reports[-1])}
    comparisons = []
    for number, report in enumerate(reports[:-1], 1):
        own = {each.key: each for each in findings_of(report)}
        for key, theirs in reference.items():
            if key in own or (theirs.is_headline and theirs.scale == "paper"):
                comparisons.append(Comparison(number, own.get(key), theirs))
    return sorted(comparisons, key=lambda each: (each.run, not each.reference.is_headline))


def tally(comparisons: list[Comparison], headlines: bool) -> str:
    counts = Counter(each.outcome for each in comparisons if each.reference.is_headline == headlines)
    return "; ".join(f"{outcome}: {count}" for outcome, count in counts.most_common()) or "none in common"
