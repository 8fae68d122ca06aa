"""Compares a variant's output with the reference's."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterator
from typing import Any

import numpy

from .arrays import leaves
from .declaration import MistakeError, Workload

NUMBERS = (numpy.ndarray, numpy.generic, int, float, complex)
# Bounds the temporary arrays of a comparison.
PIECE = 1 << 20


def type_name(value: object) -> str:
    return f"{type(value).__module__}.{type(value).__qualname__}".removeprefix("builtins.")


def require_on_host(result: Any, function: Callable[..., Any]) -> None:
    """Work that is put off, or a result that is left on the GPU, would be finished off the clock."""
    if result is None:
        raise MistakeError("it returns None; return the result, even of work that is done in place", function)
    for leaf in leaves(result):
        if isinstance(leaf, Iterator):
            raise MistakeError(f"it returns a {type_name(leaf)}, which puts the work off; return a list", function)
        if hasattr(leaf, "__cuda_array_interface__"):
            message = f"it returns a {type_name(leaf)} on the GPU, which only a cuda variant of that library may"
            raise MistakeError(message, function)


def require_output(workload: Workload, output: Any, function: Callable[..., Any]) -> None:
    require_on_host(output, function)
    for leaf in leaves(output):
        if workload.agree is None and not isinstance(leaf, (*NUMBERS, str, bytes, type(None))):
            message = f"it returns a {type_name(leaf)}; return arrays, numbers or text, or give the workload agree="
            raise MistakeError(message, function)


def require_comparable(workload: Workload, expected: Any, function: Callable[..., Any]) -> None:
    """NaN agrees with NaN, so a reference that has overflowed everywhere would check nothing."""
    require_output(workload, expected, function)
    for leaf in leaves(expected):
        if isinstance(leaf, numpy.ndarray) and leaf.dtype.kind in "fc" and leaf.size and numpy.isnan(leaf).all():
            raise MistakeError("it returns an array that is all NaN, which checks nothing", function)


def is_unchanged(tree: Any, original: Any) -> bool:
    def same(leaf: Any, other: Any) -> bool:
        if isinstance(leaf, numpy.ndarray) and leaf.dtype.kind in "biufc":
            return not array_mismatch(leaf, other, 0, 0, "")
        return pickle.dumps(leaf) == pickle.dumps(other)

    now, before = list(leaves(tree)), list(leaves(original))
    return len(now) == len(before) and all(map(same, now, before))


def mismatch(workload: Workload, actual: Any, expected: Any) -> str:
    """Describes the first difference. Empty if there is none."""
    if workload.agree is not None:
        answer = workload.agree(actual, expected)
        if not isinstance(answer, bool | numpy.bool_):
            raise MistakeError(f"agree must return True or False, and not a {type_name(answer)}", workload.agree)
        return "" if answer else "agree() rejects its output"
    return tree_mismatch(actual, expected, workload.rtol, workload.atol, "output")


def is_list_and_array(one: Any, other: Any) -> bool:
    return isinstance(one, list | tuple) and isinstance(other, numpy.ndarray)


def tree_mismatch(actual: Any, expected: Any, rtol: float, atol: float, place: str) -> str:
    if is_list_and_array(actual, expected) or is_list_and_array(expected, actual):
        actual, expected = (each.tolist() if isinstance(each, numpy.ndarray) else each for each in (actual, expected))
    if isinstance(actual, NUMBERS) and isinstance(expected, NUMBERS):
        return array_mismatch(numpy.asanyarray(actual), numpy.asanyarray(expected), rtol, atol, place)
    if isinstance(actual, dict) and isinstance(expected, dict):
        if differing := actual.keys() ^ expected.keys():
            return f"only one of {place} and the reference's has the key {min(map(repr, differing)):.80}"
        keys: Any = expected
    elif isinstance(actual, tuple | list) and isinstance(expected, tuple | list):
        if len(actual) != len(expected):
            return f"{place} has {len(actual)} elements, and the reference's {len(expected)}"
        keys = range(len(expected))
    elif type(actual) is not type(expected):
        return f"{place} is of type {type(actual).__name__}, and the reference's of type {type(expected).__name__}"
    else:
        return "" if actual == expected else f"{place} is {actual!r:.80}, and the reference's {expected!r:.80}"
    found = (tree_mismatch(actual[key], expected[key], rtol, atol, f"{place}[{key!r}]") for key in keys)
    return next(filter(None, found), "")


def array_mismatch(actual: Any, expected: Any, rtol: float, atol: float, place: str) -> str:
    if actual.shape != expected.shape:
        return f"{place} has the shape {actual.shape}, and the reference's {expected.shape}"
    if (actual.dtype.kind in "SU") != (
        expected.dtype.kind in "SU"
    ) and "O" not in actual.dtype.kind + expected.dtype.kind:
        return f"{place} holds {actual.dtype.name}, and the reference's {expected.dtype.name}"
    if (numpy.ma.is_masked(actual) or numpy.ma.is_masked(expected)) and not numpy.array_equal(
        numpy.ma.getmaskarray(actual), numpy.ma.getmaskarray(expected)
    ):
        return f"{place} is masked in other places than the reference's"
    ours, theirs = (numpy.asarray(numpy.ma.filled(array, 0)).reshape(-1) for array in (actual, expected))
    for start in range(0, ours.size, PIECE):
        agrees = elements_agree(ours[start : start + PIECE], theirs[start : start + PIECE], rtol, atol)
        if not numpy.all(agrees):
            first = start + int(numpy.argmin(agrees))
            index = [int(each) for each in numpy.unravel_index(first, expected.shape)] or ""
            return f"{place}{index} is {ours[first]!s:.80}, and the reference's {theirs[first]!s:.80}"
    return ""


def elements_agree(actual: Any, expected: Any, rtol: float, atol: float) -> Any:
    kinds = {actual.dtype.kind, expected.dtype.kind}
    if kinds <= set("biufc") and kinds & set("fc"):
        is_whole = expected.dtype.kind in "biu"
        if kinds & set("iu") and "c" not in kinds:  # a double would round an integer of more than 53 bits
            actual, expected = actual.astype(numpy.longdouble), expected.astype(numpy.longdouble)
        return numpy.isclose(actual, expected, 0 if is_whole else rtol, atol, equal_nan=True)
    if kinds <= set("iu") and atol >= 1:
        # Two's complement gives the right distance as an unsigned number, even where a subtraction overflows.
        high, low = (
            numpy.where(wanted, actual.astype("u8"), expected.astype("u8"))
            for wanted in (actual > expected, actual <= expected)
        )
        return high - low <= atol
    return actual == expected
