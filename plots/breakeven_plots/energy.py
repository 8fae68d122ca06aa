"""Sets the GPU's joules for the paper's method beside those for the tuned code."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from . import units
from .peers import input_of
from .results import Cell, Experiment, Row

JOULES = "gpu_joules"


@dataclass(frozen=True)
class EnergyUse:
    """On one input and in one scope. Each side has the least of its cases, or None if it has none."""

    experiment: Experiment
    input: str
    scope: str
    unit: str
    paper: float | None
    tuned: float | None

    @property
    def cells(self) -> tuple[str, ...]:
        joules = ("" if each is None else f"{units.digits(each)} {self.unit}" for each in (self.paper, self.tuned))
        ratio = units.quantity(self.paper / self.tuned, "ratio") if self.paper and self.tuned else ""
        return self.input, self.scope, *joules, ratio


def energy_uses(experiment: Experiment) -> list[EnergyUse]:
    """If any of the experiment's inputs has both sides, the others are left out."""
    settings = ["host_memory", *(axis["name"] for axis in experiment.workload["axes"] if axis["shapes_input"])]
    varying = [key for key in settings if len({row[key] for row in experiment.rows} - {None}) > 1]
    # Where an input's size is not in bytes, as in training, the column of bytes counts those that were moved.
    has_bytes = experiment.axis_kind(experiment.size_axis or "") == "bytes"
    contests: dict[tuple[Cell, ...], list[Row]] = defaultdict(list)
    for row in experiment.planned_rows:
        if row.number(JOULES) and row.kind in ("paper", "tuned") and not row.disturbed:
            contests[tuple(row[key] for key in ("scope", "dataset", *settings))].append(row)

    def least(rows: list[Row], kind: str) -> float | None:
        gigabytes = [(row, (row.number("bytes") or 0) / 1e9 if has_bytes else 1) for row in rows if row.kind == kind]
        return min(((row.number(JOULES) or 0) / size for row, size in gigabytes if size), default=None)

    uses = []
    for rows in contests.values():
        place = (
            input_of(max(rows, key=lambda row: row.number("bytes") or 0), experiment, varying),
            rows[0].text("scope"),
        )
        unit = "J/GB" if has_bytes else "J a run"
        uses.append(EnergyUse(experiment, *place, unit, least(rows, "paper"), least(rows, "tuned")))
    return [use for use in uses if use.paper and use.tuned] or uses
