"""How the package's commands end."""

from __future__ import annotations

import functools
import sys
import traceback
from collections.abc import Callable

from .results import ResultError, Run


@functools.cache
def tell(note: str) -> None:
    """Prints a note, but not the same one twice."""
    print(f"breakeven: {note}", file=sys.stderr)


def unfinished_note(label: str, run: Run) -> str | None:
    missing = sum(experiment.missing for experiment in run.experiments)
    return f"{label} is unfinished or a shard; cases without a row: {missing}" if missing else None


def tell_if_unfinished(label: str, run: Run) -> None:
    if note := unfinished_note(label, run):
        tell(note)


def exit_code_of(command: Callable[[], None]) -> int:
    try:
        command()
    except (ResultError, OSError) as error:
        print(f"breakeven: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except Exception:  # Python would exit 1, which is the code of a slowdown
        traceback.print_exc()
        return 3
    return 0
