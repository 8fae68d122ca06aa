"""Draws all judged claims in one picture: each paper's value and rule against what this machine measured."""

from __future__ import annotations

import textwrap
from typing import Any

from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from .. import units
from ..statements import DOES_NOT_HOLD, HOLDS, IN_DIRECTION, INCONCLUSIVE, Judgement
from .series import PAPER_LOOK
from .style import COLUMN_INCHES, add_legend, images_of

ROW_INCHES = 0.215
MOST_CLAIMS = 250
VERDICT_LOOKS: dict[str, dict[str, Any]] = {
    HOLDS: {"color": "#1a9c62", "marker": "o"},
    IN_DIRECTION: {"color": "#c98500", "marker": "^"},
    INCONCLUSIVE: {"color": "#555", "marker": "D", "markerfacecolor": "white"},
    DOES_NOT_HOLD: {"color": "#b3261e", "marker": "X"},
}
BANDS = {"direction": ("#f8f0da", "would hold in direction"), "holds": ("#9fd3b8", "would hold")}


def unit_size(judged: Judgement) -> float:
    """Ratios and shares lie on the axis as they are. Any other unit is drawn as a multiple of the paper's."""
    assert judged.ours
    return 1.0 if judged.unit in ("ratio", "share") else judged.statement["paper"] or judged.ours.value or 1.0


def numbers_of(judged: Judgement) -> list[float]:
    assert judged.ours
    numbers = [judged.ours.value, judged.statement["paper"], *judged.statement["holds"]]
    return [number / unit_size(judged) for number in numbers if number and number > 0]


def draw_claim(axes: Axes, row: int, judged: Judgement, ends: tuple[float, float]) -> None:
    assert judged.ours

    def place(value: float | None, if_open: float = 0) -> float:
        return min(max(if_open if value is None else value / unit_size(judged), ends[0]), ends[1])

    for key, (colour, _) in BANDS.items():
        if bounds := judged.statement[key]:
            low, high = place(bounds[0], ends[0]), place(bounds[1], ends[1])
            axes.barh(row, high - low, 0.72, low, color=colour, linewidth=0, zorder=0)
    if judged.statement["paper"] is not None:
        axes.plot(place(judged.statement["paper"]), row, color="white", **{**PAPER_LOOK, "zorder": 2})
    look = VERDICT_LOOKS[judged.verdict]
    if judged.has_interval:
        axes.plot([place(judged.ours.low), place(judged.ours.high)], [row, row], color=look["color"], linewidth=1.3)
    axes.plot(place(judged.ours.value), row, markersize=4.2, markeredgewidth=0.7, clip_on=False, **look)
    numbers = f"{judged.value} against {judged.paper}" if judged.paper else judged.value
    axes.text(1.01, row, numbers, transform=axes.get_yaxis_transform(), fontsize=6, va="center")


def draw_claims(studies: list[tuple[str, list[Judgement]]]) -> Figure:
    heights = [ROW_INCHES * len(claims) for _, claims in studies]
    figure = Figure((2.2 * COLUMN_INCHES, sum(heights) + 0.5 * len(studies) + 0.6), layout="constrained")
    grid: Any = figure.subplots(len(studies) + 1, height_ratios=[*heights, 0.35])
    numbers = [number for _, claims in studies for judged in claims for number in numbers_of(judged)]
    ends = min(0.5, *numbers, 1) / 1.5, max(2, *numbers, 1) * 1.5
    for axes, (title, claims) in zip(grid, studies, strict=False):
        axes.set(xscale="log", xlim=ends, ylim=(len(claims) - 0.5, -0.5), title=title)
        axes.axvline(1, color="#999", linewidth=0.6, zorder=1)
        for row, judged in enumerate(claims):
            draw_claim(axes, row, judged, ends)
        texts = [textwrap.fill(judged.statement["text"], 66, max_lines=2, placeholder=" ...") for judged in claims]
        axes.set_yticks(range(len(claims)), texts, fontsize=6, linespacing=0.9)
        axes.tick_params("y", length=0)
        axes.xaxis.set_major_formatter(ticker.FuncFormatter(lambda value, _: units.digits(value)))
        axes.xaxis.set_minor_formatter(ticker.NullFormatter())
    grid[-2].set_xlabel("Ratio or share; any other unit as a multiple of the paper's")
    grid[-1].set_axis_off()
    handles: list[Any] = [
        Line2D([], [], label=f"ours: {v}", markersize=4.2, **look) for v, look in VERDICT_LOOKS.items()
    ]
    handles.append(Line2D([], [], color="white", label="the paper's value", **PAPER_LOOK))
    handles += [Patch(color=colour, label=label) for colour, label in reversed(BANDS.values())]
    add_legend(figure, handles, loc="lower center", ncols=4)
    return figure


def render(studies: list[tuple[str, list[Judgement]]]) -> dict[str, bytes] | None:
    """Takes each study's title and claims. None if no claim has a verdict."""
    judged = [(title, [each for each in claims if each.verdict in VERDICT_LOOKS]) for title, claims in studies]
    shown = [(title, claims[: MOST_CLAIMS // len(studies)]) for title, claims in judged if claims]
    return images_of(lambda: draw_claims(shown)) if shown else None
