"""What all figures share: fonts, colours, formats, and a look of its own for each series."""

from __future__ import annotations

import io
import itertools
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from ..command import tell
from .chart import Line

COLUMN_INCHES = 3.5  # of a journal
FORMATS = ("svg", "png", "pdf")
STYLE: Any = {
    "font.size": 7.5,
    "axes.titlesize": 8,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "grid.color": "#e4e4e4",
    "grid.linewidth": 0.5,
    "hatch.linewidth": 0.6,
    "text.parse_math": False,
    "text.usetex": False,
    "pdf.fonttype": 42,
    "svg.fonttype": "path",
    "svg.hashsalt": "breakeven",
}
UNDATED: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "png": {}, "pdf": {"CreationDate": None}}


# A backend's first series gets its colour, and the other series get the rest. Markers, dashes and hatches differ too,
# so grey keeps the series apart.
COLOURS = {"seq": "#e69f00", "omp": "#15337f", "cuda": "#1a9c62", "mpi": "#b8478f"}
MORE_COLOURS = ("#d5381e", "#56b4e9", "#6b3d0f", "#7b4fc9", "#8a8a00", "#4d4d4d", "#f08fa4", "#00646e")
MARKERS = "os^Dv<P>Xhpd"
DASHES: list[Any] = ["-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5)), (0, (8, 2))]
HATCHES = ("", "/////", ".....", "xxxxx", "\\\\\\\\\\", "-----", "|||||", "+++++", "ooo", "//", "\\\\", "**")
GUIDE_COLOUR = "#555"


@dataclass(frozen=True)
class Look:
    colour: str
    marker: str
    dashes: Any
    hatch: str


def looks_of(lines: list[Line]) -> dict[str, Look]:
    """By label. Among several runs, a series keeps its colour and its marker, and the dashes tell the run."""
    backends = {line.series: line.points[0].row.text("backend") for line in lines}
    firsts = {backend: series for series, backend in reversed(backends.items()) if backend in COLOURS}
    colours = {series: COLOURS[backend] for backend, series in firsts.items()}
    spare = itertools.cycle([*MORE_COLOURS, *(each for each in COLOURS.values() if each not in colours.values())])
    colours |= {series: next(spare) for series in backends if series not in colours}
    all_series, runs = list(backends), list(dict.fromkeys(line.run for line in lines))
    looks: dict[str, Look] = {}
    for line in lines:
        place = all_series.index(line.series)
        dashes = DASHES[(runs.index(line.run) if len(runs) > 1 else place) % len(DASHES)]
        look = Look(colours[line.series], MARKERS[place % len(MARKERS)], dashes, HATCHES[len(looks) % len(HATCHES)])
        looks.setdefault(line.label, look)
    return looks


def add_legend(owner: Axes | Figure, handles: list[Any], **look: Any) -> Legend:
    """Matplotlib leaves out an entry whose label starts with an underscore, so the labels are put in afterwards."""
    legend = owner.legend(handles, ["label"] * len(handles), **look)
    for text, handle in zip(legend.get_texts(), handles, strict=True):
        text.set_text(handle.get_label())
    return legend


def images_of(draw: Callable[[], Figure], formats: Sequence[str] = FORMATS) -> dict[str, bytes]:
    """The figure in the common style, in each of these formats."""
    with matplotlib.rc_context(STYLE), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph .* missing")
        figure = draw()
        images = {}
        for name in formats:
            image = io.BytesIO()
            figure.savefig(image, format=name, dpi=220, metadata=UNDATED[name])
            figure.set_layout_engine("none")  # the first layout serves all formats
            images[name] = image.getvalue()
    for text in dict.fromkeys(str(each.message).partition("\n")[0] for each in caught):
        tell("the font lacks some characters of a figure, which show as boxes" if text.startswith("Glyph") else text)
    return images
