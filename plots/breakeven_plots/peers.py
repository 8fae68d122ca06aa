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


@dataclass(frozen=True)
class Meeting:
    """One peer against the tuned code, on one input."""

    experiment: Experiment
    peer: str
    backend: str
    scope: str
    input: str
    ratio: float  # the peer's time over the tuned code's

    @property
    def title(self) -> str:
        return f"{self.peer} ({BACKEND_LABELS[self.backend]})"

    @property
    def outcome(self) -> str:
        shown = units.quantity(self.ratio, "ratio")
        return f"{shown}: the peer wins" if self.ratio < 1 and shown != "1x" else shown


def best_times(rows: list[Row], keys: list[str]) -> dict[tuple[Cell, ...], float]:
    best: dict[tuple[Cell, ...], float] = {}
    for row in rows:
        if seconds := row.measure("seconds"):
            key = tuple(row[name] for name in keys)
            best[key] = min(seconds.value, best.get(key, seconds.value))
    return best


def input_of(row: Row, experiment: Experiment, varying: list[str]) -> str:
    # Where an input's size is not in bytes, as in training, this column counts the bytes that were moved.
    axis = experiment.size_axis
    size = row.number("bytes") if axis and experiment.axis_kind(axis) == "bytes" else None
    varying = [key for key in varying if not size or key != axis]
    settings = [
        f"{key} {units.setting(row[key], experiment.axis_kind(key))}" for key in varying if row[key] is not None
    ]
    return ", ".join([row.text("dataset"), *([units.size(size)] if size else []), *settings])


def meetings(experiment: Experiment) -> Iterator[Meeting]:
    """Each side gets its best numeric settings. Of our options, such as half precision, the slowest counts."""
    axes = experiment.workload["axes"]
    options = [axis["name"] for axis in axes if axis["kind"] not in NUMERIC_KINDS]
    # An option that the peers were run with in several ways, such as the score, changes the job.
    jobs = [key for key in options if len({row[key] for row in experiment.rows if row.kind == "peer"} - {None}) > 1]
    settings = list(dict.fromkeys(["host_memory", *(axis["name"] for axis in axes if axis["shapes_input"]), *jobs]))
    shared = ["backend", "scope", "dataset", *settings]
    varying = [key for key in settings if len({row[key] for row in experiment.rows} - {None}) > 1]
    contests: dict[tuple[Cell, ...], list[Row]] = defaultdict(list)
    for row in experiment.rows:
        contests[tuple(row[key] for key in shared)].append(row)
    for rows in contests.values():
        if any(row.disturbed for row in rows if row.kind in ("tuned", "peer")):
            continue
        if ours := best_times([row for row in rows if row.kind == "tuned"], options):
            timed = next(row for row in rows if row.kind == "tuned" and row.measure("seconds"))
            place = timed.text("backend"), timed.text("scope"), input_of(timed, experiment, varying)
            for (peer,), seconds in best_times([row for row in rows if row.kind == "peer"], ["variant"]).items():
                yield Meeting(experiment, str(peer), *place, seconds / max(ours.values()))


def lead_over_fastest_peer(experiments: list[Experiment]) -> Lead | None:
    """The fastest is the one that comes nearest on any input."""
    ratios = defaultdict(list)
    for experiment in experiments:
        for meeting in meetings(experiment):
            ratios[meeting.peer, meeting.backend].append(meeting.ratio)
    leads = [Lead(peer, backend, each) for (peer, backend), each in ratios.items()]
    return min(leads, key=lambda lead: min(lead.ratios), default=None)
