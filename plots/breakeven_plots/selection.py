"""Reduces the cases that a claim or a target selects to one number."""

from __future__ import annotations

import statistics
from collections.abc import Callable, Sequence

from .results import INPUT_SIZE, TIMES, Cell, Estimate, Experiment, Json, Row

Bounds = Sequence[float | None]
WORDS_OF_NUMERIC_AXES = ("auto", "all", "same", "gpus", "process")  # these leave their cell empty


def within(value: float, bounds: Bounds | None) -> bool:
    if bounds is None:
        return False
    low, high = bounds
    return (low is None or value >= low) and (high is None or value <= high)


def satisfies(cell: Cell, condition: list[Cell] | Json, cache_bytes: float | None) -> bool:
    if isinstance(condition, list):
        return cell in condition or (cell is None and any(word in condition for word in WORDS_OF_NUMERIC_AXES))
    if not isinstance(cell, float) or not within(cell, (condition.get("from"), condition.get("to"))):
        return False
    in_caches = condition.get("from_caches"), condition.get("to_caches")
    return in_caches == (None, None) or bool(cache_bytes and within(cell / cache_bytes, in_caches))


def select(experiment: Experiment, selector: Json) -> list[Row]:
    """A case that did not run has no size. It might have been among those of the size asked for, so it is selected."""
    rows, cache_bytes = experiment.rows, experiment.machine.get("last_level_cache_bytes")
    if "series" in selector:
        chosen = [series for series in experiment.record["series"] if series["label"] in selector["series"]]
        rows = [row for series in chosen for row in experiment.rows_of(series)]
    for key, condition in selector.items():
        if key != "series":
            is_size = key == INPUT_SIZE
            rows = [r for r in rows if (is_size and r[key] is None) or satisfies(r[key], condition, cache_bytes)]
    return rows


def cases_of(experiment: Experiment, statement: Json) -> list[Row]:
    selectors = [statement[side] for side in ("of", "over") if statement[side] is not None]
    return [
        row
        for selector in selectors
        for row in select(experiment, {key: value for key, value in selector.items() if key != "phase"})
    ]


def as_stated(experiment: Experiment, statement: Json) -> Experiment:
    """With the rows and the times that the statement speaks of."""
    if statement["measure"].startswith("phase_"):
        return experiment.by_phase(experiment.figure["phases"])
    return experiment.without(statement.get("without", []))


def pair_up(experiment: Experiment, tops: list[Row], bottoms: list[Row]) -> list[tuple[Row, list[Row]]]:
    """Pairs rows that share the figure's x. If no two do, or one side is a single row apart, pairs all with all."""
    x = experiment.x or ""
    paired = [(top, [bottom for bottom in bottoms if bottom[x] == top[x]]) for top in tops]
    if any(partners for _, partners in paired) and len(bottoms) > 1:
        return paired
    return [(top, [bottom]) for top in tops for bottom in bottoms]


def best_of(rows: list[Row], measure: str) -> tuple[Estimate, Row] | None:
    values = [(value, row) for row in rows if (value := row.measure(measure))]
    return (min if measure in TIMES else max)(values, key=lambda each: each[0].value, default=None)


def comparisons(experiment: Experiment, statement: Json) -> list[tuple[Estimate | None, Row, Row | None]]:
    """Each value that is to be reduced, with the case of `of` and the case of `over` that it comes from."""
    measure = statement["measure"]
    tops = select(experiment, statement["of"])
    if statement["over"] is None:
        return [(row.measure(measure), row, None) for row in tops]
    found: list[tuple[Estimate | None, Row, Row | None]] = []
    for row, partners in pair_up(experiment, tops, select(experiment, statement["over"])):
        top, best = row.measure(measure), best_of(partners, measure)
        found.append((top.over(best[0]), row, best[1]) if top and best and best[0].low > 0 else (None, row, None))
    return found


def combine(values: list[Estimate], how: Callable[[list[float]], float]) -> Estimate:
    return Estimate(how([v.value for v in values]), how([v.low for v in values]), how([v.high for v in values]))


def best_selected(experiment: Experiment, selector: Json, measure: str) -> Estimate | None:
    """A training run that gave up has lost the contest, but a case that did not run might have won it."""
    rows = select(experiment, selector)
    best = best_of(rows, measure)
    return best[0] if best and all(row["status"] == "ok" for row in rows) else None


def best_against_best(experiment: Experiment, statement: Json) -> Estimate | None:
    top = best_selected(experiment, statement["of"], statement["measure"])
    if statement["over"] is None:
        return top
    bottom = best_selected(experiment, statement["over"], statement["measure"])
    return top.over(bottom) if top and bottom and bottom.low > 0 else None


def evaluate(experiment: Experiment, statement: Json) -> Estimate | None:
    """None unless every selected case has a value: the worst of some of them would flatter."""
    if experiment.missing > 0:
        return None
    experiment = as_stated(experiment, statement)
    if statement["reduce"] == "best":
        return best_against_best(experiment, statement)
    found = comparisons(experiment, statement)
    values = [value for value, _, _ in found if value is not None]
    if not values or len(values) < len(found):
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
