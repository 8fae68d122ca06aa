"""The report, on a made-up run whose answers can be worked out by hand."""

import csv
import json
import re

import pytest

from breakeven_plots import units
from breakeven_plots.payoff import find_payoffs, headline
from breakeven_plots.report import write_report
from breakeven_plots.results import ResultError, read_run
from breakeven_plots.statements import judge_claim, judge_target
from support import read_csv

# Seconds for a gigabyte at the sizes 1, 2 and 4 KiB; each interval spans 10% either way.
SECONDS = {
    ("seq", "paper"): [1.0, 2.0, 8.0],
    ("omp", "tuned"): [0.25, 0.5, 4.0],
    ("cuda", "tuned"): [0.5, 0.48, 1.0],
    ("cuda", "partial"): [0.01, 0.01, 0.01],
}
HOSTILE = "<script>$x^$ | *y*</script>"


def statement(of, over=None, reduce="median", holds=(0, None), direction=None):
    fields = {
        "id": "id",
        "text": "=" + HOSTILE,
        "where": "here",
        "paper": 2,
        "hardware": "old",
        "measure": "throughput",
    }
    return {**fields, "of": of, "over": over, "reduce": reduce, "holds": holds, "direction": direction}


def make_run(folder, change=lambda rows: None):
    rows, series = [], []
    for (backend, variant), times in SECONDS.items():
        cases = [f"{backend}:{variant}:{size}" for size in (1024, 2048, 4096)]
        series.append(
            {
                "label": variant + HOSTILE if backend == "seq" else f"{backend} {variant}",
                "varies": ["size"],
                "cases": cases,
            }
        )
        for case, seconds in zip(cases, times, strict=True):
            identity = {"case": case, "workload": "w", "backend": backend, "variant": variant, "scope": "end-to-end"}
            timing = {"repetitions": 9, "median_s": seconds, "ci_low_s": 0.9 * seconds, "ci_high_s": 1.1 * seconds}
            rest = {"bytes": 10**9, "items": 1, "ceiling_share": 0.5, "note": "", "size": case.split(":")[2]}
            more = {"host_memory": "pinned" if backend == "cuda" else "", "binding_ceiling": "", "input_share": 1}
            rows.append({**identity, "dataset": "generated", "status": "ok", **timing, **rest, **more})
    change(rows)
    (folder / "e").mkdir(parents=True)
    with (folder / "e/results.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)

    axes = [("size", "bytes", True), ("host_memory", "word", False)]
    workload = {
        **dict.fromkeys(("name", "title", "study", "study_hardware", "items"), "w"),
        "axes": [{"name": name, "kind": kind, "shapes_input": shapes} for name, kind, shapes in axes],
        "variants": [{"backend": backend, "name": name, "kind": name} for backend, name in SECONDS],
    }
    experiment = {
        "name": "e",
        "workload": "w",
        "title": HOSTILE,
        "description": "",
        "scale": "paper",
        "series": series,
        "figure": {"x": "size", "y": "throughput", "ceilings": ["both_ways"], "breakeven": True},
        "claims": [statement({"backend": ["omp"], "size": [1024]}, holds=(3e9, 5e9))],
        "targets": [],
    }
    machine = {"cpu": "c", "threads": 2, "simd": "s", "memory_bytes": 1, "huge_pages": "never", "gpu": None}
    record = {
        "format_version": 1,
        "date": "2026-01-01",
        "commit": "",
        "dirty": False,
        "seed": 1,
        "commands": [],
        "build": {"compiler": "c", "cuda_compiler": ""},
        "machine": {**machine, "gpu_obstacle": ""},
        "ceilings": {"both_ways": 5e9},
        "workloads": {"w": workload},
        "experiments": [experiment],
    }
    (folder / "run.json").write_text(json.dumps(record))
    return read_run(folder)


def with_processes(folder, factors=lambda case: (1 / 1.01, 1, 1.01), **more):
    """Gives each case a process for each of its factors on the time. `more` has other numbers, by process."""
    lines = ["case,process,name,value"]
    for row in read_csv(folder / "e/results.csv"):
        for process, factor in enumerate(factors(row["case"]) if row["median_s"] else []):
            numbers = {name: values[process] for name, values in more.items()}
            numbers["median_s"] = float(row["median_s"]) * factor
            lines += [f"{row['case']},{process},{name},{value}" for name, value in numbers.items()]
    (folder / "e/processes.csv").write_text("\n".join(lines) + "\n")
    return read_run(folder)


@pytest.fixture
def experiment(tmp_path):
    return make_run(tmp_path).experiments[0]


OMP, GPU = {"series": ["omp tuned"]}, {"series": ["cuda tuned"]}


@pytest.mark.parametrize(
    ("rule", "value"),
    [
        (statement(OMP), 2e9),
        (statement({**OMP, "size": {"from": 2048}}, reduce="max"), 2e9),
        (statement(OMP, reduce="spread"), 16),
        (statement(GPU, OMP, "min"), 0.5),
        (statement(GPU, {"backend": ["seq", "omp"]}, "max"), 4),
        (statement({**GPU, "size": [4096]}, OMP), 4),
        (statement(GPU, {**GPU, "size": [1024]}, "min"), 0.5),
        (statement({**OMP, "size": [1024]}, {**OMP, "size": {"from": 2048}}), (2 + 16) / 2),
    ],
)
def test_a_rule_gives_its_number(experiment, rule, value):
    assert judge_claim(experiment, rule).ours.value == pytest.approx(value)


def test_a_targets_interval_in_one_process_pairs_the_extremes(experiment):
    ours = judge_target(experiment, statement(GPU, OMP, "max")).ours
    assert (ours.low, ours.high) == pytest.approx((4 * 0.9 / 1.1, 4 * 1.1 / 0.9))


@pytest.mark.parametrize(
    ("rule", "verdict"),
    [
        (statement(OMP, holds=(1e9, 3e9)), "holds"),
        (statement(OMP, holds=(0, 1e9), direction=(None, 3e9)), "holds in direction"),
        (statement(OMP, holds=(3e9, None), direction=(2.5e9, None)), "does not hold"),
        (statement({"size": [8192]}), "not measured"),
        (statement({**OMP, "size": [1024]}, reduce="spread"), "not measured"),
    ],
)
def test_verdicts(tmp_path, rule, verdict):
    make_run(tmp_path)
    assert judge_claim(with_processes(tmp_path).experiments[0], rule).verdict == verdict


def test_a_target_is_not_met_on_the_cases_that_survived(tmp_path):
    target = statement(GPU, reduce="min", holds=(1.5e9, None))
    assert judge_target(make_run(tmp_path / "a").experiments[0], target).verdict == "missed"
    wrong = make_run(tmp_path / "b", lambda rows: rows[8].update(status="wrong", median_s=""))
    assert judge_target(wrong.experiments[0], target).verdict == "not measured"
    unfinished = make_run(tmp_path / "c", lambda rows: rows.pop(8))
    assert judge_target(unfinished.experiments[0], target).verdict == "not measured"


@pytest.mark.parametrize(
    ("change", "value"), [({}, 0.25 / 0.48), ({"median_s": ""}, 0.5 / 0.48), ({"status": "failed"}, None)]
)
def test_the_best_of_each_side_may_leave_out_only_runs_that_gave_up(tmp_path, change, value):
    experiment = make_run(tmp_path, lambda rows: rows[3].update(change)).experiments[0]
    ours = judge_target(experiment, {**statement(OMP, GPU, "best"), "measure": "seconds"}).ours
    assert (ours and ours.value) == pytest.approx(value)


def test_the_gpu_pays_only_where_a_whole_variant_clearly_beats_the_best_cpu(experiment):
    [payoff] = find_payoffs(experiment)
    assert payoff.answer == "yes, from a size of 4 KiB (not yet at 2 KiB)"
    assert headline([payoff], "").startswith(
        "Sometimes. With the copies from and to pinned memory, it runs at 0.5x to 4x"
    )


def test_a_prefix_is_scaled_and_labelled(tmp_path):
    run = make_run(tmp_path, lambda rows: rows[3].update(input_share=0.25))
    assert find_payoffs(run.experiments[0])[0].speed_ups[0][1].value == pytest.approx(2)
    write_report(run, tmp_path)
    points = read_csv(tmp_path / "figures/e.csv")
    assert [point["case"] for point in points if point["extrapolated"] == "true"] == ["omp:tuned:1024"]
    assert "from a prefix" in (tmp_path / "figures/e.svg").read_text()


def test_the_files_of_a_report(tmp_path):
    make_run(tmp_path / "run")
    write_report(with_processes(tmp_path / "run"), tmp_path)
    points = read_csv(tmp_path / "figures/e.csv")
    assert [points[3][key] for key in ("line", "x", "y", "unit")] == ["omp tuned", "1024", "4000000000", "B/s"]
    assert (points[-1]["line"], points[-1]["y"]) == ("ceiling: both ways at once", "5000000000")
    assert (tmp_path / "figures/e.png").read_bytes().startswith(b"\x89PNG")
    pdf = (tmp_path / "figures/e.pdf").read_bytes()
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf

    [claim] = read_csv(tmp_path / "claims.csv")
    assert (claim["claim"], float(claim["ours"]), claim["verdict"]) == ("'=" + HOSTILE, 4e9, "holds")
    page = (tmp_path / "report.html").read_text()
    assert "<script" not in page + (tmp_path / "report.md").read_text()
    assert all(source.startswith("data:") for source in re.findall(r'src="([^"]*)"', page))
    links = re.findall(r'href="([^"]*)"', page)
    assert {"figures/e.pdf", "figures/e.csv", "figures/all-claims.pdf", "#e"} <= set(links)
    assert all(f'id="{link[1:]}"' in page if link[0] == "#" else (tmp_path / link).is_file() for link in links)
    assert "| 3 GB/s to 5 GB/s | holds |" in (tmp_path / "report.md").read_text()


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("run.json", '"format_version": 1', '"format_version": 2', "format version 2"),
        ("run.json", "{", "", "run.json: it is damaged"),
        ("run.json", '"seed"', '"sed"', "'seed' is missing"),
        ("run.json", '"name": "e"', '"name": "../e"', "no name of an experiment"),
        ("e/results.csv", "median_s", "median", "results.csv:1: the column median_s"),
        ("e/results.csv", "8.0,", "slow,", "results.csv:4: median_s is 'slow'"),
        ("e/results.csv", "8.0,", "", "results.csv:4: the row does not fit"),
    ],
)
def test_damage_is_named(tmp_path, file, old, new, message):
    make_run(tmp_path)
    (tmp_path / file).write_text((tmp_path / file).read_text().replace(old, new, 1))
    with pytest.raises(ResultError, match=message):
        read_run(tmp_path)


def test_a_row_cut_short_counts_as_missing(tmp_path):
    make_run(tmp_path)
    results = tmp_path / "e/results.csv"
    results.write_bytes(results.read_bytes()[:-30])
    assert read_run(tmp_path).experiments[0].missing == 1


def test_units():
    assert [units.size(value) for value in (4e9, 2**32, 1536, 12)] == ["4 GB", "4 GiB", "1.5 KiB", "12 B"]
    assert [units.digits(value) for value in (2061.4, 100.0, 0.04567)] == ["2,061", "100", "0.0457"]


def run_with_phases(folder, figure):
    make_run(folder)
    times = {"seq:paper:1024": (6, 2, 50), "cuda:tuned:1024": (0.5, 2, 50)}
    lines = [f"{case},{name},host,{time},1" for case in times for name, time in zip("abc", times[case], strict=True)]
    lines.append("cuda:tuned:1024,a,device,1.5,1")
    (folder / "e/phases.csv").write_text("\n".join(["case,phase,clock,seconds,calls", *lines, "cut,sh"]))
    record = json.loads((folder / "run.json").read_text())
    record["experiments"][0]["series"][0]["label"] = "CPU"
    record["experiments"][0]["figure"] = {
        "x": "phase",
        "phases": ["a", "b"],
        "ceilings": [],
        "breakeven": False,
        **figure,
    }
    (folder / "run.json").write_text(json.dumps(record))
    return read_run(folder)


def test_phases_are_drawn_as_speed_ups_over_a_series(tmp_path):
    write_report(run_with_phases(tmp_path, {"y": "phase_seconds", "over": "CPU"}), tmp_path)
    points = [(point["line"], point["x"], float(point["y"])) for point in read_csv(tmp_path / "figures/e.csv")]
    assert points == [("cuda tuned, size 1 KiB", "a", 3), ("cuda tuned, size 1 KiB", "b", 1)]


@pytest.mark.parametrize(("phases", "share"), [(["a"], 0.75), (["a", "b"], 1)])
def test_a_phases_share_is_of_those_in_the_figure(tmp_path, phases, share):
    experiment = run_with_phases(tmp_path, {"y": "phase_share"}).experiments[0]
    rule = statement({"series": ["CPU"], "size": [1024], "phase": phases}, reduce="sum")
    assert judge_claim(experiment, {**rule, "measure": "phase_share"}).ours.value == share


def test_a_figure_of_phases_may_have_claims_on_whole_times(tmp_path):
    experiment = run_with_phases(tmp_path, {"y": "phase_share"}).experiments[0]
    assert (
        judge_claim(experiment, {**statement({"series": ["CPU"]}, reduce="sum"), "measure": "seconds"}).ours.value == 11
    )


def test_curves_are_of_each_cases_first_run(tmp_path):
    make_run(tmp_path, lambda rows: rows[3].update(median_s=""))
    points = [
        "omp:tuned:1024,0,0.5,0.3",
        "omp:tuned:1024,0,1,0.2",
        "omp:tuned:1024,1,0.6,0.4",
        "cuda:tuned:2048,0,0.01,0.1",
    ]
    (tmp_path / "e/quality.csv").write_text("\n".join(["case,round,seconds,quality", *points, ""]))
    record = json.loads((tmp_path / "run.json").read_text())
    record["experiments"][0]["figure"] = {"x": None, "y": "quality", "ceilings": [], "breakeven": False}
    (tmp_path / "run.json").write_text(json.dumps(record))
    write_report(read_run(tmp_path), tmp_path)
    assert "1 without a time" in (tmp_path / "report.md").read_text()
    assert [(point["line"], point["x"], point["y"]) for point in read_csv(tmp_path / "figures/e.csv")] == [
        ("omp tuned, size 1 KiB", "0.5", "0.3"),
        ("omp tuned, size 1 KiB", "1", "0.2"),
        ("cuda tuned, size 2 KiB", "0.01", "0.1"),
    ]


def test_a_figure_says_what_ranks_shared(tmp_path):
    def share(rows):
        rows[0]["note"] = "ranks shared one host"
        rows[1]["note"] = "ranks shared one host and one GPU; 4 threads shared 2 cores"

    make_run(tmp_path, share)
    write_report(read_run(tmp_path), tmp_path)
    assert re.findall("MPI [^.]*", (tmp_path / "figures/e.svg").read_text()) == [
        "MPI ranks shared one host and one GPU"
    ]
