"""Whether the GPU pays: the best GPU variant against the best CPU variant, on one input and in one scope."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from . import units
from .break_even import BreakEven, find_break_even
from .results import Cell, Estimate, Experiment, Row

SCOPE_ORDER = ("end-to-end", "files", "cold", "command", "resident")


@dataclass(frozen=True)
class Payoff:
    experiment: Experiment
    scope: str
    host_memory: str
    input: list[str]  # its data set and its other sizes, in words
    speed_ups: list[tuple[float, Estimate]]  # by rising x
    break_even: BreakEven
    largest: Row  # the best GPU case at the last x
    disturbed: int  # how many values of x were left out, because other work disturbed one of their cases

    @property
    def fixed(self) -> str:
        return ", ".join(self.input)

    @property
    def setting(self) -> str:
        return f"{self.scope}, {self.host_memory}" if self.host_memory else self.scope

    @property
    def wins(self) -> list[bool]:
        return self.break_even.leads

    def size(self, index: int) -> str:
        return units.setting(self.speed_ups[index][0], self.experiment.axis_kind(self.experiment.x or ""))

    @property
    def answer(self) -> str:
        found, wins = self.break_even, self.wins
        tried = self.named(f"{self.size(0)} to {self.size(-1)}" if len(wins) > 1 else self.size(0))
        if found.kind == "never":
            is_ahead = any(speed_up.value > 1 for _, speed_up in self.speed_ups)
            text = f"{'not clearly' if is_ahead else 'no'}, for {tried}"
        elif found.kind == "sometimes":
            text = f"only for {self.named(', '.join(self.size(i) for i, won in enumerate(wins) if won))}"
        elif found.kind == "from":
            text = f"yes, from {self.named(self.size(found.first))} (not yet at {self.size(found.first - 1)})"
        elif unclear := [self.size(i) for i, won in enumerate(wins) if not won]:
            text = f"yes, from {self.named(self.size(0))} (not clearly at {', '.join(unclear)})"
        else:
            text = f"yes, for {tried}"
        return text + self.omission

    @property
    def short_answer(self) -> str:
        found = self.break_even
        if found.kind == "never":
            text = "never"
        elif found.kind != "sometimes":
            text = f"from {self.counted(found.first)}" + (" or less" if found.kind == "always" else "")
        elif found.first == found.last:
            text = f"only at {self.counted(found.first)}"
        else:
            start = "only" if all(self.wins[found.first : found.last + 1]) else "at times, from"
            text = f"{start} {self.size(found.first)} to {self.counted(found.last)}"
        return text + self.omission

    @property
    def omission(self) -> str:
        return f"; {self.disturbed} disturbed and left out" if self.disturbed else ""

    def counted(self, index: int) -> str:
        """A count needs its noun, where bytes have their unit."""
        is_count = self.experiment.axis_kind(self.experiment.x or "") == "count"
        return self.named(self.size(index)) if is_count else self.size(index)

    def named(self, sizes: str) -> str:
        x = self.experiment.x or ""
        return f"{sizes} {x}" if self.experiment.axis_kind(x) == "count" else f"a {x} of {sizes}"

    @property
    def extent(self) -> str:
        return units.extent([speed_up.value for _, speed_up in self.speed_ups], "ratio")

    @property
    def ceiling_share(self) -> float | None:
        return self.largest.number("ceiling_share")


def best_by_x(rows: list[Row], x: str) -> dict[float, tuple[Estimate, Row]]:
    best: dict[float, tuple[Estimate, Row]] = {}
    for row in rows:
        size, seconds = row.number(x), row.measure("seconds")
        if size is not None and seconds and (size not in best or seconds.value < best[size][0].value):
            best[size] = seconds, row
    return best


def describe_input(experiment: Experiment, row: Row) -> list[str]:
    parts = [] if row["dataset"] == "generated" else [row.text("dataset")]
    for axis in experiment.workload["axes"]:
        name = axis["name"]
        if not axis["shapes_input"] or name == experiment.x or row[name] is None:
            continue
        if axis["kind"] == "bytes" or len({other[name] for other in experiment.rows}) > 1:
            parts.append(f"{name} {units.setting(row[name], axis['kind'])}")
    return parts


def find_payoffs(experiment: Experiment) -> list[Payoff]:
    x = experiment.x
    if x is None or not experiment.record["figure"]["breakeven"]:
        return []
    input_keys = ["dataset", *(a["name"] for a in experiment.workload["axes"] if a["shapes_input"] and a["name"] != x)]
    contests: dict[tuple[Cell, ...], list[Row]] = defaultdict(list)
    for row in experiment.rows:
        if row.kind != "partial":
            contests[tuple(row[key] for key in ("scope", *input_keys))].append(row)

    payoffs = []
    for rows in contests.values():
        on_cpu = [row for row in rows if row["backend"] in ("seq", "omp")]
        cpu = best_by_x(on_cpu, x)
        on_gpu = [row for row in rows if row["backend"] == "cuda"]
        for memory in sorted({row.text("host_memory") for row in on_gpu}, reverse=True):
            rivals = [row for row in on_gpu if row.text("host_memory") == memory]
            gpu = best_by_x(rivals, x)
            sizes = sorted(cpu.keys() & gpu.keys())
            # A disturbed case might have been the best of its side, so the others cannot stand in for it.
            disturbed = {row.number(x) for row in (*on_cpu, *rivals) if row.disturbed}
            races = {size: (cpu[size][0], gpu[size][0]) for size in sizes if size not in disturbed}
            if races:
                payoffs.append(
                    Payoff(
                        experiment,
                        rows[0].text("scope"),
                        memory,
                        describe_input(experiment, rows[0]),
                        speed_ups=[(size, on_host.over(on_device)) for size, (on_host, on_device) in races.items()],
                        break_even=find_break_even(list(races.values())),
                        largest=gpu[max(races)][1],
                        disturbed=len(sizes) - len(races),
                    )
                )
    return sorted(payoffs, key=lambda payoff: SCOPE_ORDER.index(payoff.scope))


def headline(payoffs: list[Payoff], obstacle: str) -> str:
    """Judged end to end with pinned memory where that was measured. `obstacle` is why there may be no payoffs."""
    if not payoffs and obstacle:
        return f"Whether the GPU pays was not measured: {obstacle}."
    if not payoffs:
        return "From what size the GPU pays was not measured: no experiment here sets it against the CPU over a range."
    pinned = [payoff for payoff in payoffs if payoff.host_memory == "pinned"]
    judged = pinned or [payoff for payoff in payoffs if payoff.setting == payoffs[0].setting]
    wins = [won for payoff in judged for won in payoff.wins]
    word = "Yes" if all(wins) else "Sometimes" if any(wins) else "No"
    where = "With the copies from and to pinned memory" if pinned else f"In the scope {judged[0].setting}"
    speed_ups = [speed_up.value for payoff in judged for _, speed_up in payoff.speed_ups]
    return f"{word}. {where}, it runs at {units.extent(speed_ups, 'ratio')} the speed of the best CPU variant."
