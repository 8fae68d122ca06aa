import csv
import io
import json

import pytest

from support import NO_GPU, sets

BRIEF = ["--benchmark_min_time=0.002", "--scale", "smoke"]


def strict_json(text):
    def refuse(constant):
        raise ValueError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


def test_cases_come_out_as_google_benchmarks(breakeven):
    arguments = ["--benchmark_format=json", "--benchmark_repetitions=3", *sets(variant="tuned", scope="resident,cold")]
    printed = breakeven.ok("bench", "recode", *BRIEF, *arguments, env=NO_GPU)
    assert "recode:cuda:tuned:resident:generated:column=1MiB  skipped" in printed.stderr
    output = strict_json(printed.stdout)
    assert "caches" in output["context"]
    runs = [run for run in output["benchmarks"] if run["run_type"] == "iteration"]
    assert len(runs) == 12
    assert runs[0]["name"] == "recode:seq:tuned:resident:generated:column=1MiB/manual_time"
    for run in runs:
        assert run["time_unit"] == "us"
        assert run["bytes_per_second"] == pytest.approx(2**20 / (run["real_time"] * 1e-6))


def test_the_csv_reporter_survives_a_wrong_case(faulty):
    arguments = sets(backend="seq", variant="plain,trainer,script", fault="none,element")
    printed = faulty.exits(3, "bench", "faulty", *BRIEF, *arguments, "--benchmark_format=csv")
    rows = list(csv.DictReader(io.StringIO(printed.stdout)))
    assert [row["error_occurred"] for row in rows] == ["", "true"] * 3


@pytest.mark.parametrize("fault", ["unwritten", "stale", "late", "throw"])
def test_a_fault_in_any_repetition_fails_the_run_without_aborting_it(faulty, fault):
    arguments = sets(backend="seq", variant="plain", fault=f"{fault},none", delay=0.003)
    flags = ["--benchmark_repetitions=25", "--benchmark_format=json"]
    runs = strict_json(faulty.exits(3, "bench", "faulty", *BRIEF, *arguments, *flags).stdout)["benchmarks"]
    assert {fault in run["name"] for run in runs if run.get("error_occurred")} == {True}
    assert sum(fault not in run["name"] and run["run_type"] == "iteration" for run in runs) == 25


def test_bad_usage(faulty):
    assert "--benchmark_fliter" in faulty.refusal("bench", "faulty", "--benchmark_fliter=x")
    assert "does not take" in faulty.refusal("bench", "faulty", "--benchmark_format=yaml")
    assert "matches no case" in faulty.refusal("bench", "faulty", "--benchmark_filter=nothing")
    assert "planted" in faulty.refusal("bench", "faulty", *sets(load="bad"))
    faulty.exits(3, "bench", "faulty", *sets(backend="cuda"), "--require", "cuda", env=NO_GPU)
