"""Asks the program where the GPU wins. The rule is in harness/stats/break_even.cpp, which `advise` uses too."""

from __future__ import annotations

import json
import os
import subprocess
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Literal

from .results import Estimate, ResultError

# The program names itself when it starts Python. `publish` is started by hand, in a checkout.
BUILT_PROGRAM = Path(__file__).resolve().parents[2] / "build/breakeven"


@dataclass(frozen=True)
class BreakEven:
    """`first` and `last` are places among the sizes. For "from", the GPU leads at `first` and at every larger size."""

    kind: Literal["never", "from", "always", "sometimes"]
    first: int
    last: int
    leads: list[bool]  # for each size, whether the GPU is clearly the faster


def find_break_even(races: list[tuple[Estimate, Estimate]]) -> BreakEven:
    """Takes the CPU's and the GPU's seconds at one size or more, by ascending size."""
    program = os.environ.get("BREAKEVEN_EXECUTABLE", BUILT_PROGRAM)
    question = json.dumps([{"cpu": astuple(cpu), "gpu": astuple(gpu)} for cpu, gpu in races])
    ended = subprocess.run([program, "break-even", question], capture_output=True, text=True, check=False)
    if ended.returncode != 0:
        raise ResultError(f"the program did not say where the GPU wins: {ended.stderr.strip()}")
    answer = json.loads(ended.stdout)
    kind, low, high = answer["kind"], int(answer["low"]), int(answer["high"])
    return BreakEven(
        kind, high if kind == "from" else low, high if kind == "sometimes" else len(races) - 1, answer["leads"]
    )
