import functools
import json
import os
from pathlib import Path

import pytest

from support import BUILD, Program

SKIPPED = 77
# The report asks the program where the GPU wins, and some tests draw it in their own process.
os.environ["BREAKEVEN_EXECUTABLE"] = str(BUILD / "breakeven")


@functools.cache
def gpu_obstacle():
    listing = json.loads(Program(BUILD / "breakeven", Path.cwd()).ok("list", "--json").stdout)["workloads"]
    return next(variant["obstacle"] for variant in listing[0]["variants"] if variant["backend"] == "cuda")


def has_data_set(name):
    folders = [Path(folder) for folder in os.environ.get("BREAKEVEN_DATA", "").split(":") if folder]
    return any(path.name.partition(".")[0] == name for folder in folders for path in folder.glob(f"{name}*"))


def pytest_runtest_setup(item):
    for marker in item.iter_markers("real_data"):
        assert marker.args, "the marker real_data takes the names of the sets that the test reads"
        if missing := [name for name in marker.args if not has_data_set(name)]:
            pytest.skip(f"BREAKEVEN_DATA lacks {', '.join(missing)}")
    if item.get_closest_marker("gpu") and gpu_obstacle():
        pytest.skip(gpu_obstacle())


def pytest_sessionfinish(session, exitstatus):
    """Tells CTest when nothing ran, so that it shows a skip, and neither a pass nor a failure."""
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats.keys()
    has_no_fault = exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
    if has_no_fault and outcomes & {"skipped", "deselected"} and "passed" not in outcomes:
        session.exitstatus = SKIPPED


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setitem(os.environ, "BREAKEVEN_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def breakeven(tmp_path):
    return Program(BUILD / "breakeven", tmp_path)


@pytest.fixture
def faulty(tmp_path):
    return Program(BUILD / "tests/breakeven_faulty", tmp_path)
