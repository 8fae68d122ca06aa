"""The README's two tables, from each workload's headline claim and its experiment `WORKLOAD-headline`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from . import units
from .break_even import find_break_even
from .results import Estimate, Experiment, Row, Run, line_up
from .selection import best_of
from .statements import Judgement, judge_claim

PAYOFF_COLUMNS = ("Workload", "The paper's speed-up", "Its method today", "Our tuned code on")
PAYOFF_COLUMNS_BY_SCOPE = {"command": "Does the GPU pay for the command?", "end-to-end": "And in a warm process?"}
RIVAL_COLUMNS = ("Command", "Input", "Our time, on the CPU", "The fastest other tool", "Its time", "Our speed-up")
NOT_MEASURED = "not measured"


@dataclass(frozen=True)
class Race:
    """Our fastest CPU code against the GPU, or against another tool, on one input and in one scope."""

    scope: str
    dataset: str
    size: float
    cpu: Estimate
    other: Estimate
    other_name: str

    @property
    def is_repeated(self) -> bool:
        return "*" in self.dataset

    @property
    def ratio(self) -> float:
        """The other side's speed over the CPU's."""
        return self.cpu.value / self.other.value


@dataclass(frozen=True)
class Headline:
    """What one run says of one workload."""

    name: str
    title: str
    has_paper: bool
    claim: Judgement | None
    input: str
    on_gpu: list[Race]
    with_peers: list[Race]


def is_headline(experiment: Experiment) -> bool:
    return experiment.name == f"{experiment.record['workload']}-headline"


def name_of(experiment: Experiment, row: Row) -> str:
    labels = (series["label"] for series in experiment.record["series"] if row.text("case") in series["cases"])
    name = next(filter(None, labels), row.text("variant"))
    return f"{name}, on one thread" if row["backend"] == "seq" else name


def race(experiment: Experiment, ours: list[Row], others: list[Row]) -> Race | None:
    cpu, other = best_of(ours, "seconds"), best_of(others, "seconds")
    if not (cpu and other) or any(row.disturbed for row in (*ours, *others)):
        return None
    row = cpu[1]
    size = row.number("bytes") or 0
    return Race(row.text("scope"), row.text("dataset"), size, cpu[0], other[0], name_of(experiment, other[1]))


def races_of(experiment: Experiment) -> tuple[list[Race], list[Race]]:
    """Against the GPU, and against the peers."""
    contests: dict[tuple[str, str], list[Row]] = {}
    for row in experiment.planned_rows:
        contests.setdefault((row.text("scope"), row.text("dataset")), []).append(row)
    on_gpu, with_peers = [], []
    for rows in contests.values():
        tuned = [row for row in rows if row.kind == "tuned"]
        cpu = [row for row in tuned if row["backend"] != "cuda"]
        on_gpu.append(race(experiment, cpu, [row for row in tuned if row["backend"] == "cuda"]))
        with_peers.append(race(experiment, cpu, [row for row in rows if row.kind == "peer"]))
    return list(filter(None, on_gpu)), list(filter(None, with_peers))


def input_of(experiment: Experiment) -> str:
    """With the size that the command reads, since a small input mostly measures how long a command takes to start."""
    commands = (row for row in experiment.rows if row["scope"] == "command" and "*" not in row.text("dataset"))
    size = next(filter(None, (row.number("bytes") for row in commands)), None)
    return f"{experiment.record['title']}, {units.rough_size(size)}" if size else str(experiment.record["title"])


def headlines_of(run: Run) -> list[Headline]:
    found = []
    for experiment in filter(is_headline, run.experiments):
        workload = experiment.workload
        claims = (
            judge_claim(each, claim)
            for each in run.experiments
            if each.workload is workload
            for claim in each.record["claims"]
            if claim.get("headline")
        )
        about = workload["name"], workload["title"], bool(workload["study"])
        found.append(Headline(*about, next(claims, None), input_of(experiment), *races_of(experiment)))
    return found


def ratio_range(ratios: list[float]) -> str:
    return units.extent(ratios, "ratio", units.HEADLINE_DIGITS)


def answer(races: list[Race]) -> str:
    """For one input on each machine."""
    pays = [find_break_even([(each.cpu, each.other)]).leads[0] for each in races]
    is_ahead = any(each.ratio > 1 for each in races)
    word = "yes" if all(pays) else "only on one machine" if any(pays) else "not clearly" if is_ahead else "no"
    text = f"{word} ({ratio_range([each.ratio for each in races])})"
    return f"repeated to {units.rough_size(races[0].size)}: {text}" if races[0].is_repeated else text


def payoff_row(by_run: list[Headline]) -> tuple[str, ...]:
    first = by_run[0]
    today = [each.claim.ours.value for each in by_run if each.claim and each.claim.ours]
    cells = [first.title, first.claim.paper if first.claim else "" if first.has_paper else "no paper"]
    cells += [ratio_range(today) if today else NOT_MEASURED if first.has_paper else "", first.input]
    for scope in PAYOFF_COLUMNS_BY_SCOPE:
        races = [[race for race in each.on_gpu if race.scope == scope] for each in by_run]
        answers = [answer(list(filter(None, row))) for row in line_up(races, lambda race: race.dataset)]
        cells.append("; ".join(answers) or NOT_MEASURED)
    return tuple(cells)


def rival_row(by_run: list[Headline]) -> tuple[str, ...] | None:
    """On the first input that has a peer, which is the one that does not repeat."""
    races = [each.with_peers[0] for each in by_run if each.with_peers]
    if not races:
        return None
    repeats = f", repeated to {units.rough_size(races[0].size)}" if races[0].is_repeated else ""
    return (
        by_run[0].name,
        by_run[0].input + repeats,
        units.extent([each.cpu.value for each in races], "s", units.HEADLINE_DIGITS),
        " or ".join(dict.fromkeys(each.other_name for each in races)),
        units.extent([each.other.value for each in races], "s", units.HEADLINE_DIGITS),
        ratio_range([1 / each.ratio for each in races]),
    )


def headline_tables(runs: Sequence[Run]) -> list[list[tuple[str, ...]]]:
    """Each table starts with its header. Where runs differ, a cell gives their range. Empty without headlines."""
    workloads = [list(filter(None, row)) for row in line_up(list(map(headlines_of, runs)), lambda each: each.name)]
    tables = [
        [(*PAYOFF_COLUMNS, *PAYOFF_COLUMNS_BY_SCOPE.values()), *map(payoff_row, workloads)],
        [RIVAL_COLUMNS, *filter(None, map(rival_row, workloads))],
    ]
    return [table for table in tables if len(table) > 1]
