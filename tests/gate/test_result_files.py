"""`compare` and `history add` on the files of other tools. nvbench needs a GPU, so its file is stored."""

import json
import shutil
import statistics
import subprocess
import sys
from importlib.util import find_spec

import pytest

from folders import commit, times, write_run
from support import ROOT, SAMPLE_BENCHMARKS, SAMPLE_SECONDS, read_csv

needs_hyperfine = pytest.mark.skipif(not shutil.which("hyperfine"), reason="hyperfine is not installed")


def rows(program, code, base, new, *flags):
    output = program.exits(code, "compare", base, new, "--format", "json", *flags).stdout
    return {row["case"]: row for row in json.loads(output)["cases"]}


def gbench(file, *arguments):
    file.parent.mkdir(exist_ok=True)
    subprocess.run([SAMPLE_BENCHMARKS, *arguments, f"--benchmark_out={file}"], capture_output=True, check=False)
    return file


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--benchmark_repetitions=3"],
        ["--benchmark_repetitions=3", "--benchmark_report_aggregates_only=true"],
        ["--benchmark_repetitions=3", "--benchmark_enable_random_interleaving=true", "--benchmark_filter=-family"],
    ],
)
def test_google_benchmarks_units_repetitions_and_aggregates(breakeven, tmp_path, flags):
    found = rows(breakeven, 4, gbench(tmp_path / "a.json", *flags), gbench(tmp_path / "b.json", "slower", *flags))
    expected = {name: s for name, s in SAMPLE_SECONDS.items() if "family" not in name or len(flags) < 3}
    assert {name: row["base_s"] for name, row in found.items()} == pytest.approx(expected)
    assert found["changing/manual_time"]["ratio"] == pytest.approx(1.2)


def test_a_folder_of_files_decides_where_one_file_cannot(breakeven, tmp_path):
    for run in range(7):
        for side, fate in (("base", "steady"), ("new", "slower")):
            gbench(tmp_path / side / f"{run}.JSON", fate, f"--benchmark_context=run={run}")
    (tmp_path / "new/notes.txt").touch()
    assert "into a folder of files" in breakeven.exits(4, "compare", "base/0.JSON", "new/0.JSON").stdout
    assert "left out new/notes.txt" in breakeven.exits(1, "compare", "base", "new").stderr
    verdicts = {name: row["verdict"] for name, row in rows(breakeven, 1, "base", "new").items()}
    assert verdicts == dict.fromkeys(SAMPLE_SECONDS, "same") | {"changing/manual_time": "slower"}
    shutil.copy(tmp_path / "new/0.JSON", tmp_path / "new/copy.json")
    assert "would count twice" in breakeven.refusal("compare", "base", "new")


@pytest.mark.parametrize(("fate", "verdict"), [("errs", "failed"), ("vanishes", "vanished")])
def test_a_benchmark_that_errs_or_vanishes_never_passes(breakeven, tmp_path, fate, verdict):
    found = rows(breakeven, 3, gbench(tmp_path / "a.json"), gbench(tmp_path / "b.json", fate), "--undecided", "pass")
    assert found["changing/manual_time"]["verdict"] == verdict


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: "", "it is empty"),
        (lambda text: "Running\n" + text, "it is no JSON"),
        (lambda text: "[" * 100_000, "nests more than"),
        (lambda text: '{"cases": []}', "no result of Google Benchmark"),
        (lambda text: text.replace('"ms"', '"hours"'), "unknown time_unit"),
        (lambda text: text.replace('"real_time"', '"time"'), "it is damaged"),
        (lambda text: text.replace('"num_cpus": ', '"num_cpus": 1'), "different machines"),
    ],
)
def test_a_bad_file_is_refused_by_name(breakeven, tmp_path, change, message):
    (tmp_path / "b.json").write_text(change(gbench(tmp_path / "a.json").read_text()))
    refusal = breakeven.refusal("compare", "a.json", "b.json")
    assert "b.json" in refusal
    assert message in refusal


def test_our_own_run_is_not_compared_with_a_tools_file(breakeven, tmp_path):
    write_run(tmp_path / "ours", {"a": times(1)})
    refusal = breakeven.refusal("compare", "ours", gbench(tmp_path / "a.json"), "--machine", "m")
    assert "only one of them is a run of breakeven" in refusal


def hyperfine(file, *arguments):
    subprocess.run(["hyperfine", "-N", "-r", "8", "--export-json", file, *arguments], capture_output=True, check=True)
    return json.loads(file.read_text())["results"]


@needs_hyperfine
def test_hyperfines_runs_are_processes_and_lone_commands_are_paired(breakeven, tmp_path):
    [base], [new] = hyperfine(tmp_path / "a.json", "sleep 0.001"), hyperfine(tmp_path / "b.json", "sleep 0.002")
    done = breakeven.run("compare", "a.json", "b.json", "--format", "json")
    assert "'sleep 0.002' is compared with 'sleep 0.001'" in done.stderr
    [row] = json.loads(done.stdout)["cases"]
    assert (row["base_s"], row["new_s"]) == pytest.approx((base["median"], new["median"]))
    assert (row["unit"], row["new_units"]) == ("processes", 8)


@needs_hyperfine
def test_a_failure_that_hyperfine_ignored_fails(breakeven, tmp_path):
    hyperfine(tmp_path / "a.json", "-n", "job", "true")
    hyperfine(tmp_path / "b.json", "-n", "job", "-i", "false")
    assert rows(breakeven, 3, "a.json", "b.json")["job"]["note"] == "it exited with code 1"


@needs_hyperfine
def test_a_file_without_a_date_takes_its_commits_and_is_entered_once(breakeven, tmp_path):
    hyperfine(tmp_path / "a.json", "true")
    assert "give --commit" in breakeven.refusal("history", "add", "a.json", "--store", "h")
    commit(tmp_path, {})
    for answer in ("Added", "Already there"):
        (tmp_path / "a.json").touch()
        assert answer in breakeven.ok("history", "add", "a.json", "--store", "h", "--commit", "HEAD").stdout


@pytest.mark.skipif(not find_spec("pytest_benchmark"), reason="pytest-benchmark is not installed")
def test_pytest_benchmarks_files_with_their_samples_and_without(breakeven, tmp_path):
    head = commit(tmp_path, {"test_it.py": "def test_sum(benchmark):\n    benchmark(sum, range(1000))\n"})
    flags = ["--benchmark-max-time=0.01", "--benchmark-json=a.json", "--benchmark-save=b", "--benchmark-storage=saved"]
    subprocess.run([sys.executable, "-m", "pytest", *flags], cwd=tmp_path, capture_output=True, check=True)
    stats = json.loads((tmp_path / "a.json").read_text())["benchmarks"][0]["stats"]
    row = rows(breakeven, 4, "a.json", *(tmp_path / "saved").iterdir())["test_it.py::test_sum"]
    assert (row["base_s"], row["new_s"]) == pytest.approx((statistics.median(stats["data"]), stats["median"]))
    breakeven.ok("history", "add", "a.json", "--store", "h")
    [entry] = (tmp_path / "h").glob("*/*.run.json")
    assert json.loads(entry.read_text())["commit"] == head


def nvbench(file, *states):
    """In the shape that nvbench's json_printer.cu gives, with only the keys that are read."""

    def state(name, outcome):
        if isinstance(outcome, str):
            return {"name": name, "summaries": None, "is_skipped": True, "skip_reason": outcome}
        summaries = [
            {"tag": f"nv/{tag}/mean", "data": [{"name": "value", "type": "float64", "value": str(seconds)}]}
            for tag, seconds in outcome.items()
        ]
        return {"name": name, "summaries": summaries, "is_skipped": False}

    benchmark = {"name": "copy", "states": [state(f"Device=0 T={i}", each) for i, each in enumerate(states)]}
    file.write_text(json.dumps({"devices": [{"id": 0, "name": "Some GPU"}], "benchmarks": [benchmark]}))
    return file


def test_a_file_that_nvbench_wrote(breakeven, tmp_path):
    """It is from cuda-bench 0.3.0 on an H100. The times are those of the table that it printed."""
    file = ROOT / "tests/gate/nvbench_fill.json"
    (tmp_path / "new.json").write_text(file.read_text() + "\n")  # a mere copy would be refused
    found = rows(breakeven, 3, file, tmp_path / "new.json")
    by_kind = {
        kind: [found[f"fill Device=0 Elements=2^{power} Kind={kind}"] for power in (20, 24)]
        for kind in ("plain", "skipped", "throws")
    }
    assert [row["new_s"] for row in by_kind["plain"]] == pytest.approx([4.389e-6, 30.987e-6], rel=2e-4)
    assert [row["verdict"] for row in by_kind["skipped"] + by_kind["throws"]] == ["skipped"] * 2 + ["failed"] * 2


def test_nvbenchs_states(breakeven, tmp_path):
    timed = {"cold/time/cpu": 9, "batch/time/gpu": 8, "cold/time/gpu": 2.5e-6}
    base = nvbench(tmp_path / "a.json", timed, timed, "Not for this type", timed)
    new = nvbench(
        tmp_path / "b.json", timed, "Unexpected error: bad_alloc", "Not for this type", {"cold/time/gpu": "nan"}
    )
    found = rows(breakeven, 3, base, new)
    assert [found[f"copy Device=0 T={i}"]["verdict"] for i in range(4)] == [
        "undecided",
        "failed",
        "skipped",
        "vanished",
    ]
    assert found["copy Device=0 T=0"]["new_s"] == 2.5e-6
    assert "different data" in breakeven.refusal("compare", base, nvbench(new, {"batch/time/gpu": 1e-6}))


def test_a_history_of_a_tools_files_finds_the_step_in_the_order_of_their_dates(breakeven, tmp_path):
    for day in range(8):
        file = gbench(tmp_path / f"nights/{9 - day}.json", "slower" if day >= 4 else "steady")
        results = json.loads(file.read_text())
        results["context"]["date"] = f"2030-01-1{day}T01:00:00+02:00"
        file.write_text(json.dumps(results))
    breakeven.ok("history", "add", "nights", "--store", "h")
    assert min(json.loads(f.read_text())["date"] for f in tmp_path.glob("h/*/*.json")) == "2030-01-09T23:00:00Z"
    [line] = [
        each for each in breakeven.exits(1, "history", "check", "--store", "h").stdout.splitlines() if "/" in each
    ]
    assert "changing/manual_time" in line


def test_plot_draws_their_files(breakeven, tmp_path):
    for side, factor in (("base", 1), ("new", 2)):
        (tmp_path / side).mkdir()
        for number, noise in enumerate((0.9, 1, 1.3)):
            rows = [
                {"name": name, "run_name": name, "run_type": "iteration", "real_time": time * factor * noise}
                | {"iterations": 1, "time_unit": "ms"}
                for name, time in (("BM_Sort/8/real_time", 1), ("BM_Sort/64/real_time", 10), ("BM_Idle", 3))
            ]
            (tmp_path / side / f"{number}.json").write_text(
                json.dumps({"context": {"num_cpus": 2}, "benchmarks": rows})
            )

    def points(*flags):
        breakeven.ok("plot", "base", "new", "--out", "points.csv", *flags)
        rows = read_csv(tmp_path / "points.csv")
        return {(row["line"], row["x"]): [float(row[key]) for key in ("y_low", "y", "y_high")] for row in rows}

    assert points()["new", "BM_Idle"] == pytest.approx([0.0054, 0.006, 0.0078])
    lines = points("--x", "argument", "--filter", "Sort")
    assert {(line, float(x)): y for (line, x), (_, y, _) in lines.items()} == pytest.approx(
        {
            (f"{side}, BM_Sort/N/real_time", x): factor * y
            for side, factor in (("base", 1), ("new", 2))
            for x, y in ((8, 0.001), (64, 0.01))
        }
    )
    assert [y for _, y, _ in points("--over", "base").values()] == pytest.approx([0.5] * 3)
    assert "'BM_Idle' has no number" in breakeven.refusal("plot", "base", "--x", "argument", "--out", "a.svg")
    breakeven.ok("plot", "base/0.json", "--out", "bars.svg")
    assert "BM_Idle" in (tmp_path / "bars.svg").read_text()
