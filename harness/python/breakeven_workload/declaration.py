"""A workload as its file declares it. Each call checks its arguments at once, so that a mistake has its line."""

from __future__ import annotations

import inspect
import math
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, TypeVar

from .arrays import LIBRARIES

Function = TypeVar("Function", bound=Callable[..., Any])

BACKENDS = ("seq", "omp", "cuda")


class MistakeError(Exception):
    """A fault of the user's file. `function` is the one to blame, where that is not running at the time."""

    def __init__(self, message: str, function: Callable[..., Any] | None = None) -> None:
        super().__init__(message)
        self.function = function


@dataclass(frozen=True)
class Variant:
    backend: str
    name: str
    library: str
    function: Callable[..., Any]


class Workload:
    """An input, a reference, and the variants that must agree with it.

    Numbers agree if `abs(actual - expected) <= atol + rtol * abs(expected)`. `agree(actual, expected)` replaces that
    rule. `unit` is what the input's size counts, and no size beyond `largest` is tried.
    """

    def __init__(
        self,
        name: str,
        *,
        title: str = "",
        rtol: float = 0,
        atol: float = 0,
        agree: Callable[[Any, Any], object] | None = None,
        unit: str = "bytes",
        largest: int = 2**40,
    ) -> None:
        self.name, self.unit = checked_name("the workload's name", name), checked_name("unit", unit)
        self.title = str(title) or name
        self.rtol, self.atol = checked_number("rtol", rtol, least=0), checked_number("atol", atol, least=0)
        self.largest = int(checked_number("largest", largest, least=1))
        if agree is not None and (not callable(agree) or rtol or atol):
            raise MistakeError("agree takes a function of two outputs, and replaces rtol and atol")
        self.agree = agree
        self.variants: list[Variant] = []
        self.make_input: Callable[..., Any] | None = None
        self.reference_function: Callable[..., Any] | None = None
        self.parameters: dict[str, int | float | str] = {}

    def input(self, function: Function) -> Function:
        """Marks `function(size, seed)`, which returns the variants' argument, or a tuple of their arguments.

        Each further parameter needs a default, and becomes an axis.
        """
        if self.make_input is not None:
            raise MistakeError("a workload has only one @input")
        parameters = list(inspect.signature(function).parameters.values())
        if [parameter.name for parameter in parameters[:2]] != ["size", "seed"]:
            raise MistakeError("the parameters of the @input function must start with (size, seed)")
        for parameter in parameters[2:]:
            if type(parameter.default) not in (int, float, str):
                raise MistakeError(f"the parameter '{parameter.name}' needs a default that is an int, a float or a str")
            self.parameters[checked_name("a parameter's name", parameter.name)] = parameter.default
        self.make_input = function
        return function

    def reference(self, function: Function) -> Function:
        """Marks the function whose output is right. It gets the input as it was made, and may be a variant too."""
        if self.reference_function is not None:
            raise MistakeError("a workload has only one @reference")
        self.reference_function = function
        return function

    def variant(self, backend: str, name: str = "", *, library: str = "") -> Callable[[Function], Function]:
        """Marks a function to time. It gets arrays of `library`: by default CuPy's on cuda, and else NumPy's."""
        if callable(backend):
            raise MistakeError('@variant needs a backend, as in @workload.variant("seq")')
        require_choice("backend", backend, BACKENDS)
        library = library or ("cupy" if backend == "cuda" else "numpy")
        require_choice("library", library, LIBRARIES)
        if library == "cupy" and backend != "cuda":
            raise MistakeError(f"CuPy runs on the backend cuda, and not on {backend}")

        def add(function: Function) -> Function:
            own = checked_name("a variant's name", name or getattr(function, "__name__", ""))
            if hasattr(function, "cache_info"):
                raise MistakeError(f"{own} caches its results, so only its first call would do the work")
            if any((other.backend, other.name) == (backend, own) for other in self.variants):
                raise MistakeError(f"two {backend} variants are called '{own}'")
            self.variants.append(Variant(backend, own, library, function))
            return function

        return add


def checked_name(what: str, name: object) -> str:
    """Names stand in case ids and in the names of files."""
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", name):
        raise MistakeError(f"{what} takes up to 64 ASCII letters, digits, '_' and '-', not {name!r}")
    return name


def checked_number(what: str, number: object, least: float) -> float:
    if not isinstance(number, int | float) or not least <= number < math.inf:
        raise MistakeError(f"{what} takes a number from {least} up, not {number!r}")
    return number


def require_choice(what: str, word: str, valid: Collection[str]) -> None:
    if word not in valid:
        raise MistakeError(f"unknown {what} {word!r}; choose from {', '.join(valid)}")
