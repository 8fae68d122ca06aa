import json
import subprocess
import sys
from pathlib import Path

import pytest

from folders import case, disturb, times, write_run

COMPARE_PY = Path("/usr/share/benchmark/compare.py")


def exported(faulty, tmp_path, name):
    write_run(tmp_path / "run", {"a": [[0.001, 0.002], [0.004]], "b": "skipped"})
    return json.loads(faulty.ok("export", "run", "--format", name).stdout)


@pytest.mark.skipif(not COMPARE_PY.exists(), reason="libbenchmark-tools is not installed")
def test_google_benchmarks_compare_py_reads_it(faulty, tmp_path):
    for name, seconds in (("base", 0.001), ("new", 0.0015)):
        write_run(tmp_path / name, {"a": times(seconds, processes=2), "b": times(0.002, seed=name)})
        (tmp_path / f"{name}.json").write_text(faulty.ok("export", name, "--format", "gbench").stdout)
    command = [sys.executable, COMPARE_PY, "--dump_to_json", "diff.json", "benchmarks", "base.json", "new.json"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    rows = {row["name"]: row for row in json.loads((tmp_path / "diff.json").read_text())}
    median = rows[case("a") + "_median"]["measurements"][0]
    assert (median["real_time"], median["time"]) == (pytest.approx(1e6, rel=0.01), pytest.approx(0.5, abs=0.01))
    assert rows[case("a")]["utest"]["nr_of_repetitions"] == 18
    assert rows[case("a")]["utest"]["time_pvalue"] < 0.001 < rows[case("b")]["utest"]["time_pvalue"]


def test_bencher_metric_format(faulty, tmp_path):
    """By https://bencher.dev/bmf.json. Its built-in measures are in nanoseconds and operations a second."""
    assert exported(faulty, tmp_path, "bencher") == {
        case("a"): {
            "latency": pytest.approx({"value": 2e6, "lower_value": 1e6, "upper_value": 4e6}),
            "throughput": pytest.approx({"value": 5e5, "lower_value": 2.5e5, "upper_value": 1e6}),
        }
    }


def test_github_action_benchmark(faulty, tmp_path):
    """By the BenchmarkResult that its tool customSmallerIsBetter reads: a number, and strings beside it."""
    assert exported(faulty, tmp_path, "github-action") == [
        {"name": case("a"), "unit": "ns", "value": 2e6, "range": "± 1500000", "extra": "0.002 GB/s; 3 repetitions"}
    ]


@pytest.mark.parametrize("outcome", ["wrong", "failed", None])
def test_a_bad_case_is_left_out_loudly(faulty, tmp_path, outcome):
    write_run(tmp_path / "run", {"a": times(1), "b": outcome})
    output = faulty.exits(3, "export", "run", "--format", "bencher")
    assert (list(json.loads(output.stdout)), case("b") in output.stderr) == ([case("a")], True)


def test_no_disturbed_time_reaches_a_tracker(faulty, tmp_path):
    write_run(tmp_path / "run", {"a": times(1), "b": times(4)})
    disturb(tmp_path / "run", "b", range(1), marked=True)
    output = faulty.ok("export", "run", "--format", "bencher")
    assert list(json.loads(output.stdout)) == [case("a")]
    assert f"left out {case('b')}: other work" in output.stderr


def test_a_full_disk_is_bad_input(faulty, tmp_path):
    write_run(tmp_path / "run", {"a": times(1, repetitions=500)})
    with Path("/dev/full").open("w") as full:
        assert "No space" in faulty.refusal("export", "run", "--format", "gbench", stdout=full)
