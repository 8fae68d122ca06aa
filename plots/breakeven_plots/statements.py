"""Judges a paper's claims and the project's targets by the rules in their experiment file."""

from __future__ import annotations

import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from . import units
from .results import TIMES, Cell, Estimate, Experiment, Json, Row

NOT_MEASURED = "not measured"
DISTURBED = "disturbed"
Bounds = Sequence[float | None]


@dataclass(frozen=True)
class Judgement:
    experiment: Experiment
    statement: Json
    ours: Estimate | None
    verdict: str

    @property
    def unit(self) -> str:
        if "unmeasured" in self.statement:
            return ""
        is_ratio = self.statement["over"] is not None or self.statement["reduce"] == "spread"
        return "ratio" if is_ratio else units.unit_of(self.statement["measure"])

    @property
    def why_unmeasured(self) -> str:
        """The statement's own reason, or what kept the first of its cases from running."""
        if self.ours or "unmeasured" in self.statement:
            return str(self.statement.get("unmeasured", ""))
        if self.verdict == DISTURBED:
            return "other work on the machine spoilt its times"
        rows = cases_of(self.experiment, self.statement)
        if not rows:
            return "this run has none of its cases"
        return next((row.text("note") for row in rows if row["median_s"] is None), "")

    @property
    def rule(self) -> str:
        if "unmeasured" in self.statement:
            return str(self.statement["unmeasured"])
        direction = self.statement.get("direction")
        holds = describe_bounds(self.statement["holds"], self.unit)
        return f"{holds}; in direction: {describe_bounds(direction, self.unit)}" if direction else holds


def describe_bounds(bounds: Bounds, unit: str) -> str:
    low, high = (None if not bound else units.quantity(bound, unit) for bound in bounds)
    if low and high:
        return f"{low} to {high}"
    return f"at least {low}" if low else f"at most {high}" if high else "any"


def within(value: float, bounds: Bounds | None) -> bool:
    if bounds is None:
        return False
    low, high = bounds
    return (low is None or value >= low) and (high is None or value <= high)


def satisfies(cell: Cell, condition: list[Cell] | Json) -> bool:
    if isinstance(condition, list):
        return cell in condition or (cell is None and any(word in condition for word in ("auto", "all", "same")))
    return isinstance(cell, float) and within(cell, (condition.get("from"), condition.get("to")))


def select(experiment: Experiment, selector: Json) -> list[Row]:
    rows = experiment.rows
    if "series" in selector:
        chosen = [series for series in experiment.record["series"] if series["label"] in selector["series"]]
        rows = [row for series in chosen for row in experiment.rows_of(series)]
    conditions = {key: condition for key, condition in selector.items() if key != "series"}
    return [row for row in rows if all(satisfies(row[key], condition) for key, condition in conditions.items())]


def cases_of(experiment: Experiment, statement: Json) -> list[Row]:
    selectors = [statement[side] for side in ("of", "over") if statement[side] is not None]
    return [
        row
        for selector in selectors
        for row in select(experiment, {key: value for key, value in selector.items() if key != "phase"})
    ]


def pair_up(experiment: Experiment, tops: list[Row], bottoms: list[Row]) -> list[tuple[Row, list[Row]]]:
    """Pairs rows that share the figure's x. If no two do, or one side is a single row apart, pairs all with all."""
    x = experiment.x or ""
    paired = [(top, [bottom for bottom in bottoms if bottom[x] == top[x]]) for top in tops]
    if any(partners for _, partners in paired) and len(bottoms) > 1:
        return paired
    return [(top, [bottom]) for top in tops for bottom in bottoms]


def values_of(experiment: Experiment, statement: Json) -> list[Estimate | None]:
    measure = statement["measure"]
    tops = select(experiment, statement["of"])
    if statement["over"] is None:
        return [row.measure(measure) for row in tops]
    ratios: list[Estimate | None] = []
    best = min if measure in TIMES else max
    for row, partners in pair_up(experiment, tops, select(experiment, statement["over"])):
        top = row.measure(measure)
        bottoms = [value for partner in partners if (value := partner.measure(measure)) and value.low > 0]
        ratios.append(top.over(best(bottoms, key=lambda each: each.value)) if top and bottoms else None)
    return ratios


def combine(values: list[Estimate], how: Callable[[list[float]], float]) -> Estimate:
    return Estimate(how([v.value for v in values]), how([v.low for v in values]), how([v.high for v in values]))


def best_of(experiment: Experiment, selector: Json, measure: str) -> Estimate | None:
    """A training run that gave up has lost the contest, but a case that did not run might have won it."""
    rows = select(experiment, selector)
    values = [value for row in rows if (value := row.measure(measure))]
    if not values or any(row["status"] != "ok" for row in rows):
        return None
    return (min if measure in TIMES else max)(values, key=lambda each: each.value)


def best_against_best(experiment: Experiment, statement: Json) -> Estimate | None:
    top = best_of(experiment, statement["of"], statement["measure"])
    if statement["over"] is None:
        return top
    bottom = best_of(experiment, statement["over"], statement["measure"])
    return top.over(bottom) if top and bottom and bottom.low > 0 else None


def evaluate(experiment: Experiment, statement: Json) -> Estimate | None:
    """None unless every selected case has a value: the worst of some of them would flatter."""
    if statement["measure"].startswith("phase_"):
        experiment = experiment.as_plotted
    if statement["reduce"] == "best":
        return best_against_best(experiment, statement) if experiment.missing == 0 else None
    found = values_of(experiment, statement)
    values = [value for value in found if value is not None]
    if not values or len(values) < len(found) or experiment.missing > 0:
        return None
    if statement["reduce"] == "spread":
        least = combine(values, min)
        if len(values) < 2 or least.low <= 0:
            return None
        spread = combine(values, max).over(least)
        return Estimate(spread.value, max(1.0, spread.low), spread.high)
    reducers: dict[str, Callable[[list[float]], float]] = {
        "min": min,
        "max": max,
        "sum": sum,
        "median": statistics.median,
    }
    return combine(values, reducers[statement["reduce"]])


def judge(experiment: Experiment, statement: Json, verdict_on: Callable[[float], str]) -> Judgement:
    ours = None if "unmeasured" in statement else evaluate(experiment, statement)
    if ours is None:
        return Judgement(experiment, statement, None, NOT_MEASURED)
    if any(row.disturbed for row in cases_of(experiment, statement)):
        return Judgement(experiment, statement, None, DISTURBED)
    return Judgement(experiment, statement, ours, verdict_on(ours.value))


def judge_claim(experiment: Experiment, claim: Json) -> Judgement:
    def verdict_on(value: float) -> str:
        if within(value, claim["holds"]):
            return "holds"
        return "holds in direction" if within(value, claim["direction"]) else "does not hold"

    return judge(experiment, claim, verdict_on)


def judge_target(experiment: Experiment, target: Json) -> Judgement:
    return judge(experiment, target, lambda value: "met" if within(value, target["holds"]) else "missed")
