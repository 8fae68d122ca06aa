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
    nearest: Experiment  # where the peer comes nearest, which tells at what job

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


def nearest_to_default(rows: list[Row], options: list[str]) -> list[Row]:
    """A case's id names only the options that are not the default."""
    changes = [sum(f":{key}=" in row.text("case") for key in options) for row in rows]
    fewest = min(changes, default=0)
    return [row for row, count in zip(rows, changes, strict=True) if count == fewest]


def meetings(experiment: Experiment) -> Iterator[Meeting]:
    """Each side gets its best numeric settings. Of our options, such as the precision, the default counts, or else the
    slowest."""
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
        if ours := best_times(nearest_to_default([row for row in rows if row.kind == "tuned"], options), options):
            timed = next(row for row in rows if row.kind == "tuned" and row.measure("seconds"))
            place = timed.text("backend"), timed.text("scope"), input_of(timed, experiment, varying)
            for (peer,), seconds in best_times([row for row in rows if row.kind == "peer"], ["variant"]).items():
                yield Meeting(experiment, str(peer), *place, seconds / max(ours.values()))


def lead_over_fastest_peer(experiments: list[Experiment]) -> Lead | None:
    """On the inputs of the peer that comes nearest, over whichever peer is the fastest on each."""
    met = [meeting for experiment in experiments for meeting in meetings(experiment)]
    if not met:
        return None
    nearest = min(met, key=lambda meeting: meeting.ratio)
    by_contest: dict[tuple[object, ...], list[Meeting]] = defaultdict(list)
    for meeting in met:
        by_contest[id(meeting.experiment), meeting.backend, meeting.scope, meeting.input].append(meeting)
    its_own = [contest for contest in by_contest.values() if any(each.title == nearest.title for each in contest)]
    fastest = [min(contest, key=lambda meeting: meeting.ratio) for contest in its_own]
    names = " or ".join(dict.fromkeys(meeting.peer for meeting in (nearest, *fastest)))
    return Lead(names, nearest.backend, [meeting.ratio for meeting in fastest], nearest.experiment)
