"""Runs the gate on slowdowns whose size is known."""

from __future__ import annotations

import contextlib
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import outside

Json = dict[str, Any]

HERE = Path(__file__).resolve().parent
PROGRAM = HERE.parent / "build/calibration/breakeven_planted"
VERDICT_CODES = (0, 1, 4)
BUSY_LOOP = "data = bytearray(64 << 20)\nwhile True: data[: 32 << 20] = data[32 << 20 :]"


@dataclass(frozen=True)
class Scenario:
    name: str
    runs: int
    share: float = 0  # by which one case is slowed, another in each trial
    busy: bool = False
    suite: str = "suite.toml"
    threshold: float = 0.05
    budget: int = 60
    adapter: str = ""  # drives another program in place of the suite


SCENARIOS = (
    Scenario("same-quiet", 100),
    Scenario("slower-quiet", 100, share=0.1),
    Scenario("same-busy", 100, busy=True),
    Scenario("slower-busy", 100, share=0.1, busy=True),
    Scenario("slower-gpu", 20, share=0.03, suite="gpu.toml", threshold=0.02, budget=120),
    Scenario("gbench-same-quiet", 100, adapter="gbench"),
    Scenario("gbench-slower-quiet", 100, share=0.1, adapter="gbench"),
    Scenario("gbench-same-busy", 100, busy=True, adapter="gbench"),
    Scenario("command-same-quiet", 100, adapter="command"),
    Scenario("command-slower-quiet", 100, share=0.1, adapter="command"),
    Scenario("command-same-busy", 100, busy=True, adapter="command"),
)


def output_of(*command: object, codes: tuple[int, ...] = (0,), folder: Path | None = None) -> str:
    ended = subprocess.run([str(part) for part in command], capture_output=True, text=True, cwd=folder, check=False)
    if ended.returncode not in codes:
        raise RuntimeError(f"{shlex.join(ended.args)} exited with {ended.returncode}:\n{ended.stdout}{ended.stderr}")
    return ended.stdout


@contextlib.contextmanager
def busy_process() -> Iterator[None]:
    """Keeps a core and the memory bus at work."""
    with subprocess.Popen([sys.executable, "-c", BUSY_LOOP]) as process:
        try:
            yield
        finally:
            process.kill()


def cases_of(program: Path, scenario: Scenario) -> list[str]:
    if scenario.adapter:
        return outside.CASES[scenario.adapter] if outside.snappy_folder() else []
    listing = output_of(program, "run", HERE / scenario.suite, "--dry-run").splitlines()
    return [line.strip() for line in listing if line.startswith(" ") and "skipped" not in line]


def write_side(script: Path, program: Path, case: str, share: float) -> Path:
    """Each side gets a copy of the program, since two builds never share their pages either."""
    copy = shutil.copy(program, script.with_suffix(".bin"))
    script.write_text(f'#!/bin/sh\nPLANTED_CASE={shlex.quote(case)} PLANTED_SHARE={share:.2f} exec {copy} "$@"\n')
    script.chmod(0o755)
    return script


def run_trial(program: Path, scenario: Scenario, case: str, folder: Path) -> Json:
    verdict = ("--threshold", scenario.threshold, "--format", "json", "--policy", os.devnull)
    with tempfile.TemporaryDirectory() as scratch:
        shares = {Path(scratch) / "base": 0, Path(scratch) / "new": scenario.share}
        if scenario.adapter:
            sides = [outside.write_side(scenario.adapter, path, case, share) for path, share in shares.items()]
            choice = ["--adapter", scenario.adapter, *(["--ignore-output"] if scenario.adapter == "command" else [])]
        else:
            sides = [str(write_side(path, program, case, share)) for path, share in shares.items()]
            choice = [str(HERE / scenario.suite)]
        start = time.monotonic()
        command = ("ab", *sides, *choice, "--budget", scenario.budget, "--out", folder)
        findings = json.loads(
            output_of(program, *command, *verdict, codes=VERDICT_CODES, folder=outside.snappy_folder())
        )
        trial = {"planted": case if scenario.share else None, "seconds": time.monotonic() - start, **findings}
        if scenario.adapter == "command":
            output_of("hyperfine", "--shell=none", "--warmup=1", "--export-json", folder / "hyperfine.json", *sides)
    return trial


def run_scenario(program: Path, scenario: Scenario, runs: int, out: Path) -> None:
    """Runs the trials that `out` does not hold yet."""
    cases = cases_of(program, scenario)
    if not cases:
        print(f"{scenario.name}: skipped, since none of its cases can run here", file=sys.stderr)
        return
    with busy_process() if scenario.busy else contextlib.nullcontext():
        for number in range(runs):
            folder = out / scenario.name / f"{number:03}"
            if (folder / "trial.json").exists():
                continue
            shutil.rmtree(folder, ignore_errors=True)
            trial = run_trial(program, scenario, cases[number % len(cases)], folder)
            (folder / "trial.json").write_text(json.dumps(trial))
            print(
                f"{scenario.name} {number + 1}/{runs}, {trial['seconds']:.0f} s: {trial['conclusion']}", file=sys.stderr
            )


def finished_trials(out: Path, name: str) -> list[Path]:
    return [path.parent for path in sorted(out.glob(f"{name}/*/trial.json"))]
