"""Other programs' benchmarks as an experiment, so that `plot` draws them like our own."""

from __future__ import annotations

import re

from .figures.chart import Source
from .figures.spec import one_of
from .results import TIME_COLUMNS, Cell, Experiment, Json, ResultError, Row

MOST_BARS = 300
# As in BM_Sort/1024, BM_Sort/size:1024, test_sort[1024], "copy Elements=2^20" and "sleep 0.5". The trailers of Google
# Benchmark and nvbench's device are no arguments.
ARGUMENT = re.compile(
    r"(?<=[/:\[= -])(?<!Device=)(?<!/iterations:)(?<!/repeats:)(?<!/min_time:)(?<!/min_warmup_time:)"
    r"(?P<power>2\^)?(?P<number>\d{1,18}(?:\.\d+)?)(?=$|[/\] -])"
)
CHOICES = {
    "x": ["benchmark", "argument"],
    "y": ["seconds"],
    "color": [],
    "facet": ["family", "series"],
}
AXES = [
    {"name": "benchmark", "kind": "text", "shapes_input": True},
    {"name": "family", "kind": "text", "shapes_input": False},
    {"name": "argument", "kind": "real", "shapes_input": False},
]


def split_name(name: str) -> tuple[str, float | None]:
    """Returns the name with N in place of its first number, and that number."""
    found = ARGUMENT.search(name)
    if not found:
        return name, None
    number = float(found["number"])
    return f"{name[: found.start()]}N{name[found.end() :]}", 2 ** min(number, 1000) if found["power"] else number


def row_of(side: str, case: Json) -> Row:
    family, argument = split_name(case["name"])
    cells: dict[str, Cell] = {"benchmark": case["name"], "family": family, "argument": argument, "status": "ok"}
    times = dict(zip(TIME_COLUMNS, map(float, case["seconds"]), strict=True))
    return Row({**cells, **times, "case": f"{side}: {case['name']}", "items": 1.0}, "peer")


def neutral_source(sides: list[Json], labels: list[str], flags: dict[str, str]) -> Source:
    """Each side is a series. A case has its `name`, and in `seconds` a median and its interval."""
    for flag in flags.keys() & CHOICES.keys():
        one_of(f"--{flag}", flags[flag], CHOICES[flag])
    x = flags.get("x", "benchmark")
    try:
        wanted = re.compile(flags.get("filter", ""))
    except re.error as error:
        raise ResultError(f"--filter: {error}") from error
    series, rows = [], []
    for label, side in zip(labels, sides, strict=True):
        own = [row_of(label, case) for case in side["cases"] if wanted.search(case["name"])]
        if x == "argument" and (bare := next((row for row in own if row["argument"] is None), None)):
            raise ResultError(f"--x argument: '{bare['benchmark']}' has no number in its name; --filter leaves it out")
        if not own:
            raise ResultError(f"{side['path']}: no benchmark {'that --filter takes ' * ('filter' in flags)}has a time")
        varies = ["family"] if x == "argument" else []
        series.append({"label": label, "varies": varies, "cases": [row["case"] for row in own]})
        rows += own
    if x != "argument" and len(rows) > MOST_BARS:
        raise ResultError(f"{len(rows)} bars are more than {MOST_BARS}; choose with --filter, or draw --x argument")
    figure = {"x": "benchmark", "y": "seconds", "ceilings": []}
    record = {"name": "the benchmarks", "workload": "", "series": series, "figure": figure, "claims": []}
    return Source(Experiment(record, {"axes": AXES, "items": "runs"}, rows), {})
