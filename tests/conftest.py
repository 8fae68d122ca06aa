import functools
import json
import os
from pathlib import Path

import pytest

from support import BUILD, Program

SKIPPED = 77


@functools.cache
def obstacles():
    listing = json.loads(Program(BUILD / "breakeven", Path.cwd()).ok("list", "--json").stdout)["workloads"]
    return {
        "gpu": next(variant["obstacle"] for variant in listing[0]["variants"] if variant["backend"] == "cuda"),
        "real_data": max(dataset["obstacle"] for workload in listing for dataset in workload["datasets"]),
    }


def pytest_runtest_setup(item):
    for marker in ("gpu", "real_data"):
        if item.get_closest_marker(marker) and obstacles()[marker]:
            pytest.skip(obstacles()[marker])


def pytest_sessionfinish(session, exitstatus):
    """Tells CTest when nothing ran, so that it shows a skip and not a pass."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if exitstatus == 0 and "skipped" in reporter.stats and "passed" not in reporter.stats:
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
