"""Where the GPU wins. This is the rule of harness/stats/break_even.cpp, for a report that is drawn without the program.

tests/advise/break_even_examples.csv holds both to the same answers.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from .results import Estimate

LEAST_LEAD = 1.05


@dataclass(frozen=True)
class BreakEven:
    """`first` and `last` are places among the sizes. For "from", the GPU leads at `first` and at every larger size."""

    kind: Literal["never", "from", "always", "sometimes"]
    first: int = 0
    last: int = 0


def gpu_leads(speed_up: Estimate) -> bool:
    """A lead counts if the intervals are apart, and it is larger than one process tends to differ from the next."""
    return speed_up.low > 1 and speed_up.value > LEAST_LEAD


def find_break_even(speed_ups: list[Estimate]) -> BreakEven:
    """Takes the GPU's speed-up at one size or more, by ascending size."""
    leads = [place for place, speed_up in enumerate(speed_ups) if gpu_leads(speed_up)]
    largest = len(speed_ups) - 1
    if not leads:
        return BreakEven("never")
    if leads[-1] != largest:
        return BreakEven("sometimes", leads[0], leads[-1])
    if leads[0] == 0 and all(speed_up.value > 1 for speed_up in speed_ups):
        return BreakEven("always", 0, largest)
    last_without_lead = max(place for place in range(largest) if place not in leads)
    return BreakEven("from", last_without_lead + 1, largest)
