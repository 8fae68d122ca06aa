"""Where a paper's values lie in our figure of the same thing."""

from __future__ import annotations

from dataclasses import dataclass

from .. import units
from ..results import SPEEDS, TIMES, WHOLE_RUN, Experiment, Json, Row
from ..selection import as_stated, comparisons, select


@dataclass(frozen=True)
class Mark:
    """A point would have the paper's value if its y were `factor` times as large."""

    case: str
    phase: str
    factor: float
    text: str
    claim: str


def markable_claims(experiment: Experiment) -> list[Json]:
    claims = experiment.record["claims"]
    return [each for each in claims if each["paper"] is not None and each["of"] and each.get("mark") != "none"]


def phase_sums(experiment: Experiment, measure: str) -> list[list[str]]:
    """The bars that a figure of phases needs besides, for the paper's values of several phases or of the whole."""
    sums = []
    for claim in markable_claims(experiment):
        if claim["reduce"] == "sum" and claim["measure"] == measure and "phase" in claim["of"]:
            sums.append(tuple(claim["of"]["phase"]))
        elif claim["measure"] == "seconds" and measure == "phase_seconds":
            sums.append((WHOLE_RUN,))
    return [list(each) for each in dict.fromkeys(sums)]


def exponent(stated: str, drawn: str) -> int | None:
    """1 if the two measures rise together, -1 if one falls as the other rises, and None if they are unrelated."""
    of_whole_runs = (*SPEEDS, "seconds")
    if stated == drawn:
        return 1
    if (stated, drawn) == ("seconds", "phase_seconds"):
        return 1
    if stated in of_whole_runs and drawn in of_whole_runs:
        return 1 if (stated in TIMES) == (drawn in TIMES) else -1
    return None


def factors_of(experiment: Experiment, claim: Json) -> list[tuple[Row, float]]:
    """Each case that the claim is about, and the factor on its measure that would give the paper's value."""
    if claim["reduce"] == "sum" and "phase" in claim["of"] and claim["over"] is None:
        phases = claim["of"]["phase"]
        summed = experiment.by_phase(experiment.figure["phases"], [phases])
        rows = select(summed, {**claim["of"], "phase": [" + ".join(phases)]})
        return [(row, claim["paper"] / ours.value) for row in rows if (ours := row.measure(claim["measure"]))]
    if claim["reduce"] in ("sum", "spread", "best") or not claim["paper"]:
        return []
    # A ratio of times has the baseline on top. The mark belongs on the other side, unless the claim says otherwise.
    marks_over = claim.get("mark", "over" if claim["measure"] in TIMES else "of") == "over"
    found = comparisons(as_stated(experiment, claim), claim)
    return [
        (bottom, ours.value / claim["paper"]) if bottom and marks_over else (top, claim["paper"] / ours.value)
        for ours, top, bottom in found
        if ours and ours.value > 0
    ]


def find_marks(experiment: Experiment, measure: str, without: list[str], is_speed_up: bool) -> list[Mark]:
    """For a figure that draws this measure, less these phases."""
    marks = []
    for claim in markable_claims(experiment):
        power = exponent(claim["measure"], measure)
        if power is None or claim.get("without", []) != without:
            continue
        power *= -1 if is_speed_up and measure in TIMES else 1
        text = units.quantity(claim["paper"], "ratio" if claim["over"] else units.unit_of(claim["measure"]))
        for row, factor in factors_of(experiment, claim):
            phase = row.text("phase") or (WHOLE_RUN if measure == "phase_seconds" else "")
            marks.append(Mark(row.text("case"), phase, factor**power, text, claim["id"]))
    return marks
