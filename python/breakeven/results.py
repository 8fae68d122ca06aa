"""The results of benchmark runs, as a table."""

from __future__ import annotations

import importlib
import importlib.util
import math
import sys
import warnings
from pathlib import Path
from types import ModuleType
from typing import Any

from ._arguments import FilePath

PLOTS = Path(__file__).parent / "share/breakeven/plots/breakeven_plots"


def _plots(module: str) -> ModuleType:
    """Imports from the scripts that the program draws with, under a name that no other copy of them has."""
    name = f"{__package__}._plots"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, PLOTS / "__init__.py")
        assert spec is not None and spec.loader is not None
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return importlib.import_module(f"{name}.{module}")


def load(*folders: FilePath) -> Any:
    """Returns a pandas.DataFrame of the runs in these folders: the table of `breakeven export --format csv`.

    It has a row for each case of each series, and the columns that docs/figures.md describes:

        cases = breakeven.load("runs/before", "runs/after")
        cases.pivot_table(index="case", columns="run", values="median_s")
    """
    import pandas

    if not folders:
        raise TypeError("load() takes at least one folder of results")
    results = _plots("results")
    paths = list(map(Path, folders))
    try:
        runs = dict(zip(results.run_labels(paths), map(results.read_run, paths), strict=True))
    except results.ResultError as error:
        raise ValueError(*error.args) from None
    for label, run in runs.items():
        if note := _plots("command").unfinished_note(label, run):
            warnings.warn(note, stacklevel=2)
    header, rows = _plots("export").case_table(runs)
    return pandas.DataFrame(
        [[math.nan if cell in (None, "") else cell for cell in row] for row in rows], columns=header
    )
