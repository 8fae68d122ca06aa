"""Sets the tuned code against other people's, on one backend, input and scope."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from . import units
from .results import NUMERIC_KINDS, Cell, Experiment, Row

BACKEND_LABELS = {"seq": "one core", "omp": "all threads", "cuda": "GPU", "mpi": "MPI"}


@dataclass(frozen=True)
class Lead:
    peer: str
    backend: str
    ratios: list[float]  # the peer's time over the tuned code's, for each input

    @property
    def text(self) -> str:
        extent = units.extent(self.ratios, "ratio", units.HEADLINE_DIGITS + (max(self.ratios) >= 10))  # in tenths
        return f"{extent} {self.peer} ({BACKEND_LABELS[self.backend]})"


def best_times(rows: list[Row], keys: list[str]) -> dict[tuple[Cell, ...], float]:
    best: dict[tuple[Cell, ...], float] = {}
    for row in rows:
        if seconds := row.measure("seconds"):
            key = tuple(row[name] for name in keys)
            best[key] = min(seconds.value, best.get(key, seconds.value))
    return best


def meetings(experiment: Experiment) -> Iterator[tuple[str, str, float]]:
    """Each side gets its best numeric settings. Of our options, such as half precision, the slowest counts."""
    axes = experiment.workload["axes"]
    shared = ["backend", "scope", "dataset", "host_memory", *(axis["name"] for axis in axes if axis["shapes_input"])]
    options = [axis["name"] for axis in axes if axis["kind"] not in NUMERIC_KINDS]
    contests: dict[tuple[Cell, ...], list[Row]] = defaultdict(list)
    for row in experiment.rows:
        contests[tuple(row[key] for key in shared)].append(row)
    for rows in contests.values():
        if any(row.disturbed for row in rows if row.kind in ("tuned", "peer")):
            continue
        if ours := best_times([row for row in rows if row.kind == "tuned"], options):
            for (peer,), seconds in best_times([row for row in rows if row.kind == "peer"], ["variant"]).items():
                yield str(peer), rows[0].text("backend"), seconds / max(ours.values())


def lead_over_fastest_peer(experiments: list[Experiment]) -> Lead | None:
    """The fastest is the one that comes nearest on any input."""
    ratios = defaultdict(list)
    for experiment in experiments:
        for peer, backend, ratio in meetings(experiment):
            ratios[peer, backend].append(ratio)
    leads = [Lead(peer, backend, each) for (peer, backend), each in ratios.items()]
    return min(leads, key=lambda lead: min(lead.ratios), default=None)
