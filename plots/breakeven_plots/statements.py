"""Judges a paper's claims and the project's targets by the rules in their experiment file."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from . import units
from .intervals import estimate_mean
from .results import SPEEDS, Estimate, Experiment, Json, Row
from .selection import Bounds, cases_of, evaluate, pair_up, within

HOLDS = "holds"
IN_DIRECTION = "holds in direction"
DOES_NOT_HOLD = "does not hold"
INCONCLUSIVE = "inconclusive"
NOT_JUDGED = "not judged"
NOT_MEASURED = "not measured"
DISTURBED = "disturbed"
FEWEST_PROCESSES = 3


@dataclass(frozen=True)
class Judgement:
    experiment: Experiment
    statement: Json
    ours: Estimate | None
    verdict: str
    reason: str = ""  # for any verdict that does not follow from the rule alone
    has_interval: bool = False
    processes: int = 1
    is_across_processes: bool = False  # as against an interval of one process's repetitions

    @property
    def unit(self) -> str:
        if "unmeasured" in self.statement:
            return ""
        is_ratio = self.statement["over"] is not None or self.statement["reduce"] == "spread"
        return "ratio" if is_ratio else units.unit_of(self.statement["measure"])

    @property
    def paper(self) -> str:
        return "" if self.statement["paper"] is None else units.quantity(self.statement["paper"], self.unit)

    @property
    def value(self) -> str:
        return units.quantity(self.ours.value, self.unit) if self.ours else ""

    @property
    def interval(self) -> str:
        if not (self.ours and self.has_interval):
            return ""
        return units.interval(self.ours, self.unit) or f"the same in {self.processes} processes"

    @property
    def rule(self) -> str:
        if self.statement["holds"] is None:
            return ""
        parts = [describe_bounds(self.statement["holds"], self.unit)]
        if direction := self.statement.get("direction"):
            parts.append(f"in direction: {describe_bounds(direction, self.unit)}")
        if given := self.statement.get("given"):
            parts.append(f"given the claim '{given}'")
        return "; ".join(parts)

    @property
    def remarks(self) -> list[str]:
        """What a reader needs beside the verdict."""
        remarks = [self.reason]
        if self.ours and self.statement.get("depends_on_host"):
            remarks.append("it depends on the host")
        if self.ours and self.statement["measure"] == "phase_share":
            remarks.append(f"the whole is {' + '.join(self.experiment.figure['phases'])}")
        if self.ours:
            remarks.append(describe_beside(self.experiment, cases_of(self.experiment, self.statement)))
        return list(filter(None, remarks))


def describe_beside(experiment: Experiment, rows: list[Row]) -> str:
    """The counter that the figure sets beside its times, on each data set of these rows."""
    counter = experiment.figure.get("beside", "")
    values: dict[str, list[float]] = {}
    for row in rows:
        if (value := row.number(counter)) is not None:
            values.setdefault(row.text("dataset"), []).append(value)
    parts = [f"{units.extent(own, units.unit_of(counter))} on {dataset}" for dataset, own in values.items()]
    return f"{counter.replace('_', ' ')}: {', '.join(parts)}" if parts else ""


def describe_bounds(bounds: Bounds, unit: str) -> str:
    low, high = (None if not bound else units.quantity(bound, unit) for bound in bounds)
    if low and high:
        return f"{low} to {high}"
    return f"at least {low}" if low else f"at most {high}" if high else "any"


def why_no_value(experiment: Experiment, statement: Json) -> str:
    rows = cases_of(experiment, statement)
    if experiment.missing > 0:
        return "the run is unfinished"
    sides = [{**statement, "of": statement[side], "over": None} for side in ("of", "over") if statement[side]]
    if not all(cases_of(experiment, side) for side in sides):
        return "this run lacks its cases"
    if len(sides) == 2 and statement["reduce"] != "best":
        pairs = pair_up(experiment, *(cases_of(experiment, side) for side in sides))
        if not all(partners for _, partners in pairs):
            return f"a case of `of` has none of `over` with the same {experiment.x}"
    lacking = [row for row in rows if row["median_s"] is None] or rows
    return next((row.text("note") for row in lacking if row["note"]), "its cases lack that measure")


def across_processes(experiment: Experiment, statement: Json, counts: set[int], pooled: float) -> Estimate | None:
    """Works the whole statement out once for each process, so that a ratio is of cases that ran side by side.

    `counts` are its cases' numbers of processes. Cases with another number cannot be paired, and are varied apart.
    """
    found = [[evaluate(experiment.in_process(index, count), statement) for index in range(count)] for count in counts]
    if not all(each for group in found for each in group):
        return None
    groups = [[each.value for each in group if each] for group in found]
    estimate = estimate_mean(groups, pooled)
    # The interval must not cross a rule's edge with values that the number cannot take.
    is_share = statement["measure"] == "phase_share" and statement["over"] is None
    least = 1.0 if statement["reduce"] == "spread" else 0.0 if min(map(min, groups)) >= 0 else -math.inf
    return Estimate(estimate.value, max(estimate.low, least), min(estimate.high, 1.0 if is_share else math.inf))


def measure_statement(experiment: Experiment, statement: Json) -> Judgement:
    """The verdict is empty if the statement has a value to judge."""
    if "unmeasured" in statement:
        return Judgement(experiment, statement, None, NOT_MEASURED, statement["unmeasured"])
    rows = cases_of(experiment, statement)
    if statement.get("own_gpus") and any((row.number("ranks_a_gpu") or 0) > 1 for row in rows):
        return Judgement(experiment, statement, None, NOT_MEASURED, "its ranks shared a GPU, where each needs its own")
    threads = max((row.number("threads") or 0 for row in rows), default=0)
    if "where" in statement and threads > (cores := experiment.machine.get("cores", threads)):
        return Judgement(experiment, statement, None, NOT_MEASURED, f"its {threads:.0f} threads shared {cores} cores")
    pooled = evaluate(experiment, statement)
    if pooled is None:
        return Judgement(experiment, statement, None, NOT_MEASURED, why_no_value(experiment, statement))
    if any(row.disturbed for row in rows):
        return Judgement(experiment, statement, None, DISTURBED, "other work on the machine spoilt its times")

    timed = [row for row in rows if row["median_s"] is not None]
    counts = set(map(experiment.processes_of, timed))
    processes = min(counts, default=1)
    if processes >= FEWEST_PROCESSES and (ours := across_processes(experiment, statement, counts, pooled.value)):
        return Judgement(
            experiment, statement, ours, "", has_interval=True, processes=processes, is_across_processes=True
        )
    is_sampled = statement["measure"] in (*SPEEDS, "seconds") and all((r.number("repetitions") or 0) > 1 for r in timed)
    has_interval = is_sampled and pooled.low < pooled.high
    return Judgement(experiment, statement, pooled, "", has_interval=has_interval, processes=processes)


def decide(measured: Judgement, verdict_on: Callable[[float], str]) -> Judgement:
    """Gives the verdict that every value of the interval would get, if there is one."""
    assert measured.ours
    low, high = (measured.ours.low, measured.ours.high) if measured.has_interval else (measured.ours.value,) * 2
    edges = [edge for key in ("holds", "direction") for edge in measured.statement.get(key) or [] if edge is not None]
    verdicts = dict.fromkeys(verdict_on(value) for value in sorted([low, high, *(e for e in edges if low < e < high)]))
    if len(verdicts) == 1:
        return replace(measured, verdict=next(iter(verdicts)))
    return replace(
        measured, verdict=INCONCLUSIVE, reason="the interval allows " + " and ".join(f"'{v}'" for v in verdicts)
    )


def subject_to(judged: Judgement, premise: Judgement) -> Judgement:
    """That a curve levels off says nothing unless it rose first, so a claim can do no better than its premise."""
    if premise.verdict in (HOLDS, IN_DIRECTION) or judged.verdict == DOES_NOT_HOLD:
        return judged
    verdict = DOES_NOT_HOLD if premise.verdict == DOES_NOT_HOLD else INCONCLUSIVE
    return replace(judged, verdict=verdict, reason=f"it rests on '{premise.statement['id']}': {premise.verdict}")


def judge_claim(experiment: Experiment, claim: Json) -> Judgement:
    def verdict_on(value: float) -> str:
        if within(value, claim["holds"]):
            return HOLDS
        return IN_DIRECTION if within(value, claim["direction"]) else DOES_NOT_HOLD

    measured = measure_statement(experiment, claim)
    if measured.ours is None:
        return measured
    # The repetitions of one process agree better than processes do, so their interval would not stand a rerun.
    measured = replace(measured, has_interval=measured.is_across_processes)
    if "unjudged" in claim:
        return replace(measured, verdict=NOT_JUDGED, reason=claim["unjudged"])
    if not measured.has_interval:
        alone = verdict_on(measured.ours.value) if measured.ours else ""
        too_few = measured.processes < FEWEST_PROCESSES
        cause = f"fewer than {FEWEST_PROCESSES} processes give no interval" if too_few else "a process lacks its value"
        return replace(measured, verdict=INCONCLUSIVE, reason=f"{cause}; its value alone says '{alone}'")
    judged = decide(measured, verdict_on)
    premise = next((each for each in experiment.record["claims"] if each["id"] == claim.get("given")), None)
    return subject_to(judged, judge_claim(experiment, premise)) if premise else judged


def judge_target(experiment: Experiment, target: Json) -> Judgement:
    measured = measure_statement(experiment, target)
    if measured.ours is None:
        return measured
    return decide(measured, lambda value: "met" if within(value, target["holds"]) else "missed")
