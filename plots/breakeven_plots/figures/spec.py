"""What to draw: an experiment's `[figure]`, with the flags of `breakeven plot` on top."""

from __future__ import annotations

import difflib
import re
from collections.abc import Sequence

from ..results import INPUT_SIZE, NUMERIC_KINDS, SPEEDS, Experiment, Json, ResultError

PHASE_MEASURES = ("phase_seconds", "phase_share")
SIZE = re.compile(r"(\d+\.?\d*|\.\d+)\s*[xX,]\s*(\d+\.?\d*|\.\d+)")
FEWEST_INCHES, MOST_INCHES = 1, 40


def keys_of(experiment: Experiment) -> list[str]:
    axes = (axis["name"] for axis in experiment.workload["axes"])
    return ["backend", "variant", "scope", "dataset", *axes, INPUT_SIZE]


def measures_of(experiment: Experiment) -> list[str]:
    return [
        *SPEEDS,
        "seconds",
        *PHASE_MEASURES,
        "quality",
        "dram_share",
        "gpu_joules",
        *experiment.workload.get("counters", []),
    ]


def default_x(experiment: Experiment) -> str | None:
    varying = [key for series in experiment.record["series"] for key in series["varies"]]
    return next((key for key in varying if experiment.axis_kind(key) in NUMERIC_KINDS), None)


def stored_spec(experiment: Experiment) -> Json:
    return experiment.figure or {"x": default_x(experiment), "y": "throughput", "ceilings": []}


def one_of(what: str, value: str, valid: Sequence[str]) -> str:
    if value in valid:
        return value
    spelt = {each.casefold(): each for each in valid}
    nearest = difflib.get_close_matches(value.casefold(), spelt, 1, cutoff=0.7)
    hint = f"did you mean '{spelt[nearest[0]]}'?" if nearest else f"it takes {', '.join(valid) or 'nothing here'}"
    raise ResultError(f"{what}: there is no '{value}'; {hint}")


def parse_size(text: str) -> list[float]:
    sides = [float(side) for side in match.groups()] if (match := SIZE.fullmatch(text.strip())) else []
    if not sides or not all(FEWEST_INCHES <= side <= MOST_INCHES for side in sides):
        raise ResultError(f"--size takes a width and a height of {FEWEST_INCHES} to {MOST_INCHES} inches, such as 6x4")
    return sides


def checked_flags(experiment: Experiment, flags: dict[str, str], is_heatmap: bool) -> Json:
    keys, measures = keys_of(experiment), measures_of(experiment)
    valid = {
        "x": [*keys, "phase"],
        "y": measures + keys if is_heatmap else measures,
        "color": measures,
        "kind": ["line", "bar", "heatmap"],
        "facet": [*keys, "series", "run"],
        "over": [series["label"] for series in experiment.record["series"] if series["label"]],
        "x_scale": ["linear", "log"],
        "y_scale": ["linear", "log"],
    }
    checked: Json = dict(flags)
    for key in valid.keys() & flags.keys():
        one_of(f"--{key.replace('_', '-')}", flags[key], valid[key])
    return checked | ({"size": parse_size(flags["size"])} if "size" in flags else {})


def with_flags(experiment: Experiment, flags: dict[str, str]) -> Json:
    """A flag also drops what the stored figure said of the axis that it replaces."""
    spec = stored_spec(experiment)
    given = checked_flags(experiment, flags, flags.get("kind", spec.get("kind")) == "heatmap")
    wants_phases = given["x"] == "phase" if "x" in given else given.get("y") in PHASE_MEASURES
    if wants_phases and spec["x"] != "phase":
        given = {"x": "phase", "y": "phase_seconds", **given}
        spec["phases"] = list(dict.fromkeys(name for own in experiment.phases.values() for name in own))
    elif not wants_phases and spec["y"] in (*PHASE_MEASURES, "quality") and {"x", "y"} & given.keys():
        given = {"x": default_x(experiment), "y": "seconds", **given}
    for axis in "xy":
        if given.get(axis, spec[axis]) != spec[axis]:
            spec = {key: value for key, value in spec.items() if not key.startswith(f"{axis}_")}
            spec["marks"] = [mark for mark in spec.get("marks", []) if axis not in mark]
    if "over" in given:
        spec["marks"] = [mark for mark in spec.get("marks", []) if "y" not in mark]
    spec |= given

    y_is_key = spec["y"] in keys_of(experiment)
    if y_is_key and spec.get("kind") != "heatmap":
        raise ResultError(f"only a heatmap takes the key '{spec['y']}' as its y; give --y a measure")
    if "color" in given and not y_is_key:
        raise ResultError("--color is the measure of a heatmap whose --y is a key")
    if (spec["x"] == "phase") != (spec.get("color", "") in PHASE_MEASURES if y_is_key else spec["y"] in PHASE_MEASURES):
        raise ResultError("--x phase goes with the measures phase_seconds and phase_share, and they with no other x")
    if spec["y"] == "quality" and (spec.get("kind", "line") != "line" or "x" in flags or "over" in spec):
        raise ResultError(
            "the measure 'quality' is drawn as lines against the time, so it takes no --x, --kind or --over"
        )
    return spec
