"""How claims and other experiments change what a run measures, and what may change without measuring again."""

import json
import shutil
import signal
import subprocess
import tomllib

import pytest

from support import ROOT, read_csv, wait_until

EXPERIMENT = """
workload = "faulty"
title = "A tilte"
fixed = { backend = "seq", variant = "plain" }
axes = { size = [10, 20, 30] }
series = [{ label = "Plain" }]
measure = { min_repetitions = 2, max_repetitions = 2, attempts = 20 }
figure = { x = "size" }

[[claims]]
id = "quick"
where = "here"
text = "It is quick"
measure = "seconds"
of = { size = 10 }
holds = [0, 1e6]
"""


def processes_in(folder):
    return {row["size"]: row["processes"] for row in read_csv(folder / "results.csv")}


@pytest.fixture
def run(faulty, tmp_path):
    def measure(*options, **files):
        for name, text in files.items():
            (tmp_path / f"{name}.toml").write_text(text)
        return faulty.ok("run", *(f"{name}.toml" for name in files), "--out", "out", *options)

    return measure


@pytest.mark.parametrize(
    ("options", "counts"), [([], "311"), (["--processes", 2], "222"), (["--scale", "smoke"], "111")]
)
def test_only_cases_under_a_claim_get_three_processes(run, tmp_path, options, counts):
    run("--no-report", *options, a=EXPERIMENT)
    assert processes_in(tmp_path / "out/a") == dict(zip(("10", "20", "30"), counts, strict=True))


def test_texts_figures_and_rules_change_without_measuring(run, faulty, tmp_path):
    run(a=EXPERIMENT)
    [claim] = read_csv(tmp_path / "out/claims.csv")
    assert (claim["verdict"], claim["processes"]) == ("holds", "3")
    assert float(claim["ours_low"]) < float(claim["ours"]) < float(claim["ours_high"])
    names = {row["name"] for row in read_csv(tmp_path / "out/a/processes.csv")}
    assert names >= {"median_s", "phase:doubling"}
    samples = (tmp_path / "out/a/samples.csv").read_bytes()

    edited = EXPERIMENT.replace("tilte", "title").replace("Plain", "Simple").replace("[0, 1e6]", "[1e6, inf]")
    run(a=edited.replace('x = "size"', 'x = "size", kind = "bar", y_label = "Pace", size = [5, 3]'))
    assert (tmp_path / "out/a/samples.csv").read_bytes() == samples
    assert read_csv(tmp_path / "out/claims.csv")[0]["verdict"] == "does not hold"
    assert "### A title" in (tmp_path / "out/report.md").read_text()
    assert "were edited after measuring" in (tmp_path / "out/report.md").read_text()
    assert "<!-- Pace -->" in (tmp_path / "out/figures/a.svg").read_text()

    (tmp_path / "a.toml").write_text(EXPERIMENT.replace('x = "size"', 'x = "size", x_label = "Numbers"'))
    faulty.ok("plot", "out", "a.toml", "--out", "a.svg")
    assert "<!-- Numbers -->" in (tmp_path / "a.svg").read_text()
    (tmp_path / "a.toml").write_text(EXPERIMENT.replace("30]", "40]"))
    assert "has changed" in faulty.refusal("run", "a.toml", "--out", "out")


def test_another_machine_redraws_a_run_and_measures_nothing(run, faulty, tmp_path):
    run(a=EXPERIMENT, b=EXPERIMENT)
    record = json.loads((tmp_path / "out/run.json").read_text())
    record["machine"]["cpu"], record["build"]["checksum"] = "elsewhere", "another"
    (tmp_path / "out/run.json").write_text(json.dumps(record))
    samples = (tmp_path / "out/a/samples.csv").read_bytes()
    (tmp_path / "a.toml").write_text(EXPERIMENT.replace("tilte", "title").replace("[0, 1e6]", "[1e6, inf]"))
    (tmp_path / "b.toml").write_text(EXPERIMENT.replace("tilte", "other").replace("30]", "40]"))
    assert "otherwise: b\n" in faulty.ok("run", "a.toml", "b.toml", "--out", "out", "--redraw").stderr
    assert [claim["verdict"] for claim in read_csv(tmp_path / "out/claims.csv")] == ["does not hold", "holds"]
    assert (tmp_path / "out/a/samples.csv").read_bytes() == samples
    redrawn = json.loads((tmp_path / "out/run.json").read_text())
    assert [each["title"] for each in redrawn["experiments"]] == ["A title", "A tilte"]
    assert ["rules_edited" in each for each in redrawn["experiments"]] == [True, False]
    assert (tmp_path / "out/report.md").read_text().count("were edited after measuring") == 1
    assert {**redrawn, "experiments": []} == {**record, "experiments": []}
    assert "no experiment b with" in faulty.refusal("run", "b.toml", "--out", "out", "--redraw")
    assert "needs a run in --out" in faulty.refusal("run", "a.toml", "--out", "new", "--redraw")
    assert not (tmp_path / "new").exists()


def test_a_claim_may_ask_for_more_processes(run, tmp_path):
    run(a=EXPERIMENT)
    run(a=EXPERIMENT.replace("[0, 1e6]", "[0, 1e6]\nprocesses = 4"))
    assert read_csv(tmp_path / "out/claims.csv")[0]["processes"] == "4"


def test_a_case_that_comes_under_a_claim_is_measured_again(run, tmp_path):
    run("--no-report", a=EXPERIMENT)
    assert "2 cases are finished" in run("--no-report", a=EXPERIMENT.replace("size = 10 }", "size = 20 }")).stderr
    assert processes_in(tmp_path / "out/a") == {"10": "3", "20": "3", "30": "1"}
    assert len(read_csv(tmp_path / "out/a/samples.csv")) == 2 * (3 + 3 + 1)


@pytest.mark.parametrize("apart", [False, True], ids=["together", "one after the other"])
def test_a_case_of_two_experiments_is_measured_once(run, faulty, tmp_path, apart):
    other = EXPERIMENT.partition("[[claims]]")[0].replace("20, 30", "40")
    if apart:
        run("--no-report", a=EXPERIMENT)
    assert "4 ok" in run("--no-report", b=other, a=EXPERIMENT).stdout
    for table in ("results", "samples", "phases", "processes"):
        first, second = (
            [row for row in read_csv(tmp_path / f"out/{name}/{table}.csv") if row["case"].endswith("size=10")]
            for name in "ab"
        )
        assert first == second != []
    exported = json.loads(faulty.ok("export", "out", "--format", "gbench").stdout)["benchmarks"]
    assert sum(row["run_type"] == "iteration" and row["name"].endswith("size=10") for row in exported) == 2 * 3


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("holds = [0, 1e6]", 'holds = [0, 1]\ngiven = "quick"', "the id of an earlier claim"),
        ("holds = [0, 1e6]", 'holds = [0, 1]\nunjudged = "old"', "'holds'"),
        ("holds = [0, 1e6]", 'holds = [0, 1]\nwithout = ["halving"]', "halving"),
        ("size = 10 }", 'input_bytes = { to = "much" } }', "'much' is no size"),
        ('x = "size"', 'kind = "pie"', "pie"),
        ('x = "size"', "size = [600, 400]", "from 1 to 40"),
        ('x = "size"', 'color = "seconds"', "a heatmap whose y is a key"),
    ],
)
def test_a_mistake_in_a_rule_or_a_figure_is_named(faulty, tmp_path, old, new, message):
    (tmp_path / "a.toml").write_text(EXPERIMENT.replace(old, new))
    assert message in faulty.refusal("run", "a.toml", "--dry-run")


def test_the_versions_of_peers_are_recorded(breakeven, tmp_path):
    sklearn = pytest.importorskip("sklearn")
    for workload, peer in (("tfidf", "sklearn"), ("xml", "expat")):
        selection = ("--set", f"variant={peer}", "--set", "scope=resident")
        breakeven.ok("run", workload, *selection, "--scale", "smoke", "--out", "out")
    record = json.loads((tmp_path / "out/run.json").read_text())
    assert record["peers"] == {"sklearn": sklearn.__version__, "expat": record["build"]["libraries"]["expat"]}


@pytest.mark.skipif(not shutil.which("lbzip2"), reason="lbzip2 is not installed")
def test_the_version_of_a_peer_that_is_a_program_is_recorded(breakeven, tmp_path):
    breakeven.ok("run", "bzip2", "--set", "variant=lbzip2", "--scale", "smoke", "--out", "out", "--no-report")
    version = json.loads((tmp_path / "out/run.json").read_text())["peers"]["lbzip2"]
    assert subprocess.check_output(["lbzip2", "--version"], text=True).startswith(f"lbzip2 version {version}\n")


def test_only_a_contest_can_hold_in_direction_and_no_bare_speed_is_judged():
    files = [tomllib.loads(path.read_text()) for path in ROOT.glob("experiments/*/*.toml")]
    claims = [claim for file in files for claim in file.get("claims", []) if "holds" in claim]
    assert len(claims) > 40
    assert [claim["id"] for claim in claims if "direction" in claim and not 1 <= claim["direction"][0] <= 1.1] == []
    timed = ("throughput", "seconds", "phase_seconds", "items_per_s")
    bare = [claim for claim in claims if "over" not in claim and claim.get("reduce") != "spread"]
    assert [claim["id"] for claim in bare if claim.get("measure", "throughput") in timed] == []


def test_the_studies_rules_follow_from_the_papers_values():
    files = [tomllib.loads(path.read_text()) for path in ROOT.glob("experiments/*/*.toml")]
    claims = [claim for file in files for claim in file.get("claims", []) if {"paper", "holds"} <= claim.keys()]
    assert len(claims) > 30
    for claim in claims:
        paper, (low, high) = claim["paper"], claim["holds"]
        if paper == 1:
            expected = 0.85, 1.15
        elif 1 < paper < 1.5:
            expected = 1 + (paper - 1) / 1.5, 1 + (paper - 1) * 1.5
        else:
            expected = paper / 1.5, paper * 1.5
        # A bound is open where the paper says "only" or "over", and a share ends at 1.
        assert low in (0, paper, pytest.approx(expected[0], rel=0.01)), claim["id"]
        assert high == pytest.approx(expected[1], rel=0.01) or paper < high == 1, claim["id"]


def test_an_interrupted_run_keeps_the_processes_of_unfinished_cases(faulty, tmp_path):
    (tmp_path / "a.toml").write_text(EXPERIMENT.replace("[10, 20, 30] }", "[10], delay = [0.1] }"))
    command, log = ("run", "a.toml", "--out", "out", "--no-report"), tmp_path / "processes"
    with faulty.start(*command) as process:
        wait_until(lambda: any(tmp_path.glob("out/.pending/*.json")))
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    [pending] = tmp_path.glob("out/.pending/*.json")
    kept = json.loads(pending.read_text())["results"]

    faulty.ok(*command, env={"FAULTY_PROCESS_LOG": str(log)})
    assert len(set(log.read_text().splitlines())) == 3 - len(kept)
    assert processes_in(tmp_path / "out/a") == {"10": "3"}
    assert not (tmp_path / "out/.pending").exists()
