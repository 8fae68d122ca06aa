"""What `breakeven report` runs."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from .report import write_report
from .results import ResultError, read_run


def main() -> int:
    parser = argparse.ArgumentParser(prog="breakeven_plots", description=__doc__)
    parser.add_argument("run", type=Path, help="a folder of results")
    parser.add_argument("out", type=Path, help="where the figures and the report go")
    arguments = parser.parse_args()
    try:
        write_report(read_run(arguments.run), arguments.out)
    except (ResultError, OSError) as error:
        print(f"breakeven: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
