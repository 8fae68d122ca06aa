"""What `breakeven report` runs."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from .command import exit_code_of
from .report import write_report
from .results import read_run


def main() -> None:
    parser = argparse.ArgumentParser(prog="breakeven_plots", description=__doc__)
    parser.add_argument("run", type=Path, help="a folder of results")
    parser.add_argument("out", type=Path, help="where the figures and the report go")
    arguments = parser.parse_args()
    write_report(read_run(arguments.run), arguments.out)


if __name__ == "__main__":
    sys.exit(exit_code_of(main))
