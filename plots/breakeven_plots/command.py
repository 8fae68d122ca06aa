"""How the package's commands end."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Callable

from .results import ResultError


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
