"""Measures the error rates of `ab` and `history`, and prints them as JSON. With the same --out, it resumes."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path

from .replay import replay
from .tally import COMPARE_PY, tally
from .trials import PROGRAM, SCENARIOS, finished_trials, run_scenario


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m calibration", description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="the folder for every trial's results")
    parser.add_argument("--only", action="append", choices=[each.name for each in SCENARIOS], help="repeatable")
    parser.add_argument("--runs", type=int, help="trials for each scenario; 0 only counts those that are there")
    parser.add_argument("--no-tally", action="store_true", help="only measure, which needs no compare.py")
    parser.add_argument("--program", type=Path, default=PROGRAM)
    arguments = parser.parse_args()
    program, out = arguments.program.resolve(), arguments.out.resolve()
    if not program.exists():
        parser.error(f"{program} is missing; './run test' builds it")
    if not arguments.no_tally and not COMPARE_PY.exists():
        parser.error(f"{COMPARE_PY} is missing; install libbenchmark-tools, or set COMPARE_PY")

    chosen = [each for each in SCENARIOS if not arguments.only or each.name in arguments.only]
    for scenario in chosen:
        run_scenario(program, scenario, scenario.runs if arguments.runs is None else arguments.runs, out)
    if arguments.no_tally:
        return 0

    rates = {}
    for scenario in chosen:
        if not (folders := finished_trials(out, scenario.name)):
            continue
        rates[scenario.name] = tally(program, scenario, folders)
        if scenario.share == 0 and not scenario.adapter:
            rates[scenario.name]["history with an anchor"] = replay(program, folders)
            rates[scenario.name]["history of plain times"] = replay(program, [folder / "new" for folder in folders])
    print(json.dumps(rates, indent=1))
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except RuntimeError as error:
        sys.exit(f"calibration: {error}")
