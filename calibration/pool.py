"""Measures how often `compare` is wrong, from a pool of runs that are compared in every pair, and prints table rows."""

from __future__ import annotations

import argparse
import contextlib
import itertools
import json
import os
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from .trials import HERE, PROGRAM, VERDICT_CODES, Json, Scenario, busy_process, cases_of, output_of, write_side

SUITE = Scenario("pool", 0)
PROCESSES = 10  # as docs/tracking.md advises
SINGLES_A_ROUND = 3


@dataclass
class Pool:
    single: list[Path] = field(default_factory=list)  # unchanged, with one process a case
    repeated: list[Path] = field(default_factory=list)  # unchanged
    doubled: dict[Path, str] = field(default_factory=dict)  # with the case that is twice as slow


def fill(program: Path, out: Path, seconds: float) -> Pool:
    """Makes the kinds of run in rounds, so that all meet the same moods of the machine."""
    pool = Pool()
    cases = cases_of(program, SUITE)

    def run(name: str, processes: int, case: str, share: float) -> Path:
        with tempfile.TemporaryDirectory() as scratch:
            side = write_side(Path(scratch) / "side", program, case, share)
            output_of(side, "run", HERE / SUITE.suite, "--processes", processes, "--out", out / name)
        return out / name

    start = time.monotonic()
    for number in itertools.count():
        # Steps of three alternate between seq and omp and between the workloads, and reach all ten cases.
        case = cases[3 * number % len(cases)]
        pool.single += [run(f"single-{number}-{i}", 1, case, 0) for i in range(SINGLES_A_ROUND)]
        pool.repeated.append(run(f"repeated-{number}", PROCESSES, case, 0))
        pool.doubled[run(f"doubled-{number}", PROCESSES, case, 1)] = case
        elapsed = time.monotonic() - start
        print(f"round {number + 1}, {elapsed:.0f} s", file=sys.stderr)
        if elapsed * (number + 2) / (number + 1) > seconds:
            break
    return pool


def table_row(program: Path, title: str, processes: int, pairs: list[tuple[Path, Path]], pool: Pool) -> str:
    """A false alarm is a comparison in which a case that was left alone is called slower."""
    alarms = plain_alarms = disturbed = cases = 0
    planted: Counter[str] = Counter()
    for base, new in pairs:
        command = (program, "compare", base, new, "--format", "json", "--policy", os.devnull)
        rows: list[Json] = json.loads(output_of(*command, codes=VERDICT_CODES))["cases"]
        unchanged = [row for row in rows if row["case"] != pool.doubled.get(new)]
        alarms += any(row["verdict"] == "slower" for row in unchanged)
        plain_alarms += any(row["new_s"] > (1 + SUITE.threshold) * row["base_s"] for row in unchanged)
        disturbed += sum(row["disturbed"] for row in rows)
        cases += len(rows)
        planted.update("disturbed" if row["disturbed"] else row["verdict"] for row in rows if row not in unchanged)
    cells = [
        f"{len(pairs)} {title}, from {len({run for pair in pairs for run in pair})} runs",
        processes,
        alarms,
        ", ".join(f"{count} {verdict}" for verdict, count in planted.most_common()),
        f"{disturbed / max(cases, 1):.0%}",
        plain_alarms,
    ]
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m calibration.pool", description=__doc__)
    parser.add_argument("--seconds", type=float, default=160, help="for making runs; comparing them takes a few more")
    parser.add_argument("--busy", action="store_true", help="keep a core and the memory bus at work meanwhile")
    parser.add_argument("--out", type=Path, help="a new folder in which to keep the runs")
    parser.add_argument("--program", type=Path, default=PROGRAM)
    arguments = parser.parse_args()
    program = arguments.program.resolve()
    if not program.exists():
        parser.error(f"{program} is missing; './run test' builds it")

    with tempfile.TemporaryDirectory() as scratch:
        with busy_process() if arguments.busy else contextlib.nullcontext():
            pool = fill(program, arguments.out or Path(scratch), arguments.seconds)
        print(table_row(program, "unchanged", 1, list(itertools.permutations(pool.single, 2)), pool))
        print(table_row(program, "unchanged", PROCESSES, list(itertools.permutations(pool.repeated, 2)), pool))
        doubled = list(itertools.product(pool.repeated, pool.doubled))
        print(table_row(program, "with one case doubled", PROCESSES, doubled, pool))


if __name__ == "__main__":
    try:
        main()
    except RuntimeError as error:
        sys.exit(f"calibration: {error}")
