"""What the harness asks of a workload's file. docs/internals/protocols.md describes the three tasks."""

from __future__ import annotations

import hashlib
import importlib.util
import inspect
import os
import pickle
from pathlib import Path
from typing import Any

import breakeven_peer

from .arrays import count_bytes
from .checks import mismatch, require_comparable, require_on_host, require_output
from .declaration import MistakeError, Workload
from .source import Source
from .timing import Capture, Repetitions, require_fit

Json = dict[str, Any]

AXIS_KINDS = {int: "count", float: "real", str: "text"}
# An input's bytes may differ from its size by less than this factor, as a matrix's or a text's must.
SIZE_SLACK = 2


def describe(workload: Workload, source: Source) -> Json:
    def first_line(function: object) -> str:
        return (inspect.getdoc(function) or "").partition("\n")[0]

    return {
        "name": workload.name,
        "title": workload.title,
        "unit": workload.unit,
        "largest": workload.largest,
        "checksum": source.checksum(),
        "axes": [
            {"name": name, "kind": AXIS_KINDS[type(default)], "default": str(default)}
            for name, default in workload.parameters.items()
        ],
        "variants": [
            {
                "backend": variant.backend,
                "name": variant.name,
                "help": first_line(variant.function),
                "library": variant.library,
                "installed": importlib.util.find_spec(variant.library) is not None,
            }
            for variant in workload.variants
        ],
    }


def store(path: Path, value: object) -> None:
    with path.open("wb") as file:
        pickle.dump(value, file, protocol=5)  # this protocol writes an array without copying it


def load(path: Path) -> Any:
    with path.open("rb") as file:
        return pickle.load(file)


def shared_output(variable: str, workload: Workload, request: breakeven_peer.Request) -> Path | None:
    """Where the base of `ab` leaves its reference's output for the new side, in the folder that the variable names."""
    if variable not in os.environ:
        return None
    key = repr([workload.name, *(request.axes[name] for name in ("size", *sorted(workload.parameters)))])
    return Path(os.environ[variable]) / hashlib.sha256(key.encode()).hexdigest()


def make(workload: Workload, request: breakeven_peer.Request) -> Json:
    """Leaves the input and the reference's output in the group's folder."""
    make_input, reference = workload.make_input, workload.reference_function
    assert make_input and reference
    size = int(request.axes["size"])
    parameters = {name: type(default)(request.axes[name]) for name, default in workload.parameters.items()}
    made = make_input(size, request.seed, **parameters)
    arguments = made if type(made) is tuple else (made,)
    require_on_host(made, make_input)
    try:
        store(request.folder / "input.pickle", arguments)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise MistakeError(f"the input cannot be pickled: {error}", make_input) from None
    input_bytes = count_bytes(arguments)
    if workload.unit == "bytes" and not size / SIZE_SLACK < input_bytes < size * SIZE_SLACK:
        raise MistakeError(
            f'it makes {input_bytes} bytes for the size {size}. If that counts something else, give unit="NAME"',
            make_input,
        )

    require_fit(reference, arguments)
    expected = reference(*arguments)
    require_comparable(workload, expected, reference)
    store(request.folder / "expected.pickle", expected)
    if (kept := shared_output("BREAKEVEN_KEEP_OUTPUTS", workload, request)) and not kept.exists():
        store(kept, expected)
    return {"input_bytes": input_bytes, "output_bytes": count_bytes(expected)}


def measure(workload: Workload, request: breakeven_peer.Request) -> Json:
    """The output file gets the last repetition's first difference from the reference's output, or stays empty."""
    variant = next(
        each for each in workload.variants if (each.backend, each.name) == (request.backend, request.variant)
    )
    repetitions = Repetitions(variant, request, lambda: load(request.folder / "input.pickle"))
    if request.recorder is None:
        seconds = request.measure(lambda: None, repetitions.spoil_output, repetitions.clock, repetitions.warm_up)
    else:
        capture = Capture(request.capture_module, workload.name, variant.backend == "cuda", request.recorder)
        seconds = [capture.record(repetitions, os.fsencode(request.output.parent / "trace-0"))]
    output = repetitions.host_output()
    require_output(workload, output, variant.function)
    difference = mismatch(workload, output, load(request.folder / "expected.pickle"))
    if not difference and (base := shared_output("BREAKEVEN_BASE_OUTPUTS", workload, request)) and base.exists():
        difference = mismatch(workload, output, load(base))
        difference = difference and f"against the base's reference, {difference}; --ignore-output allows that"
    request.output.write_text(difference, encoding="utf-8", errors="replace")
    return {"seconds": seconds, "phases": repetitions.phases(len(seconds))}
