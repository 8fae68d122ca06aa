"""Moves the labels of a paper's values to where they cover least."""

from __future__ import annotations

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox

# An offset in points, and the label's edges that lie there.
Place = tuple[tuple[float, float], str, str]
SIDES = (("right", -1), ("center", 0), ("left", 1)), (("top", -1), ("center", 0), ("bottom", 1))
PLACES: list[Place] = [
    ((across * distance, up * distance), horizontal, vertical)
    for distance in (5, 11)
    for horizontal, across in SIDES[0]
    for vertical, up in SIDES[1]
    if across or up
]
COST_OF_A_MARKER = 0.1  # against that of a label or a star


def move(label: Annotation, place: Place) -> None:
    label.xyann = place[0]
    label.set(horizontalalignment=place[1], verticalalignment=place[2])


def shared_area(box: Bbox, other: Bbox) -> float:
    common = Bbox.intersection(box, other)
    return float(common.width * common.height) if common else 0.0


def marker_boxes(axes: Axes) -> list[tuple[Bbox, float]]:
    """In pixels, each with the cost of covering it."""
    boxes = []
    for line in axes.lines:
        if line.get_marker() in (None, "None", "") or line.get_markevery():
            continue
        reach = line.get_markersize() * axes.figure.dpi / 72 / 2
        for x, y in axes.transData.transform(line.get_xydata()):
            box = Bbox.from_extents(x - reach, y - reach, x + reach, y + reach)
            boxes.append((box, 1 if line.get_marker() == "*" else COST_OF_A_MARKER))
    return boxes


def spread_labels(figure: Figure) -> None:
    """Fixes the layout first, since it decides what lies near what. A label stays where it is if it covers nothing."""
    labelled = {axes: [text for text in axes.texts if isinstance(text, Annotation)] for axes in figure.axes}
    if not any(labelled.values()):
        return
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    for axes, labels in labelled.items():
        taken = marker_boxes(axes) + [(text.get_window_extent(), 1) for text in axes.texts if text not in labels]
        for label in labels:
            first: Place = label.xyann, label.get_horizontalalignment(), label.get_verticalalignment()
            costs = {}
            for place in (first, *PLACES):
                move(label, place)
                box = label.get_window_extent()
                outside = box.width * box.height - shared_area(box, axes.bbox)
                costs[place] = round(outside + sum(cost * shared_area(box, other) for other, cost in taken), 3)
                if costs[place] == 0:
                    break
            move(label, min(costs, key=costs.__getitem__))
            taken.append((label.get_window_extent().padded(1), 1))
