"""The recode plug-in and its experiments, through the harness."""

import json
import os

import numpy
import pytest

from support import NO_GPU, ROOT, read_csv, rows_of, smoke_run

EVERY_SCOPE = "resident,end-to-end,files,cold"


def test_reproduce_works_without_a_gpu_or_real_data(breakeven, tmp_path):
    printed = breakeven.ok(
        "reproduce", "recode", "--scale", "smoke", "--out", "out", env={**NO_GPU, "BREAKEVEN_DATA": ""}
    )
    assert printed.stdout.endswith("Report: out/report.html\n")
    assert len(list(tmp_path.glob("out/*/results.csv"))) == len(list(ROOT.glob("experiments/recode/*.toml")))
    for row in rows_of(tmp_path):
        if "no Python with" not in row["note"]:
            assert row["status"] == ("skipped" if row["backend"] == "cuda" or row["dataset"] != "generated" else "ok")
    verdicts = {claim["id"]: claim["verdict"] for claim in read_csv(tmp_path / "out/claims.csv")}
    assert verdicts["gpu-streaming"] == "not measured" != verdicts["cpu-small-maps"]
    assert "was not measured: " in (tmp_path / "out/report.html").read_text()


def test_every_cpu_variant_passes_in_every_scope(breakeven, tmp_path):
    breakeven.ok(
        *smoke_run(
            "recode",
            backend="seq,omp",
            variant="paper,tuned",
            scope=EVERY_SCOPE,
            column=40_004,
            bits="11,32",
            skew="0,1.1",
        )
    )
    rows = rows_of(tmp_path)
    assert [row["status"] for row in rows] == ["ok"] * 64
    assert {(row["bytes"], row["items"]) for row in rows} == {("40004", "10001"), ("13752", "10001")}
    cold = [sample for sample in read_csv(tmp_path / "out/recode/samples.csv") if ":cold:" in sample["case"]]
    assert all(sample["process"] == sample["round"] for sample in cold)


def test_a_prefix_says_what_was_measured(breakeven, tmp_path):
    breakeven.ok(*smoke_run("recode", backend="seq", scope=EVERY_SCOPE, prefix="256KiB", out_bits=15))
    for row in rows_of(tmp_path):
        assert (row["status"], row["bytes"], row["input_share"]) == ("ok", "262144", "0.25")
        assert "first 256 KiB" in row["note"]


def test_an_automatic_prefix_grows_with_the_map(breakeven, tmp_path):
    case = {"backend": "omp", "variant": "tuned", "scope": "resident", "bits": 1, "prefix": "auto"}
    breakeven.ok(*smoke_run("recode", **case, column="640MiB", map="1KiB,36MiB"))
    assert {row["map"]: row["input_share"] for row in rows_of(tmp_path)} == {"1024": "0.8", "37748736": "0.9"}


def test_a_seed_gives_the_same_data_on_any_number_of_threads(breakeven, tmp_path):
    def checksums(name, seed, cores):
        arguments = smoke_run("recode", backend="seq", variant="paper", scope="resident", column="5MB", skew="0,0.9")
        arguments[arguments.index("out")] = name
        breakeven.ok(*arguments, "--seed", seed, preexec_fn=lambda: os.sched_setaffinity(0, cores))
        return list(json.loads((tmp_path / name / "run.json").read_text())["data"].values())

    cores = os.sched_getaffinity(0)
    first = checksums("a", 1, cores)
    assert checksums("b", 1, {min(cores)}) == first
    assert len({*first, *checksums("c", 2, cores)}) == 4


def test_a_users_table_and_raw_column(breakeven, tmp_path):
    (tmp_path / "t.csv").write_text("id,word\n" + "".join(f"{i},w{i % 7}\n" for i in range(100)))
    numpy.array([5, 0, 9], "<u4").tofile(tmp_path / "c.u32")
    one = {"backend": "omp", "variant": "tuned", "scope": "resident"}
    breakeven.ok(*smoke_run("recode", **one, field="word", dataset="input*3"), "--input", "t.csv", "--name", "a")
    breakeven.ok(*smoke_run("recode", **one), "--input", "c.u32", "--name", "b")
    seen = [(row["dataset"], row["status"], row["items"], row["map_entries"]) for row in rows_of(tmp_path)]
    assert seen == [("input/t.csv*3", "ok", "270", "7"), ("input/c.u32", "ok", "3", "10")]
    narrow = [*smoke_run("recode", **one, bits=3), "--input", "c.u32", "--name", "c"]
    assert "needs bits=4 or more" in breakeven.refusal(*narrow)


@pytest.mark.real_data("wikispeedia")
def test_the_real_column_is_cached(breakeven, tmp_path):
    arguments = smoke_run(
        "recode", backend="omp", variant="tuned", scope="resident", dataset="wikispeedia,wikispeedia*3"
    )
    breakeven.ok(*arguments)
    assert {(row["status"], row["items"]) for row in rows_of(tmp_path)} == {("ok", "107894"), ("ok", "323682")}

    (tmp_path / "wikispeedia").mkdir()
    empty_set = {"BREAKEVEN_DATA": str(tmp_path)}
    breakeven.ok(*arguments, "--name", "cached", env=empty_set)
    refusal = breakeven.refusal(*arguments, "--name", "fresh", env={**empty_set, "BREAKEVEN_CACHE": "other"})
    assert "not the catalogue's wikispeedia" in refusal


@pytest.mark.gpu
def test_every_cuda_variant_passes_in_every_scope(breakeven, tmp_path):
    settings = {
        "scope": EVERY_SCOPE,
        "host_memory": "pinned,pageable",
        "column": 3_000_004,
        "map": "3MB",
        "bits": "13,32",
    }
    breakeven.ok(*smoke_run("recode", backend="cuda", **settings), "--require", "cuda", "--repetitions", 1)
    for row in rows_of(tmp_path):
        if row["variant"] == "tuned" or (row["bits"] == "32" and "no Python" not in row["note"]):
            # A split gives the CPU half of the 750,001 references, in whole groups of 32.
            on_host = "1499904" if row["variant"] == "split" else "0"
            assert (row["status"], row["host_fallback_bytes"]) == ("ok", on_host), row
            assert row["binding_ceiling"].startswith("device_") == (row["scope"] == "resident")

    case = "recode:cuda:paper:end-to-end:generated:column=3000004:map=3MB"
    phases = [phase for phase in read_csv(tmp_path / "out/recode/phases.csv") if phase["case"] == case]
    assert [(phase["phase"], phase["clock"], phase["calls"]) for phase in phases] == [
        ("copy map to GPU", "device", "1"),
        ("copy to pinned buffer", "host", "23"),
        ("copy to GPU", "device", "23"),
        ("process references", "device", "23"),
        ("copy from GPU", "device", "23"),
    ]


@pytest.mark.gpu
def test_bench_runs_cuda_cases(breakeven):
    arguments = ["--set", "backend=cuda", "--set", "variant=tuned", "--scale", "smoke", "--benchmark_min_time=0.002"]
    runs = json.loads(breakeven.ok("bench", "recode", *arguments, "--benchmark_format=json").stdout)["benchmarks"]
    assert [run["name"].split(":")[3] for run in runs if run["real_time"] > 0] == ["resident", "end-to-end"]
