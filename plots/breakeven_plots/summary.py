"""One table for a whole run: a few numbers for each workload, chosen by rule and not by eye."""

from __future__ import annotations

from dataclasses import dataclass

from . import units
from .payoff import Payoff
from .peers import Lead, lead_over_fastest_peer
from .results import Experiment, Json
from .statements import Judgement

COLUMNS = ("Study", "Paper", "Its method today", "Tuned, over best CPU", "Over fastest peer", "Of ceiling", "GPU wins")
NOTHING = "-"


def rounded(value: float, unit: str) -> str:
    return units.quantity(value, unit, units.HEADLINE_DIGITS)


@dataclass(frozen=True)
class SizeSweep:
    """The contests on one growing input."""

    pinned: Payoff
    others: list[Payoff]

    @property
    def shares(self) -> str:
        resident = [each for each in self.others if each.scope == "resident" and each.ceiling_share]
        parts = [rounded(self.pinned.ceiling_share, "share")] if self.pinned.ceiling_share else []
        parts += [f"{rounded(each.ceiling_share or 0, 'share')} resident" for each in resident]
        return ", ".join(parts) or NOTHING

    @property
    def cells(self) -> tuple[str, str, str]:
        lead = rounded(self.pinned.speed_ups[-1][1].value, "ratio")
        return f"{lead} at {self.pinned.counted(-1)}", self.shares, self.pinned.short_answer


@dataclass(frozen=True)
class Summary:
    workload: Json
    claim: Judgement | None
    sweeps: list[SizeSweep]
    lead: Lead | None

    def title_of(self, sweep: SizeSweep) -> list[str]:
        """The workload, and what sets this input apart from its others."""
        apart = [part for part in sweep.pinned.input if any(part not in each.pinned.input for each in self.sweeps)]
        return [self.workload["title"], *apart]

    @property
    def rows(self) -> list[tuple[str, ...]]:
        """Under COLUMNS, one for each input. What is true of the whole workload stands in the first."""
        paper = today = NOTHING
        if claim := self.claim:
            paper = claim.paper or NOTHING
            today = rounded(claim.ours.value, claim.unit) if claim.ours else NOTHING
        peer = self.lead.text if self.lead else NOTHING
        inputs = [(", ".join(self.title_of(sweep)), *sweep.cells) for sweep in self.sweeps]
        rows: list[tuple[str, ...]] = []
        for title, tuned, shares, answer in inputs or [(self.workload["title"], NOTHING, NOTHING, NOTHING)]:
            rows.append((title, paper, today, tuned, peer, shares, answer))
            paper = today = peer = ""
        return rows


def find_size_sweeps(payoffs: list[Payoff]) -> list[SizeSweep]:
    """From the experiment that times a tuned GPU variant end to end at the most sizes."""
    by_size = [each for each in payoffs if each.experiment.x == each.experiment.size_axis]
    pinned = [each for each in by_size if each.setting == "end-to-end, pinned" and each.largest.kind == "tuned"]
    if not pinned:
        return []
    longest = max(pinned, key=lambda each: len(each.speed_ups)).experiment
    rest = [each for each in by_size if each.experiment is longest]
    return [
        SizeSweep(each, [other for other in rest if other.fixed == each.fixed and other is not each])
        for each in pinned
        if each.experiment is longest
    ]


def summarise(workload: Json, experiments: list[Experiment], payoffs: list[Payoff], claims: list[Judgement]) -> Summary:
    claim = next((each for each in claims if each.statement.get("headline")), None)
    return Summary(workload, claim, find_size_sweeps(payoffs), lead_over_fastest_peer(experiments))
