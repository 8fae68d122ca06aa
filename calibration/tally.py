"""Counts the gate's verdicts, and those of two simpler rules on the same samples."""

from __future__ import annotations

import json
import math
import os
import statistics
import sys
import tempfile
from collections import Counter
from pathlib import Path

from .trials import Json, Scenario, output_of

COMPARE_PY = Path(os.environ.get("COMPARE_PY", "/usr/share/benchmark/compare.py"))
COMPARE_PY_ALPHA = 0.05  # its default


def rival_alarms(program: Path, folder: Path, threshold: float) -> dict[str, set[str]]:
    """The cases that each rule calls slower. compare.py only prints, so its significant rises are taken as alarms."""
    with tempfile.TemporaryDirectory() as scratch:
        base, new, dump = (Path(scratch) / f"{name}.json" for name in ("base", "new", "dump"))
        for side in (base, new):
            side.write_text(output_of(program, "export", folder / side.stem, "--format", "gbench"))
        output_of(sys.executable, COMPARE_PY, "--dump_to_json", dump, "benchmarks", base, new)
        rows = json.loads(dump.read_text())
    rises = {
        row["name"].removesuffix("_median"): row["measurements"][0]["time"]
        for row in rows
        if row["aggregate_name"] == "median"
    }
    significant = {row["name"] for row in rows if row["utest"].get("time_pvalue", 1) < COMPARE_PY_ALPHA}
    alarms = {
        "threshold": {case for case, rise in rises.items() if rise > threshold},
        "compare.py": {case for case in significant if rises[case] > 0},
    }
    hyperfines = folder / "hyperfine.json"
    return alarms | (hyperfine_alarms(hyperfines, threshold) if hyperfines.exists() else {})


def hyperfine_alarms(file: Path, threshold: float) -> dict[str, set[str]]:
    """hyperfine only prints a ratio of means and its standard deviation, which can be read in two ways."""
    base, new = json.loads(file.read_text())["results"]
    ratio = new["mean"] / base["mean"]
    deviation = ratio * math.hypot(base["stddev"] / base["mean"], new["stddev"] / new["mean"])
    rules = {"hyperfine's deviation": ratio - deviation > 1, "hyperfine's threshold": ratio > 1 + threshold}
    return {rule: {"command"} if is_raised else set() for rule, is_raised in rules.items()}


def tally(program: Path, scenario: Scenario, folders: list[Path]) -> Json:
    """A false alarm is a trial in which a case that was left alone is called slower."""
    trials = [json.loads((folder / "trial.json").read_text()) for folder in folders]
    false_alarms: Counter[str] = Counter()
    caught: Counter[str] = Counter()
    planted_verdicts: Counter[str] = Counter()
    planted_ratios = []
    for folder, trial in zip(folders, trials, strict=True):
        alarms = {"breakeven": {row["case"] for row in trial["cases"] if row["verdict"] == "slower"}}
        for rule, cases in (alarms | rival_alarms(program, folder, scenario.threshold)).items():
            false_alarms[rule] += bool(cases - {trial["planted"]})
            caught[rule] += trial["planted"] in cases
        for row in trial["cases"]:
            if row["case"] == trial["planted"]:
                planted_verdicts[row["verdict"]] += 1
                planted_ratios.append(row["ratio"])
    counts = {
        "machine": sorted({trial["machine"] for trial in trials}),
        "runs": len(trials),
        "median seconds": round(statistics.median(trial["seconds"] for trial in trials), 1),
        "most seconds": round(max(trial["seconds"] for trial in trials), 1),
        "exit 0 within a minute": sum(trial["exit_code"] == 0 and trial["seconds"] <= 60 for trial in trials),
        "exit codes": Counter(trial["exit_code"] for trial in trials),
        "false alarms": false_alarms,
    }
    if not planted_ratios:
        return counts
    ratio = round(statistics.median(planted_ratios), 3)
    return counts | {"caught": caught, "verdicts on the planted case": planted_verdicts, "its median ratio": ratio}
