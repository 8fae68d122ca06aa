"""What `breakeven history --html` runs: the trends as JSON in, one page out."""

from __future__ import annotations

import argparse
import itertools
import json
import math
import sys
from dataclasses import dataclass
from pathlib import Path

from .command import exit_code_of
from .files import write_bytes
from .pages import templates
from .results import Json
from .units import duration

WIDTH, HEIGHT = 900, 210
LEFT, RIGHT, TOP, BOTTOM = 70, 885, 22, 180
MOST_COMMIT_LABELS = 8
TOOLS = ("driver", "compiler")


def format_change(ratio: float) -> str:
    return f"{ratio - 1:+.1%}"


@dataclass(frozen=True)
class Chart:
    """Places a trend's points: evenly by run, and by time on a logarithmic scale."""

    trend: Json
    low: float
    high: float

    @classmethod
    def of(cls, trend: Json) -> Chart:
        """The scale spans the threshold at least, so that a steady case looks steady."""
        values = [point["value"] for point in trend["points"]]
        margin = 1 + trend["threshold"]
        return cls(trend, min(values) / margin, max(values) * margin)

    def x(self, index: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * (index + 0.5) / len(self.trend["points"]), 1)

    def y(self, seconds: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * math.log(seconds / self.low) / math.log(self.high / self.low), 1)

    @property
    def ticks(self) -> list[float]:
        return [self.low * (self.high / self.low) ** share for share in (0.1, 0.5, 0.9)]

    @property
    def labelled(self) -> range:
        count = len(self.trend["points"])
        step = math.ceil(count / MOST_COMMIT_LABELS)
        return range(step // 2, count - step // 3, step)

    @property
    def levels(self) -> list[tuple[float, float, float]]:
        """Each stretch between change points: where it starts and ends, and its height."""
        changes = self.trend["changes"]
        if not changes:
            return []
        bounds = [0, *(change["index"] for change in changes), len(self.trend["points"])]
        heights = [changes[0]["before"], *(change["after"] for change in changes)]
        return [
            (self.x(start - 0.5), self.x(end - 0.5), self.y(height))
            for (start, end), height in zip(itertools.pairwise(bounds), heights, strict=True)
        ]

    @property
    def tool_changes(self) -> list[tuple[float, str]]:
        marks = []
        for index, (before, after) in enumerate(itertools.pairwise(self.trend["points"])):
            if changed := [f"{tool} {after[tool]}" for tool in TOOLS if before[tool] != after[tool]]:
                marks.append((self.x(index + 0.5), ", ".join(changed)))
        return marks


def render(history: Json) -> str:
    environment = templates(autoescape=True)
    environment.filters.update(seconds=duration, change=format_change)
    ordered = sorted(history["trends"], key=lambda trend: (not trend["regressed"], not trend["current"]))
    return environment.get_template("trends.html.j2").render(
        history=history,
        charts=[Chart.of(trend) for trend in ordered],
        box={"width": WIDTH, "height": HEIGHT, "left": LEFT, "right": RIGHT, "top": TOP, "bottom": BOTTOM},
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="breakeven_plots.trends", description=__doc__)
    parser.add_argument("trends", type=Path)
    parser.add_argument("page", type=Path)
    arguments = parser.parse_args()
    write_bytes(arguments.page, render(json.loads(arguments.trends.read_text(encoding="utf-8"))).encode())


if __name__ == "__main__":
    sys.exit(exit_code_of(main))
